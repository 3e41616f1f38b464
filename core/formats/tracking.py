"""Where two teams' players were, frame by frame, from a RoboCup log or a tracking table.

Positions are metres from the centre spot, and the left team attacks towards +x throughout.
"""

import gzip
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.core.errors import KibitzError
from kibitz.core.formats.rcg import parse_log
from kibitz.core.formats.tracking_rows import Sightings
from kibitz.core.progress import Progress, silent

PITCH_M = (105.0, 68.0)
FULL_TEAM = 11
FARTHEST_M = 1000.0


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
        """Positions times this have the team attacking towards +x."""
        return 1 if self.side == "left" else -1


@dataclass(frozen=True, eq=False)
class Tracking:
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
    return ".rcg" in path.name.lower() and not path.is_dir()


def read_tracking(path: Path, progress: Progress = silent) -> Tracking:
    data = path.read_bytes()
    data = gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data
    return _assemble(path, parse_log(path, data.decode("latin-1"), progress))


def _assemble(path: Path, seen: Sightings) -> Tracking:
    xy = np.where((np.abs(seen.xy) < FARTHEST_M).all(axis=2, keepdims=True), seen.xy, np.nan)
    played = ~np.isnan(xy[..., 0]).all(axis=0)
    names = list(dict.fromkeys(p.team for p, on in zip(seen.players, played, strict=True) if on))
    if len(names) != 2:
        found = {0: "no players", 1: "only one team"}.get(len(names), f"{len(names)} teams")
        raise KibitzError(f"{path}: has {found} ({', '.join(names[:4]) or 'none'}); it needs two")

    def team(name: str, side: Literal["left", "right"]) -> Team:
        members = [n for n, each in enumerate(seen.players) if each.team == name and played[n]]
        keepers = np.array([seen.players[n].is_goalkeeper for n in members])
        if not keepers.any():
            keepers = _goalkeepers(xy[:, members, 0] * (1 if side == "left" else -1))
        return Team(
            name, side, tuple(seen.players[n].name for n in members), xy[:, members], keepers
        )

    open_play = np.ones(len(xy), bool) if seen.open_play is None else seen.open_play
    teams = team(names[0], "left"), team(names[1], "right")
    return Tracking(seen.times_s, seen.ball_xy, teams, open_play, seen.warning)


def _goalkeepers(depths: Floats) -> Bools:
    """Those who are mostly last. In a small team they must be well behind, as it may have none."""
    present = ~np.isnan(depths)
    if depths.shape[1] < 3:
        return np.zeros(depths.shape[1], bool)
    ordered = np.sort(depths, axis=1)
    last, next_last, first = ordered[:, 0], ordered[:, 1], np.fmax.reduce(depths, axis=1)
    apart = (present.sum(axis=1) >= FULL_TEAM) | (next_last - last > 0.25 * (first - next_last))
    in_goal = (depths == last[:, None]) & apart[:, None]
    keepers: Bools = in_goal.sum(axis=0) > 0.6 * present.sum(axis=0)
    return keepers
