from dataclasses import replace

import numpy as np
import pytest

from kibitz.core.geometry import Grid
from kibitz.core.project.events import NOOP
from kibitz.models.hand.reader import HandReader
from kibitz.models.hand.tracker import HandTracker, Touch
from kibitz.models.suggestions.display import (
    DisplayState,
    Offer,
    Offers,
    ThresholdCurve,
    balanced_threshold,
    runs_of,
)
from kibitz.models.suggestions.places import Aims, Mixture, heatmap_shape
from kibitz.models.suggestions.prediction import Prediction, ScoreMode

GRID, LEAD_S = Grid(6, 9), 0.8
POINTS = {"a": (0.30, 0.62), "b": (0.80, 0.20)}
NO_HAND = HandTracker(HandReader()).follow(np.zeros(1), None, None)[0]


def prediction(acting, share_of_a=0.6, t=0.0, spread=0.012, **changes):
    centres = np.array([[xy] for xy in POINTS.values()])
    mixture = Mixture(np.ones((2, 1)), centres, np.full((2, 1, 2), spread))
    aims = Aims(mixture, np.zeros((2, *heatmap_shape(GRID))), 1.0, np.ones((6, 8)))
    cells = mixture.masses((GRID.rows, GRID.columns)).reshape(2, -1)
    actions = np.array([share_of_a, 1 - share_of_a])
    made = Prediction(
        t, ("a", "b"), GRID, acting, actions, cells, aims, NO_HAND, np.zeros(2), cells >= 0
    )
    return replace(made, **changes)


def test_each_action_is_suggested_at_its_own_point():
    firsts = {move.action_id: move for move in reversed(prediction(0.9).moves(6))}
    for action_id, point in POINTS.items():
        assert firsts[action_id].grid_id == GRID.cell_at(point)
        assert firsts[action_id].board_xy == pytest.approx(point, abs=0.008)
    assert prediction(0.9).heatmap().sum() == pytest.approx(1)


@pytest.mark.parametrize("mode", ScoreMode)
def test_noop_leads_only_when_it_is_time_to_wait(mode):
    vague = prediction(0.3, spread=1)  # NOOP's 0.7 dwarfs every action × cell product
    assert NOOP not in [each.action_id for each in vague.ranked(True, 3, mode)]
    assert vague.ranked(False, 3, mode)[0].action_id == NOOP
    assert vague.ranked(False, 3, mode, exclude_noop=True) == vague.ranked(True, 3, mode)
    assert sum(vague.action_probs.values()) == pytest.approx(1) == vague.grid_probs.sum()


def offers(chances):
    offer = Offer.of(prediction(1), LEAD_S)
    return Offers.of([offer._replace(t=n * 0.2, chance=p) for n, p in enumerate(chances)])


def track(chances, threshold=0.5):
    return DisplayState(threshold, LEAD_S).act_track(offers(chances))


def shown(*predictions):
    timed = [Offer.of(replace(each, t=n * 0.2), LEAD_S) for n, each in enumerate(predictions)]
    states = DisplayState(0.3, LEAD_S).through(Offers.of(timed))
    return "".join("ab"[each.move[0]] if each.move else "-" for each in states)


def test_a_suggestion_does_not_flicker_with_the_probability():
    assert runs_of(track([0, 0.6, 0.1, 0.6, 0.48, 0.52, 0.47, 0.1, 0.1])) == [(1, 7)]


def test_a_suggestion_stays_for_as_long_as_it_is_good():
    assert runs_of(track([0.9] * 100 + [0.1] * 5)) == [(0, 100)]


def test_the_move_on_show_changes_only_for_a_clearly_better_one():
    assert (
        shown(*(prediction(0.9, share, spread=0.003) for share in [0.8, 0.48, 0.55, 0.1])) == "aaab"
    )


def test_an_unplayable_move_goes_at_once_and_stays_in_the_ranked_list():
    free, cooling = prediction(0.9), prediction(0.9, ready_in_s=np.array([np.inf, 0]))
    taken = replace(free, open_cells=free.cells < 1e-3)
    assert shown(free, cooling, taken) == "ab-"
    assert cooling.moves(1)[0].action_id == "a"


def test_a_card_may_show_early_but_must_be_ready_when_its_countdown_ends():
    def ready_in(*waits_s):
        return (prediction(0.9, 1.0, ready_in_s=np.array([s, 0])) for s in waits_s)

    assert shown(*ready_in(1.0, 0.8, 0.6, 0.4, 0.2, 0, 0)) == "-aaaaaa"
    assert shown(*ready_in(0.8, 0.6, 0.9)) == "aa-"


def test_a_held_card_ends_the_suggestion_and_a_selected_one_does_not():
    def touching(touch):
        return prediction(0.9, hand=replace(NO_HAND, touches=np.array([touch])))

    assert shown(prediction(0.9), touching(Touch.SELECTED), touching(Touch.HELD)) == "aa-"


@pytest.mark.parametrize("per_min", [3, 6, 10])
def test_the_threshold_gives_the_rate_that_was_asked_for(per_min):
    chances = np.zeros(6000)
    chances[::25] = np.random.default_rng(0).random(240)
    threshold = ThresholdCurve.measure([offers(chances)], LEAD_S, 8).threshold(per_min)
    assert len(runs_of(track(chances, threshold))) / 20 == pytest.approx(per_min, rel=0.12)


def test_the_default_threshold_is_the_best_for_f1():
    rng = np.random.default_rng(0)
    chances = rng.beta(0.4, 2, 100_000)
    moves = rng.random(len(chances)) < chances

    def f1(threshold):
        return 2 * moves[chances >= threshold].sum() / (moves.sum() + (chances >= threshold).sum())

    best = max(map(f1, np.linspace(0.02, 0.9, 45)))
    assert f1(balanced_threshold(chances)) == pytest.approx(best, abs=0.002)
    weak = rng.normal(0.15, 0.02, 1000)
    assert (weak >= balanced_threshold(weak)).mean() == pytest.approx(0.25, abs=0.01)
