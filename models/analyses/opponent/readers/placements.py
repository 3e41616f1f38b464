"""Placement logs: a row for each card that either side plays, in one match or many."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.errors import KibitzError
from kibitz.core.formats import label_sides
from kibitz.core.geometry import Point
from kibitz.core.project.events import NOOP
from kibitz.core.tables.columns import SECONDS_IN, SHARE_IN, Column, axis_column, with_stems
from kibitz.core.tables.sheet import Sheet, find_column, read_sheet
from kibitz.core.tables.sheet_cells import NO, YES, from_text, is_missing, plain

MAX_PLAYS, MAX_CARDS, MAX_TIME_S = 200_000, 2000, 1e7
OWN, OPPONENT = 0, 1

MATCH = ("battle_id", "match_id", "game_id", "replay_id", "battle", "match", "game", "recording")
TIME = ("t", "seconds", "time", "timestamp", "ms", "tick", "ticks")
SIDE = ("side", "team", "player")
CARD = ("card", "card_name", "action_id", "action")
ABILITY = ("ability", "is_ability", "isAbilily")  # the last as one exporter spells it
USUALLY_OWN = ("team", "blue", "player", "home", "0")

REPLAY_BOARD, REPLAY_TICKS_PER_S = (18_000.0, 32_000.0), 20.0
"""A game's own replays count thousandths of a tile, and ticks."""
OVERHANG = 0.1
"""How far off the board a place may be, as a share of its size."""

NAME_MATCHES = f"name each row's match in a column called {', '.join(MATCH[:-1])} or {MATCH[-1]}"


@dataclass(frozen=True, slots=True)
class Placement:
    t: float
    """Seconds from the start of its match."""
    side: int
    card: str | None
    """None if something was played, and it is not known what."""
    board_xy: Point | None = None


@dataclass(frozen=True)
class MatchLog:
    name: str
    plays: tuple[Placement, ...]
    """In time order."""


def read_placements(
    path: Path,
    board: Point | None = None,
    ticks_per_s: float | None = None,
    *,
    one_match: bool = False,
) -> list[MatchLog]:
    """Return the matches in a placement log. Abilities are left out.

    `board` is the board's width and height in the file's units. Nothing tells several matches from
    one, so a log that names none needs `one_match`.
    """
    sheet = _plays_only(read_sheet(path, _is_header, "a time, a side and a card"))
    if not 0 < len(sheet.rows) <= MAX_PLAYS:
        raise KibitzError(f"{path}: has {len(sheet.rows):,} plays; it needs 1 to {MAX_PLAYS:,}")
    cards, sides, xy = _cards(sheet), _texts(sheet, SIDE), _places(sheet)
    if "" in sides:
        raise sheet.error(sides.index(""), "has no side, so it is not a play")
    is_replay = board is None and bool((xy > 4000).any())
    places = _on_board(sheet, xy, board or (REPLAY_BOARD if is_replay else (1.0, 1.0)))
    times_s = _times_s(sheet, ticks_per_s, is_replay=is_replay)

    rows_of = defaultdict(list)
    name, named = path.stem, _texts(sheet, MATCH)
    if not (any(named) or one_match):
        raise KibitzError(f"{path}: names no match; {NAME_MATCHES}, or pass --one-match")
    for row, cell in enumerate(named):
        name = cell or name  # a merged cell names only the first of its rows
        rows_of[name].append(row)
    matches = []
    for name, rows in sorted(rows_of.items()):
        numbers = _side_numbers(sheet, sides, rows)
        listed = (Placement(times_s[n], numbers[n], cards[n], places[n]) for n in rows)
        plays = list(dict.fromkeys(listed))
        matches.append(MatchLog(name, tuple(sorted(plays, key=attrgetter("t")))))
    return matches


def _is_header(row: Sequence[str]) -> bool:
    return all(find_column(row, *each) is not None for each in (SIDE, CARD)) and bool(_times(row))


def _times(header: Sequence[str]) -> list[Column]:
    """Return the columns that may be the time, those in a stated unit first."""
    found = (c for c in with_stems(map(Column.named, header), *TIME) if c.time_unit in SECONDS_IN)
    return sorted(found, key=lambda each: not (each.time_unit or each.stem == "t"))


def _texts(sheet: Sheet, names: Sequence[str]) -> list[str]:
    column = sheet.find(*names)
    return [""] * len(sheet.rows) if column is None else sheet.texts(column)


