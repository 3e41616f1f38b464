"""Where on the frame each row of a label file is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NoReturn

from kibitz.core.errors import KibitzError
from kibitz.core.formats.label_choices import AmbiguousError, Places, Reading
from kibitz.core.formats.label_rows import Row, Rows
from kibitz.core.geometry import Point, Rect, Size, same_shape
from kibitz.core.project.events import NO_PLACE
from kibitz.core.tables.columns import BESIDE_AXIS, PIXELS, SHARE_IN, Column, axis_column

PAIRS = ("xy", "position", "pos", "place", "point", "location", "coordinates", "coords")
CELLS = ("gridid", "gx", "cell", "tile", "square", "col", "column")
BOXES = ("bbox", "box", "boundingbox")
FRAME_WORDS = ("frame", "video", "image", "img", "screen", "original")
MAX_SHARE = 1.5
"""A share may overhang the edge a little."""
TWO_NUMBERS = re.compile(r"[(\[]?\s*(-?[\d.]+)\s*[,; ]\s*(-?[\d.]+)\s*[)\]]?")
ANSWERS = {
    "pixels of the video": Places.PIXELS,
    "shares of the frame": Places.FRAME,
    "shares of the board": Places.BOARD,
    "leave the places out": Places.NONE,
}

Pair = tuple[float, float] | None


def places_of(rows: Rows, reading: Reading) -> tuple[list[Point | None], list[Column]]:
    """Return each row's place in pixels, and the columns that gave them."""
    pairs, columns = _pairs(rows)
    places, size = reading.choices.places, reading.destination.frame_size
    if places is Places.NONE:
        return [None] * len(pairs), [each for each in columns if each.stem in ("x", "y")]
    if not columns:
        return _from_cells(rows, reading), []
    values, first = [value for pair in pairs if pair for value in pair], columns[0]
    is_percent = any(row.text(first).endswith("%") for row in rows)
    unit = "percent" if is_percent else first.unit or rows.stated_unit({*SHARE_IN, *PIXELS})
    if places is None and values:
        if unit not in PIXELS or {*first.words} - {"x", "px", "cx", *BESIDE_AXIS, *PAIRS}:
            _ask(reading, f'What is "{first.name}" measured in?')
        if not unit and max(values) <= MAX_SHARE and any(value % 1 for value in values):
            _ask(reading, "Its places are all from 0 to 1. Are they shares, and of what?")
    area = Rect(0, 0, *size) if places is Places.FRAME else reading.destination.board
    if places in (Places.FRAME, Places.BOARD):
        if area is None:
            _ask(reading, "The board is not marked yet. What else are its places in?")
        scale = SHARE_IN.get(unit, 1)
        if max(values, default=0) * scale > MAX_SHARE:
            raise KibitzError(
                f"{rows.path}: {max(values):g} is too large for a share; for percent, name the"
                ' columns "x (%)" and "y (%)"'
            )
        points = (pair and area.to_pixels((pair[0] * scale, pair[1] * scale)) for pair in pairs)
        pairs = [point and (round(point[0], 2), round(point[1], 2)) for point in points]
    else:
        pairs = _on_this_frame(rows, pairs, size)
    if off := sum(not (0 <= p[0] <= size[0] and 0 <= p[1] <= size[1]) for p in pairs if p):
        reading.note(f"{off} place(s) lie outside the {size[0]}x{size[1]} frame")
    return pairs, columns


def _pairs(rows: Rows) -> tuple[list[Pair], list[Column]]:
    """Return the numbers as the file has them, from two columns or from one."""
    x, y = (axis_column(rows.columns, axis) for axis in "xy")
    if (x and y) or any(each and each.stem in ("x", "y") for each in (x, y)):
        columns = [x or Column.named("x"), y or Column.named("y")]
        return [_pair(rows, row, columns, [row.text(c) for c in columns]) for row in rows], columns
    both = rows.find(*PAIRS)
    if both and rows.values(both) and all(map(TWO_NUMBERS.fullmatch, rows.values(both))):
        found = (TWO_NUMBERS.fullmatch(row.text(both)) for row in rows)
        return [
            match and _pair(rows, row, [both, both], (match[1], match[2]))
            for row, match in zip(rows, found, strict=True)
        ], [both]
    return [None] * len(rows.rows), []


def _pair(rows: Rows, row: Row, columns: list[Column], texts: Sequence[str]) -> Pair:
    x, y = (rows.number(row, c, t.removesuffix("%")) for c, t in zip(columns, texts, strict=True))
    if (x is None) != (y is None):
        raise rows.error(row, f'"{columns[y is None].name}" is missing')
    return None if x is None or y is None or x == y == NO_PLACE else (x, y)


def _on_this_frame(rows: Rows, pairs: list[Pair], size: Size) -> list[Pair]:
    """Return the points scaled to `size`, if the file says what size of frame they are on."""
    columns = [rows.find(*(kind + side for kind in FRAME_WORDS)) for side in ("width", "height")]

    def scaled(row: Row, pair: Pair) -> Pair:
        width, height = (round((c and rows.number(row, c)) or 0) for c in columns)
        if not pair or min(width, height) < 1:
            return pair
        if not same_shape((width, height), size):
            raise rows.error(row, f"is for a {width}x{height} video, not one shaped like this")
        return pair[0] * (size[0] / width), pair[1] * (size[1] / height)

    if not all(columns):
        return pairs
    rows.applied.update(filter(None, columns))
    return list(map(scaled, rows, pairs))


def _from_cells(rows: Rows, reading: Reading) -> list[Point | None]:
    """Return the middle of each row's cell in pixels, or None for a row with no place.

    Only Kibitz's own names for a cell's columns are read. Any other is asked about.
    """
    grid, board = reading.destination.grid, reading.destination.board
    number, gx, gy = (rows.find(each) for each in ("gridid", "gx", "gy"))
    corners = (c for c in rows.columns if c.is_corner or (c.stem == "left" and rows.find("top")))
    if not (
        (unread := rows.find(*CELLS, *PAIRS, *BOXES) or next(corners, None)) and rows.values(unread)
    ):
        return [None] * len(rows.rows)
    if not (board and (number or (gx and gy))):
        raise AmbiguousError(
            f'{rows.path}: "{unread.name}" is not a point in pixels, as x and y would be.'
            " Leave the places out?",
            f"--places {Places.NONE}",
            {"leave the places out": replace(reading.choices, places=Places.NONE)},
        )

    def middle(row: Row) -> Point | None:
        parts = [rows.number(row, each) for each in ([number] if number else [gx, gy]) if each]
        if any(each is None or each < 0 for each in parts):
            return None
        cell = sum(int(each or 0) * grid.columns**n for n, each in enumerate(parts))
        if cell >= grid.cells or (not number and (parts[0] or 0) >= grid.columns):
            raise rows.error(row, f"its cell is not on the project's {grid} grid")
        return board.to_pixels(grid.centre(cell))

    reading.note(f"each place is the middle of its cell on the project's {grid} grid")
    return list(map(middle, rows))


def _ask(reading: Reading, question: str) -> NoReturn:
    raise AmbiguousError(
        f"{reading.path}: {question}",
        "--places pixels, frame or board (for shares of those), or none",
        {text: replace(reading.choices, places=each) for text, each in ANSWERS.items()},
    )
