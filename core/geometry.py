"""Rectangles of the frame, and the grid on the board.

`*_px` is in pixels of the whole upright frame; `board_xy` runs from 0 to 1 across the board.
"""

from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING

from kibitz.core.errors import KibitzError

if TYPE_CHECKING:
    from kibitz.core.arrays import Pixels

Size = tuple[int, int]
Point = tuple[float, float]

MIN_SIDE_PX = 4
MAX_GRID_SIDE = 64
MAX_SLOTS = 12
MAX_PIXELS = 1 << 16
"""The longest side of a frame. It is past any video or screen: only a damaged file has more."""
SHAPE_TOLERANCE = 0.02  # encoders round sizes to a multiple of 8 or 16


def same_shape(one: Size, other: Size) -> bool:
    return abs(one[0] * other[1] - one[1] * other[0]) <= SHAPE_TOLERANCE * one[1] * other[0]


def _require_whole(what: str, *values: object) -> None:
    if not all(isinstance(value, Real) and value % 1 == 0 for value in values):
        raise KibitzError(f"{what} must be in whole numbers, not {', '.join(map(repr, values))}")


@dataclass(frozen=True)
class Rect:
    x: int
    y: int
    width: int
    height: int

    def __post_init__(self) -> None:
        _require_whole("a region", self.x, self.y, self.width, self.height)
        if min(self.width, self.height) < MIN_SIDE_PX:
            raise KibitzError(f"region {self} must be at least {MIN_SIDE_PX} pixels each way")

    def __str__(self) -> str:
        return f"{self.x},{self.y},{self.width},{self.height}"

    @property
    def size(self) -> Size:
        return self.width, self.height

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    def crop(self, frame: "Pixels") -> "Pixels":
        """Return the part of a frame that it covers, without copying."""
        return frame[self.y : self.bottom, self.x : self.right]

    def moved(self, dx: int, dy: int) -> "Rect":
        return Rect(self.x + dx, self.y + dy, self.width, self.height)

    def shared_area(self, other: "Rect") -> int:
        across = min(self.right, other.right) - max(self.x, other.x)
        return max(across, 0) * max(min(self.bottom, other.bottom) - max(self.y, other.y), 0)

    def overlaps(self, other: "Rect") -> bool:
        return self.shared_area(other) > 0

    def holds(self, other: "Rect") -> bool:
        return self.shared_area(other) == other.width * other.height

    def contains(self, point_px: Point) -> bool:
        return all(0 <= value <= 1 for value in self.to_unit(point_px))

    def fits(self, size: Size) -> bool:
        return 0 <= self.x <= size[0] - self.width and 0 <= self.y <= size[1] - self.height

    def to_unit(self, point_px: Point) -> Point:
        return (point_px[0] - self.x) / self.width, (point_px[1] - self.y) / self.height

    def to_pixels(self, unit_xy: Point) -> Point:
        return self.x + unit_xy[0] * self.width, self.y + unit_xy[1] * self.height

    def rescaled(self, old: Size, new: Size) -> "Rect":
        across, down = new[0] / old[0], new[1] / old[1]
        width = max(round(self.width * across), MIN_SIDE_PX)
        height = max(round(self.height * down), MIN_SIDE_PX)
        x = min(round(self.x * across), new[0] - width)
        y = min(round(self.y * down), new[1] - height)
        return Rect(x, y, width, height)


@dataclass(frozen=True)
class Grid:
    columns: int = 6
    rows: int = 9

    def __post_init__(self) -> None:
        _require_whole("a grid", self.columns, self.rows)
        if not (1 <= self.columns <= MAX_GRID_SIDE and 1 <= self.rows <= MAX_GRID_SIDE):
            raise KibitzError(f"grid {self}: columns and rows must be 1 to {MAX_GRID_SIDE}")

    def __str__(self) -> str:
        return f"{self.columns}x{self.rows}"

    @property
    def cells(self) -> int:
        return self.columns * self.rows

    def cell_at(self, board_xy: Point) -> int:
        """Return the `grid_id` under a point; one on or past the edge gets the nearest cell."""
        gx = min(max(int(board_xy[0] * self.columns), 0), self.columns - 1)
        gy = min(max(int(board_xy[1] * self.rows), 0), self.rows - 1)
        return gy * self.columns + gx

    def coordinates(self, grid_id: int) -> tuple[int, int]:
        return grid_id % self.columns, grid_id // self.columns

    def centre(self, grid_id: int) -> Point:
        gx, gy = self.coordinates(grid_id)
        return (gx + 0.5) / self.columns, (gy + 0.5) / self.rows

    def is_same_place(self, one_xy: Point, other_xy: Point) -> bool:
        """Return whether two points of the board are within half a cell of each other."""
        across, down = (abs(a - b) for a, b in zip(one_xy, other_xy, strict=True))
        return bool(across * self.columns <= 0.5 and down * self.rows <= 0.5)

    def distance(self, one: int, other: int) -> int:
        """Return the distance between two cells, in king's moves."""
        (x1, y1), (x2, y2) = self.coordinates(one), self.coordinates(other)
        return max(abs(x1 - x2), abs(y1 - y2))


@dataclass(frozen=True)
class Regions:
    """The rectangles of a frame: the board, and optionally the hand and the gauge."""

    board: Rect
    hand: Rect | None = None
    slots: int = 4
    gauge: Rect | None = None
    frame_size: Size | None = None
    """The size that they were drawn on. Typed regions take that of the first video added."""

    def __post_init__(self) -> None:
        if not isinstance(self.board, Rect) or {*map(type, self.named.values())} - {Rect}:
            raise KibitzError("the board, the hand and the gauge must each be a Rect")
        _require_whole("the count of slots", self.slots)
        if not 1 <= self.slots <= MAX_SLOTS:
            raise KibitzError(f"a hand has 1 to {MAX_SLOTS} slots, not {self.slots}")
        if max(size := self.frame_size or (MAX_PIXELS, MAX_PIXELS)) > MAX_PIXELS:
            raise KibitzError("the regions have an impossible frame size")
        for name, rect in self.named.items():
            if not rect.fits(size):
                frame = "{}x{} frame".format(*self.frame_size) if self.frame_size else "frame"
                raise KibitzError(f"the {name} {rect} lies outside the {frame}")

    @property
    def named(self) -> dict[str, Rect]:
        rects = {"board": self.board, "hand": self.hand, "gauge": self.gauge}
        return {name: rect for name, rect in rects.items() if rect}

    @property
    def slot_grid(self) -> Grid:
        """Return the hand's slots as a grid: a row, or a column if its box is taller than wide."""
        lying = self.hand is None or self.hand.width >= self.hand.height
        return Grid(self.slots, 1) if lying else Grid(1, self.slots)

    def slot_at(self, point_px: Point) -> int | None:
        hand = self.hand
        return (
            self.slot_grid.cell_at(hand.to_unit(point_px))
            if hand and hand.contains(point_px)
            else None
        )

    def on_frame(self, size: Size) -> "Regions | None":
        """Return the same regions at another resolution; None for a frame of another shape."""
        old = self.frame_size
        if old is None or old == size:
            return replace(self, frame_size=size)
        if not same_shape(old, size):
            return None
        rects = {name: rect.rescaled(old, size) for name, rect in self.named.items()}
        return Regions(rects["board"], rects.get("hand"), self.slots, rects.get("gauge"), size)
