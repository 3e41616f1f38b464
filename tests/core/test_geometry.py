import numpy as np
import pytest

from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Grid, Rect, Regions
from kibitz.core.project.coverage import covered_spans, within
from kibitz.core.project.events import NOOP, Event, Side


def test_cells_count_across_then_down():
    grid = Grid(6, 9)
    assert grid.cell_at((2.5 / 6, 6.5 / 9)) == 38
    assert (grid.cell_at((0, 0)), grid.cell_at((1, 1))) == (0, 53)
    assert all(grid.cell_at(grid.centre(cell)) == cell for cell in range(grid.cells))


def test_regions_follow_another_resolution_but_not_another_shape():
    regions = Regions(Rect(10, 20, 100, 200), gauge=Rect(0, 630, 360, 10), frame_size=(360, 640))
    doubled = regions.on_frame((720, 1280))
    assert (doubled.board, doubled.gauge) == (Rect(20, 40, 200, 400), Rect(0, 1260, 720, 20))
    assert regions.on_frame((360, 800)) is None


def test_a_board_outside_the_frame_is_refused():
    with pytest.raises(KibitzError, match="board 300,0,100,100 lies outside the 360x640 frame"):
        Regions(Rect(300, 0, 100, 100)).on_frame((360, 640))


def test_a_side_is_covered_between_its_events_less_the_long_gaps():
    events = [
        Event(2, "a"),
        Event(5, "a", side=Side.OPPONENT),
        Event(20, NOOP),
        Event(51, "a"),
        Event(60, "a"),
    ]
    spans = covered_spans(events)
    assert spans == [(2, 20), (51, 60)]
    assert covered_spans(events, Side.OPPONENT) == []
    assert within(np.array([1, 2, 30, 55, 61]), spans).tolist() == [False, True, False, True, False]
