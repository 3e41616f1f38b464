import numpy as np
import pytest
from scipy.stats import binomtest

from kibitz.core.geometry import Grid, Rect
from kibitz.models.suggestions.scorecard import (
    Guess,
    Track,
    Trial,
    paired_p_value,
    proportion,
    score,
)
from kibitz.models.suggestions.verdict import headlines, verdict

GRID, BOARD = Grid(4, 4), Rect(0, 0, 400, 400)


def guess(action_id, cell):
    return Guess((action_id, "other"), (cell,), ((action_id, cell),), GRID.centre(cell))


def test_figures_match_a_count_by_hand():
    trials = [
        Trial("a", GRID.centre(0), BOARD, guess("a", 0)),
        Trial("a", GRID.centre(0), BOARD, guess("a", 5)),
        Trial("other", GRID.centre(0), BOARD, guess("a", 2)),
        Trial("b", None, BOARD, guess("b", 0)),
    ]
    card = score(trials, [], guess("b", 0), GRID)
    figures = {name: row.model.value for name, row in card.rows.items()}
    assert (figures["action_top1"], figures["action_top3"]) == (3 / 4, 1)
    assert (figures["cell_top1"], figures["within_one_cell_top1"]) == (1 / 3, 2 / 3)
    assert (figures["both_top1"], figures["error_px"]) == (1 / 3, pytest.approx(141.4, abs=0.1))
    assert (card.rows["action_top1"].commonest.value, card.rows["action_top1"].noop.value) == (
        1 / 4,
        0,
    )
    assert card.confusion == {"a": {"a": 2}, "b": {"b": 1}, "other": {"a": 1}}
    assert "does not clearly beat" in verdict(
        score(trials[2:], [], guess("b", 0), GRID), {"a": 9}, reads_hand=True
    )


def test_the_interval_is_wilsons():
    figure = proportion(8, 10)
    assert (figure.low, figure.high) == pytest.approx((0.490, 0.943), abs=0.001)


def test_an_alarm_is_false_unless_a_move_comes_during_it_or_soon_after():
    times_s = np.arange(100) * 0.2
    act = np.isin(np.arange(100), [20, 21, 50, 51, 80])
    track = Track(times_s, act, np.array([4.2, 12.0, 15.0]), np.array([5.0, 12.8, 16.0]))
    assert track.announced().tolist() == [True, False, False]
    assert track.false_alarms() == [(10.0, pytest.approx(10.2))]


def test_the_paired_test_is_the_sign_test_on_the_moves_that_differ():
    one, other = [True] * 9 + [False, True, False, None], [False] * 9 + [True, True, False, None]
    assert paired_p_value(one, other) == pytest.approx(
        binomtest(9, 10, alternative="greater").pvalue
    )


def test_guesses_that_know_nothing_are_hardly_ever_said_to_beat_guessing():
    rng, claims = np.random.default_rng(0), 0
    for _ in range(200):
        drawn = zip(*rng.choice(["a", "b"], (2, 40)), *rng.integers(4, size=(2, 40)), strict=True)
        trials = [Trial(a, GRID.centre(c), BOARD, guess(b, d)) for a, b, c, d in drawn]
        states_s = np.sort(rng.uniform(0, 120, 40))
        track = Track(
            np.arange(600) * 0.2, rng.random(60).repeat(10) < 0.4, states_s, states_s + 0.8
        )
        claims += any(
            each.beats_peer for each in headlines(score(trials, [track], guess("a", 0), GRID))
        )
    assert claims <= 8


def test_what_shows_while_a_card_is_held_announces_nothing():
    times_s = np.arange(50) * 0.2
    held = (times_s > 4.1) & (times_s < 5)
    assert not Track(times_s, held, np.array([4.0]), np.array([5.0]), held).announced().any()