def _numbers(sheet: Sheet, names: Sequence[str]) -> Floats:
    column = sheet.find(*names)
    return np.full(len(sheet.rows), np.nan) if column is None else sheet.numbers(column)


def _plays_only(sheet: Sheet) -> Sheet:
    kept = []
    for row, (flag, card) in enumerate(
        zip(_texts(sheet, ABILITY), _texts(sheet, CARD), strict=True)
    ):
        is_ability = plain(flag) in YES
        if not (is_ability or plain(flag) in NO or is_missing(flag)):
            raise sheet.error(row, f"the ability column has {flag[:40]!r}, not true or false")
        if not is_ability and card.casefold() != "_ability" and plain(card) != plain(NOOP):
            kept.append(row)
    rows, numbers = [sheet.rows[n] for n in kept], [sheet.row_numbers[n] for n in kept]
    return replace(sheet, rows=rows, row_numbers=numbers)


def _places(sheet: Sheet) -> Floats:
    """Return each play's place, `[rows, 2]`, with NaN for a play that has none."""
    x, y = (axis_column(map(Column.named, sheet.header), axis) for axis in "xy")
    if (x is None) != (y is None):
        raise KibitzError(f'{sheet.path}: has only one of the columns "x" and "y"')
    xy = np.column_stack([_numbers(sheet, [each.name] if each else []) for each in (x, y)])
    xy *= SHARE_IN.get(x.unit, 1) if x else 1
    xy[(xy == -1).all(axis=1)] = np.nan
    return xy


def _on_board(sheet: Sheet, xy: Floats, board: Point) -> list[Point | None]:
    unit = xy / board
    if (off := np.flatnonzero((np.abs(unit - 0.5) > 0.5 + OVERHANG).any(axis=1))).size:
        x, y = xy[off[0]]
        raise sheet.error(
            off[0],
            f"{x:g}, {y:g} is off a board of {board[0]:g}x{board[1]:g}; give its size with --board",
        )
    return [None if np.isnan(x + y) else (x, y) for x, y in unit.clip(0, 1).tolist()]


def _times_s(sheet: Sheet, ticks_per_s: float | None, *, is_replay: bool) -> list[float]:
    column = _times(sheet.header)[0]
    times, unit = sheet.numbers(number := sheet.header.index(column.name)), column.time_unit
    is_count = ":" not in sheet.texts(number)[0]
    in_ticks = is_replay and is_count and not (unit or column.stem == "t" or (times % 1).any())
    per_s = REPLAY_TICKS_PER_S if in_ticks else 1 / SECONDS_IN[unit if is_count else ""]
    times = times / (ticks_per_s or per_s)
    if (bad := np.flatnonzero(~((times >= 0) & (times <= MAX_TIME_S)))).size:
        raise sheet.error(bad[0], f"needs a time, 0 to {MAX_TIME_S:,.0f} s into its match")
    return list(times.tolist())


def _cards(sheet: Sheet) -> list[str | None]:
    """Return each row's card, or None where it is unknown.

    Names that differ only in case or punctuation get their commonest spelling.
    """
    cells = list(map(from_text, _texts(sheet, CARD)))
    spelling: dict[str, str] = {}
    cards = {}
    for cell, _ in Counter(cells).most_common():
        if not is_missing(cell) and plain(cell) not in ("unknown", "invalid"):
            cards[cell] = spelling.setdefault(plain(cell) or cell, cell)
    if len(spelling) > MAX_CARDS:
        raise KibitzError(f"{sheet.path}: names more than the limit of {MAX_CARDS:,} cards")
    return list(map(cards.get, cells))


def _side_numbers(sheet: Sheet, sides: Sequence[str], rows: Sequence[int]) -> dict[int, int]:
    """Return `OWN` or `OPPONENT` for each row of one match, whose sides may have any two names."""
    name_of = {row: plain(sides[row]) or sides[row] for row in rows}
    names = [name for name, _ in Counter(name_of.values()).most_common(2)]
    for row, name in name_of.items():
        if name not in names:
            raise sheet.error(row, f"{sides[row][:40]!r} is a third side; {NAME_MATCHES}")
    possible = (name for name in names if name not in label_sides.OPPONENT)
    own = min(
        possible, key=lambda n: (n not in label_sides.OWN, n not in USUALLY_OWN, n), default=""
    )
    return {row: OWN if name == own else OPPONENT for row, name in name_of.items()}
