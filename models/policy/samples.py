"""Labelled states, and the augmented batches that training draws from them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from itertools import compress

import cv2
import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Pixels
from kibitz.core.media.state import BOARD_PX, shrink
from kibitz.models.policy.zones import zone_activity
from kibitz.models.suggestions.scene_filter import MAX_EXAMPLES, THUMB_SIZE

WAIT = -1
"""The action number of a NOOP sample."""
UNSURE = -100
"""The contents of a cell that was played in, but too long ago to say what is there."""
MAX_SHIFT_PX = 10
TINT = 10.0
"""The spread of a random colour offset, in levels of 255."""


class Mirror(StrEnum):
    LEFT_RIGHT = "left-right"
    TOP_BOTTOM = "top-bottom"

    @property
    def axis(self) -> int:
        """The axis of `board_xy` that it reflects."""
        return int(self is Mirror.TOP_BOTTOM)

    def frames(self, frames: Pixels) -> Pixels:
        return np.stack([cv2.flip(frame, 1 - self.axis) for frame in frames])

    def points(self, board_xy: Floats) -> Floats:
        return np.where(np.arange(2) == self.axis, 1 - board_xy, board_xy)

    def zones(self, zones: Floats) -> Floats:
        return np.flip(zones, axis=2 - self.axis)


@dataclass(frozen=True, eq=False)
class Samples:
    """Labelled states of moves and of NOOPs, whose boards are loaded on demand."""

    loaders: Sequence[Callable[[], Pixels]]
    """Each gives one state's boards, now and past: `[2, 256, 256, 3]`."""
    actions: Ints
    board_xy: Floats
    """NaN for a NOOP or a move with no place. Those never train the grid head."""
    hands: Floats
    """The hand and gauge, as `hand_features.features` gives them."""
    contents: Ints
    """`[N, rows, columns]`: what was lately played in each of the cell scorer's cells."""
    ticks: Floats
    """How many ticks of play each sample stands for."""
    moves: Ints
    """The move that a sample is a state of; a move has a few, a moment apart. `WAIT` for NOOPs."""
    idle_hands: Floats
    """The hand at many more waiting ticks. Needing no board, they cost the prior nothing."""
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
        """The `zone_activity` of the placed samples."""
        loaders = compress(self.loaders, self.is_placed)
        return np.array([zone_activity(load(), self.landscape) for load in loaders])

    def thumbs(self) -> Pixels:
        """Return some boards, small, evenly spread through the samples."""
        loaders = self.loaders[:: len(self) // MAX_EXAMPLES + 1]
        return np.array([shrink(load()[0], THUMB_SIZE) for load in loaders])

    def batches(self, size: int) -> Iterator[tuple[slice, Pixels]]:
        """Yield the samples' rows, a few at a time, with their boards."""
        for start in range(0, len(self), size):
            rows = slice(start, start + size)
            yield rows, np.stack([load() for load in self.loaders[rows]])

    def subset(self, chosen: Bools) -> "Samples":
        return Samples(
            list(compress(self.loaders, chosen)),
            self.actions[chosen],
            self.board_xy[chosen],
            self.hands[chosen],
            self.contents[chosen],
            self.ticks[chosen],
            self.moves[chosen],
            self.idle_hands,
            self.landscape,
        )

    def thinned(self, moves: int, waits: int) -> "Samples":
        """Return at most about so many moves and waits, standing for as much play as all did."""
        is_move = self.is_move
        shares = np.where(is_move, moves / is_move.sum(), waits / max((~is_move).sum(), 1)).clip(
            max=1
        )
        weighted = replace(self, ticks=self.ticks / shares)
        return weighted.subset(np.random.default_rng(0).random(len(self)) < shares)

    def mirrored(self, mirror: Mirror) -> "Samples":
        def flipped(load: Callable[[], Pixels]) -> Callable[[], Pixels]:
            return lambda: mirror.frames(load())

        loaders = [flipped(load) for load in self.loaders]
        return replace(self, loaders=loaders, board_xy=mirror.points(self.board_xy))


@dataclass(frozen=True, eq=False)
class Batch:
    """Augmented samples for one step of training."""

    numbers: Ints
    """The samples' numbers: the moves, then the NOOPs."""
    frames: Pixels
    board_xy: Floats
    contents: Ints
    shift_xy: Floats
    tints: Floats
    """`[B, 3]`, still to be added to the frames."""


def draw_batch(
    samples: Samples, moves: int, waits: int, mirrors: Sequence[Mirror], rng: np.random.Generator
) -> Batch:
    pools = np.flatnonzero(samples.is_move), np.flatnonzero(~samples.is_move)
    draws = zip(pools, (moves, waits), strict=True)
    numbers = np.concatenate([rng.choice(pool, count) for pool, count in draws if pool.size])
    frames = np.empty((len(numbers), 2, BOARD_PX, BOARD_PX, 3), np.uint8)
    board_xy, contents = samples.board_xy[numbers], samples.contents[numbers]
    shifts = rng.integers(-MAX_SHIFT_PX, MAX_SHIFT_PX + 1, (len(numbers), 2))
    for row, number in enumerate(numbers):
        pair = samples.loaders[number]()
        for mirror in mirrors:
            if rng.random() < 0.5:
                pair, board_xy[row] = mirror.frames(pair), mirror.points(board_xy[row])
                contents[row] = np.flip(contents[row], 1 - mirror.axis)
        for source, target in zip(pair, frames[row], strict=True):
            _shift(source, shifts[row], target)
    tints = random_tints(len(numbers), rng)
    return Batch(numbers, frames, board_xy, contents, shifts / BOARD_PX, tints)


def random_tints(count: int, rng: np.random.Generator) -> Floats:
    return rng.normal(0, TINT, (count, 3)) + rng.normal(0, TINT, (count, 1))


def _shift(source: Pixels, by_xy: Ints, target: Pixels) -> None:
    dx, dy = by_xy.tolist()
    top, bottom, left, right = max(dy, 0), max(-dy, 0), max(dx, 0), max(-dx, 0)
    kept = source[bottom : BOARD_PX - top, right : BOARD_PX - left]
    cv2.copyMakeBorder(kept, top, bottom, left, right, cv2.BORDER_REPLICATE, target)
