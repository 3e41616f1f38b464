import numpy as np
import pytest

from kibitz.core.project.events import NOOP
from kibitz.core.project.geometry import Grid
from kibitz.models.policy.prediction import Prediction, ScoreMode, heatmap_shape
from kibitz.models.policy.timing import Announcement, Gate, Pace, act_track, runs_of

GRID = Grid(6, 9)
POINTS = {"a": (0.30, 0.62), "b": (0.80, 0.20)}


def prediction(acting, share_of_a=0.6, t=0.0, spread=0.02):
    ys, xs = ((np.arange(n) + 0.5) / n for n in heatmap_shape(GRID))
    maps = np.array(
        [
            np.exp(-((xs - x) ** 2 + (ys[:, None] - y) ** 2) / 2 / spread**2)
            for x, y in POINTS.values()
        ]
    )
    maps /= maps.sum(axis=(1, 2), keepdims=True)
    return Prediction(
        t, ("a", "b"), GRID, acting, np.array([share_of_a, 1 - share_of_a]), maps, None
    )


def test_each_action_is_suggested_at_its_own_point():
    firsts = {move.action_id: move for move in reversed(prediction(0.9).moves(6))}
    for action_id, point in POINTS.items():
        assert firsts[action_id].grid_id == GRID.cell_at(point)
        assert firsts[action_id].board_xy == pytest.approx(point, abs=0.008)


@pytest.mark.parametrize("mode", ScoreMode)
def test_noop_leads_only_when_it_is_time_to_wait(mode):
    vague = prediction(0.3, spread=1)  # NOOP's 0.7 dwarfs every action × cell product
    assert NOOP not in [each.action_id for each in vague.ranked(True, 3, mode)]
    assert vague.ranked(False, 3, mode)[0].action_id == NOOP
    assert vague.ranked(False, 3, mode, exclude_noop=True) == vague.ranked(True, 3, mode)
    assert sum(vague.action_probs.values()) == pytest.approx(1) == vague.grid_probs.sum()


def track(acting, threshold=0.5):
    return act_track(np.arange(len(acting)) * 0.2, np.array(acting), threshold)


def test_a_suggestion_does_not_flicker_with_the_probability():
    assert runs_of(track([0, 0.6, 0.1, 0.6, 0.48, 0.52, 0.47, 0.1, 0.1])) == [(1, 7)]


def test_a_stale_suggestion_is_withdrawn():
    assert runs_of(track([0.9] * 18)) == [(0, 12)]


def test_the_move_on_show_changes_only_for_a_clearly_better_one():
    showing, shown = Announcement(Gate(0.5)), []
    for tick, share in enumerate([0.8, 0.48, 0.55, 0.1]):
        showing = showing.after(prediction(0.9, share, tick * 0.2, spread=0.005))
        shown.append(showing.move.action_id)
    assert shown == ["a", "a", "a", "b"]


@pytest.mark.parametrize("per_min", [3, 6, 10])
def test_the_threshold_gives_the_rate_that_was_asked_for(per_min):
    acting = np.zeros(6000)
    acting[::25] = np.random.default_rng(0).random(240)
    threshold = Pace.measure([(np.arange(6000) * 0.2, acting)], 8).threshold(per_min)
    assert len(runs_of(track(acting, threshold))) / 20 == pytest.approx(per_min, rel=0.12)
