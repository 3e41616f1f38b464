"""Positions as a file states them, before ends and goalkeepers are worked out."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.errors import KibitzError

CYCLE_S = 0.1
"""A tick of RoboCup's clock."""
MAX_PLAYERS = 100
MAX_POSITIONS = 20_000_000
"""Frames × players: two hours of 100 players at 25 Hz."""


@dataclass(frozen=True)
class TrackedPlayer:
    team: str
    name: str
    is_goalkeeper: bool = False
    """False also where the file does not say."""


@dataclass(frozen=True, eq=False)
class RawPositions:
    times_s: Floats
    """`[frames]`, rising."""
    players: tuple[TrackedPlayer, ...]
    xy: Floats
    """`[frames, players, 2]`; NaN for a player who is not on the pitch."""
    ball_xy: Floats
    """`[frames, 2]`; NaN where unknown."""
    open_play: Bools
    warning: str | None = None


def by_frame(path: Path, frames: Ints, players: Ints, xy: Floats, shape: tuple[int, int]) -> Floats:
    """Return positions, `[frames, players, 2]`, from a row for each player in each frame."""
    if shape[1] > MAX_PLAYERS:
        raise KibitzError(f"{path}: has {shape[1]:,} players; the limit is {MAX_PLAYERS}")
    if shape[0] * shape[1] > MAX_POSITIONS:
        raise KibitzError(f"{path}: has more than the limit of {MAX_POSITIONS:,} positions")
    spread = np.full((*shape, 2), np.nan)
    spread[frames, players] = xy
    return spread
