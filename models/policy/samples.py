"""Labelled states, and the augmented batches that training draws from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import compress

import cv2
import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Pixels
from kibitz.core.media.state import BOARD_PX
from kibitz.models.policy.familiarity import MAX_EXAMPLES, outline
from kibitz.models.policy.zones import zone_activity

WAIT = -1
"""The action number of a NOOP sample."""
MAX_SHIFT_PX = 10
TINT = 10.0
"""The spread of a random colour offset, in levels of 255."""


class Mirror(StrEnum):
    LEFT_RIGHT = "left-right"
    TOP_BOTTOM = "top-bottom"

    @property
    def axis(self) -> int:
        """In `board_xy`."""
        return int(self is Mirror.TOP_BOTTOM)

    def frames(self, frames: Pixels) -> Pixels:
        return np.stack([cv2.flip(frame, 1 - self.axis) for frame in frames])

    def points(self, board_xy: Floats) -> Floats:
        return np.where(np.arange(2) == self.axis, 1 - board_xy, board_xy)

    def zones(self, zones: Floats) -> Floats:
        return np.flip(zones, axis=2 - self.axis)


@dataclass(frozen=True, eq=False)
class Samples:
    loaders: Sequence[Callable[[], Pixels]]
    """Each gives one state's boards, now and past: `[2, 256, 256, 3]`."""
    actions: Ints
    board_xy: Floats
    """NaN for a NOOP or a move with no place. Those never train the grid head."""
    hands: Floats
    """`HandReader.features`"""
    ticks: Floats
    """How many ticks of play each sample stands for."""
    moves: Ints
    """The move that a sample is a state of; a move has a few, a moment apart. `WAIT` for NOOPs."""
    landscape: bool

    def __len__(self) -> int:
        return len(self.actions)

    @property
    def is_move(self) -> Bools:
        return np.asarray(self.actions != WAIT)

    @property
    def is_placed(self) -> Bools:
        return np.asarray(np.isfinite(self.board_xy[:, 0]))

    @property
    def move_count(self) -> int:
        return len(np.unique(self.moves[self.is_move]))

    @cached_property
    def zones(self) -> Floats:
        """`zone_activity` of the placed samples."""
        loaders = compress(self.loaders, self.is_placed)
        return np.array([zone_activity(load(), self.landscape) for load in loaders])

    def outlines(self) -> Floats:
        """Of some boards, evenly spread through the samples."""
        loaders = self.loaders[:: len(self) // MAX_EXAMPLES + 1]
        return np.array([outline(load()[0]) for load in loaders])

    def subset(self, chosen: Bools) -> "Samples":
        return Samples(
            list(compress(self.loaders, chosen)),
            self.actions[chosen],
            self.board_xy[chosen],
            self.hands[chosen],
            self.ticks[chosen],
            self.moves[chosen],
            self.landscape,
        )

    def mirrored(self, mirror: Mirror) -> "Samples":
        def flipped(load: Callable[[], Pixels]) -> Callable[[], Pixels]:
            return lambda: mirror.frames(load())

        loaders = [flipped(load) for load in self.loaders]
        return replace(self, loaders=loaders, board_xy=mirror.points(self.board_xy))


@dataclass(frozen=True, eq=False)
class Batch:
    numbers: Ints
    """Of the samples: the moves, then the NOOPs."""
    frames: Pixels
    board_xy: Floats
    shift_xy: Floats


def draw_batch(
    samples: Samples, moves: int, waits: int, mirrors: Sequence[Mirror], rng: np.random.Generator
) -> Batch:
    pools = np.flatnonzero(samples.is_move), np.flatnonzero(~samples.is_move)
    draws = zip(pools, (moves, waits), strict=True)
    numbers = np.concatenate([rng.choice(pool, count) for pool, count in draws if pool.size])
    frames = np.empty((len(numbers), 2, BOARD_PX, BOARD_PX, 3), np.uint8)
    board_xy = samples.board_xy[numbers]
    shifts = rng.integers(-MAX_SHIFT_PX, MAX_SHIFT_PX + 1, (len(numbers), 2))
    for row, number in enumerate(numbers):
        pair = samples.loaders[number]()
        for mirror in mirrors:
            if rng.random() < 0.5:
                pair, board_xy[row] = mirror.frames(pair), mirror.points(board_xy[row])
        tint = rng.normal(0, TINT, 3) + rng.normal(0, TINT)
        for source, target in zip(pair, frames[row], strict=True):
            _shift(source, shifts[row], target)
            cv2.add(target, np.append(tint.round(), 0), target)
    return Batch(numbers, frames, board_xy, shifts / BOARD_PX)


def _shift(source: Pixels, by_xy: Ints, target: Pixels) -> None:
    dx, dy = by_xy.tolist()
    top, bottom, left, right = max(dy, 0), max(-dy, 0), max(dx, 0), max(-dx, 0)
    kept = source[bottom : BOARD_PX - top, right : BOARD_PX - left]
    cv2.copyMakeBorder(kept, top, bottom, left, right, cv2.BORDER_REPLICATE, target)
