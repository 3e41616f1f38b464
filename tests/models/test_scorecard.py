import numpy as np
import pytest

from kibitz.core.project.geometry import Grid, Rect
from kibitz.models.policy.scorecard import Guess, Track, Trial, proportion, score
from kibitz.models.policy.verdict import verdict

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
