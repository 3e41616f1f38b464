"""Tracking tables: long, with a row for each player in each frame, or wide, with a row a frame."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.errors import KibitzError
from kibitz.core.tables.sheet import Sheet, find_column, read_sheet
from kibitz.core.tables.sheet_cells import is_missing, plain
from kibitz.models.analyses.tracking.clock import clock_of
from kibitz.models.analyses.tracking.rows import RawPositions, TrackedPlayer, by_frame

STATUS = "ball_status", "ball_state", "playmode", "in_play", "open_play"
LONG = (
    ("team", "team_name", "team_id", "side"),
    ("player", "player_num", "player_id", "player_name", "number", "unum", "jersey", "shirt", "id"),
    ("player_x", "x", "x_m", "pos_x"),
    ("player_y", "y", "y_m", "pos_y"),
)
IN_PLAY = frozenset({"alive", "live", "playon", "inplay", "true", "yes", "1", "1.0"})
BALL = frozenset({"ball", "football"})
NON_PLAYERS = BALL | {"referee", "referees", "ref", "official", "officials"}
NUMBERED, NAMED = (
    re.compile(rf"(.+?){player}([xy])(?:[\W_]+m\W*)?", re.IGNORECASE)
    for player in (r"[\W_]*(?:player[\W_]*)?(\d+)[\W_]*", r"[\W_]+([^\W_]+)[\W_]+")
)
"""A column of a wide table: home_7_x, or else home_smith_x."""
MAX_NAME = 80


def read_table(path: Path, fps: float | None = None) -> RawPositions:
    """Read a long or wide tracking table. `fps` gives the times of a table that counts frames."""
    sheet = read_sheet(
        path,
        lambda row: _is_long(row) or len(_wide_columns(row)) > 1,
        "frame, team, player, x and y, nor with pairs such as home_7_x and home_7_y;"
        " a vendor's files, such as Metrica's, come in through `kibitz tracking`",
    )
    if not sheet.rows:
        raise KibitzError(f"{path}: has no frames")
    long = _is_long(sheet.header)
    times_s, frames = clock_of(sheet, fps, needed=long)
    ball_xy = np.full((len(times_s), 2), np.nan)
    x, y = sheet.find("ball_x", "ball_x_m"), sheet.find("ball_y", "ball_y_m")
    if x is not None and y is not None:
        places = _places(sheet, x, y)
        known = ~np.isnan(places).any(axis=1)
        ball_xy[frames[known]] = places[known]
    players, xy = _read_long(sheet, frames, ball_xy) if long else _read_wide(sheet, frames)
    return RawPositions(times_s, players, xy, ball_xy, _open_play(sheet, frames, ball_xy))


def _is_long(header: Sequence[str]) -> bool:
    return all(find_column(header, *names) is not None for names in LONG)


def _wide_columns(header: Sequence[str]) -> dict[TrackedPlayer, dict[str, int]]:
    """Return the columns of "x" and "y" for each player."""
    columns: dict[TrackedPlayer, dict[str, int]] = {}
    for pattern in (NUMBERED, NAMED):
        for column, name in enumerate(header):
            match = len(name) <= MAX_NAME and pattern.fullmatch(name.strip())
            if match and plain(match[1]) not in NON_PLAYERS:
                columns.setdefault(TrackedPlayer(match[1], match[2]), {})[match[3].lower()] = column
        if columns:
            break
    return columns


def _read_wide(sheet: Sheet, frames: Ints) -> tuple[tuple[TrackedPlayer, ...], Floats]:
    columns = _wide_columns(sheet.header)
    for axes in columns.values():
        if len(axes) == 1:
            ((axis, column),) = axes.items()
            other = "y" if axis == "x" else "x"
            raise KibitzError(f'{sheet.path}: "{sheet.name(column)}" has no column for its {other}')
    places = np.stack([_places(sheet, each["x"], each["y"]) for each in columns.values()], axis=1)
    rows, players = np.nonzero(~np.isnan(places).any(axis=2))
    return tuple(columns), _spread(
        sheet, frames, rows, players, places[rows, players], len(columns)
    )


def _read_long(
    sheet: Sheet, frames: Ints, ball_xy: Floats
) -> tuple[tuple[TrackedPlayer, ...], Floats]:
    """Return a long table's players and their positions. Rows for the ball go into `ball_xy`."""
    team, player, x, y = (sheet.find(*names) or 0 for names in LONG)
    places, who = (
        _places(sheet, x, y),
        list(zip(sheet.texts(team), sheet.texts(player), strict=True)),
    )
    ball, nobody = -1, -2
    spellings: dict[str, str] = {}
    players: dict[TrackedPlayer, int] = {}
    numbers = {}
    for team_name, name in dict.fromkeys(who):
        if {plain(team_name), plain(name)} & BALL:
            numbers[team_name, name] = ball
        elif is_missing(team_name) or plain(team_name) in NON_PLAYERS:
            numbers[team_name, name] = nobody
        else:
            one = TrackedPlayer(
                spellings.setdefault(plain(team_name) or team_name, team_name), name
            )
            numbers[team_name, name] = players.setdefault(one, len(players))
    whose = np.where(np.isnan(places).any(axis=1), nobody, [numbers[each] for each in who])
    ball_xy[frames[whose == ball]] = places[whose == ball]
    rows = np.flatnonzero(whose >= 0)
    return tuple(players), _spread(sheet, frames, rows, whose[rows], places[rows], len(players))


def _spread(
    sheet: Sheet, frames: Ints, rows: Ints, players: Ints, xy: Floats, count: int
) -> Floats:
    spread = by_frame(sheet.path, frames[rows], players, xy, (int(frames.max()) + 1, count))
    clashes = np.flatnonzero((spread[frames[rows], players] != xy).any(axis=1))
    if clashes.size and sheet.find("cycle") is None:  # cycles repeat in stoppages
        raise sheet.error(rows[clashes[0]], "a later row has this player elsewhere at this time")
    return spread


def _places(sheet: Sheet, x: int, y: int) -> Floats:
    return np.column_stack([sheet.numbers(x), sheet.numbers(y)])


def _open_play(sheet: Sheet, frames: Ints, ball_xy: Floats) -> Bools:
    """Return which frames are open play.

    It goes by the table's status column; failing that, by whether the ball moves; failing that, all
    are.
    """
    playing = np.zeros(len(ball_xy), bool)
    if (status := sheet.find(*STATUS)) is not None:
        words = sheet.texts(status)
        meanings = {word: plain(word) in map(plain, IN_PLAY) for word in set(words)}
        playing[frames[[meanings[word] for word in words]]] = True
    if not playing.any():
        playing[1:] = np.abs(np.diff(ball_xy, axis=0)).sum(axis=1) > 0
    return playing if playing.any() else ~playing
