"""Where two teams' players were, frame by frame, from a RoboCup log or a tracking table.

Positions are metres from the centre spot, and the left team attacks towards +x throughout.
"""

import gzip
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.core.errors import KibitzError
from kibitz.core.progress import Progress, silent
from kibitz.models.analyses.tracking.pitch import (
    PITCH_M,
    defends_left,
    goalkeepers,
    to_metres,
    without_parked,
)
from kibitz.models.analyses.tracking.rcg import read_log
from kibitz.models.analyses.tracking.rows import RawPositions
from kibitz.models.analyses.tracking.table import read_table

__all__ = ["PITCH_M", "Team", "Tracking", "is_log", "read_tracking"]

MAX_COORDINATE = 1e9
LOG_START = re.compile(rb"(\xef\xbb\xbf)?\s*(ULG[\x02\x032-9]|\[\s*\{)")


@dataclass(frozen=True, eq=False)
class Team:
    name: str
    side: Literal["left", "right"]
    """The end that it defends."""
    players: tuple[str, ...]
    xy: Floats
    """`[frames, players, 2]`; NaN for a player who is not on the pitch."""
    goalkeepers: Bools
    """`[players]`; more than one if the goalkeeper was replaced."""

    @property
    def outfield_xy(self) -> Floats:
        return self.xy[:, ~self.goalkeepers]

    @property
    def direction(self) -> int:
        """Return the sign by which to multiply positions so that the team attacks towards +x."""
        return 1 if self.side == "left" else -1


@dataclass(frozen=True, eq=False)
class Tracking:
    """The positions of two teams and the ball in each frame."""

    times_s: Floats
    """`[frames]`, rising."""
    ball_xy: Floats
    """`[frames, 2]`; NaN where unknown."""
    teams: tuple[Team, Team]
    """Left, then right."""
    open_play: Bools
    """`[frames]`"""
    warning: str | None = None


def is_log(path: Path) -> bool:
    """Return whether the file is a RoboCup log, by its name or else by how it starts."""
    if not path.is_file():
        return False
    if path.name.lower().endswith((".rcg", ".rcg.gz")):
        return True
    for opener in (open, gzip.open):
        with suppress(OSError, EOFError, zlib.error), opener(path, "rb") as file:
            if LOG_START.match(file.read(64)):
                return True
    return False


def read_tracking(path: Path, progress: Progress = silent, fps: float | None = None) -> Tracking:
    """Read a RoboCup log or a tracking table. `fps` is for a table that counts frames."""
    if is_log(path):
        return _assemble(path, read_log(path, progress), from_log=True)
    progress("Reading the table", 0)
    return _assemble(path, read_table(path, fps), from_log=False)


def _assemble(path: Path, seen: RawPositions, *, from_log: bool) -> Tracking:
    xy, ball_xy = _within(seen.xy, MAX_COORDINATE), _within(seen.ball_xy, MAX_COORDINATE)
    xy = xy if from_log else without_parked(xy)
    members: dict[str, list[int]] = {}
    for number in np.flatnonzero(~np.isnan(xy[..., 0]).all(axis=0)).tolist():
        members.setdefault(seen.players[number].team, []).append(number)
    if len(names := list(members)) != 2:
        found = {0: "no team", 1: "only one team"}.get(len(names), f"{len(names)} teams")
        listed = f" ({', '.join(name[:40] for name in names[:4])})" if names else ""
        raise KibitzError(f"{path}: has {found}{listed}; it needs two")
    if not from_log:
        origin, scale = to_metres(xy)
        xy, ball_xy = (xy - origin) * scale, (ball_xy - origin) * scale
        first, second = (xy[:, members[name], 0] for name in names)
        left = defends_left(first, second, seen.times_s)
        names = names if left[0] else names[::-1]
        xy[left != left[0]] *= -1
        ball_xy[left != left[0]] *= -1
    xy, ball_xy = _within(xy, PITCH_M[0]), _within(ball_xy, PITCH_M[0])

    def team(name: str, side: Literal["left", "right"]) -> Team:
        players, places = [seen.players[n] for n in members[name]], xy[:, members[name]]
        keepers = np.array([each.is_goalkeeper for each in players])
        if not keepers.any():
            keepers = goalkeepers(places[..., 0] * (1 if side == "left" else -1))
        return Team(name, side, tuple(each.name for each in players), places, keepers)

    teams = team(names[0], "left"), team(names[1], "right")
    return Tracking(seen.times_s, ball_xy, teams, seen.open_play, seen.warning)


def _within(xy: Floats, limit: float) -> Floats:
    return np.where((np.abs(xy) < limit).all(axis=-1, keepdims=True), xy, np.nan)
