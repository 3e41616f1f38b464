"""Drawing a rectangle with the mouse, or moving it, or one of its edges or corners."""

from dataclasses import dataclass

from PySide6.QtCore import Qt

from kibitz.core.geometry import MIN_SIDE_PX, Point, Rect, Size

Edges = tuple[bool, bool, bool, bool]
"""Which of left, top, right and bottom follow the mouse."""

Cursor = Qt.CursorShape
CURSORS: dict[Edges, Qt.CursorShape] = {
    (True, True, True, True): Cursor.SizeAllCursor,
    (True, False, False, False): Cursor.SizeHorCursor,
    (False, False, True, False): Cursor.SizeHorCursor,
    (False, True, False, False): Cursor.SizeVerCursor,
    (False, False, False, True): Cursor.SizeVerCursor,
    (True, True, False, False): Cursor.SizeFDiagCursor,
    (False, False, True, True): Cursor.SizeFDiagCursor,
    (False, True, True, False): Cursor.SizeBDiagCursor,
    (True, False, False, True): Cursor.SizeBDiagCursor,
}


def edges_under(rect: Rect | None, point_px: Point, reach_px: float) -> Edges | None:
    """Return the edges that a drag from a point moves: all four inside, None away from it."""
    if rect is None:
        return None
    x, y = point_px
    gaps = x - rect.x, y - rect.y, rect.x + rect.width - x, rect.y + rect.height - y
    if min(gaps) < -reach_px:
        return None
    left, top, right, bottom = (gap <= min(reach_px, gaps[n - 2]) for n, gap in enumerate(gaps))
    return (
        (left, top, right, bottom) if left or top or right or bottom else (True, True, True, True)
    )


@dataclass(frozen=True)
class BoxDrag:
    """A drag in progress that draws, moves or resizes a rectangle."""

    start_px: Point
    sides: tuple[float, float, float, float]
    edges: Edges
    bounds: Size

    @classmethod
    def begin(cls, rect: Rect | None, point_px: Point, reach_px: float, bounds: Size) -> "BoxDrag":
        if rect and (edges := edges_under(rect, point_px, reach_px)):
            return cls(
                point_px, (rect.x, rect.y, rect.x + rect.width, rect.y + rect.height), edges, bounds
            )
        return cls(point_px, (*point_px, *point_px), (False, False, True, True), bounds)

    def rect_at(self, point_px: Point) -> Rect | None:
        """Return the rectangle for the mouse at a point, kept within the bounds.

        Return None while it is too small to be meant.
        """
        spans = []
        for axis, limit in enumerate(self.bounds):
            low, high, moved = (
                self.sides[axis],
                self.sides[axis + 2],
                point_px[axis] - self.start_px[axis],
            )
            if all(self.edges):
                moved = min(max(moved, -low), limit - high)
            ends = low + moved * self.edges[axis], high + moved * self.edges[axis + 2]
            spans.append(sorted(round(min(max(end, 0), limit)) for end in ends))
        (left, right), (top, bottom) = spans
        big_enough = min(right - left, bottom - top) >= MIN_SIDE_PX
        return Rect(left, top, right - left, bottom - top) if big_enough else None
