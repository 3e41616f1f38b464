"""The patches that the spotter learns from."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.media.state import BOARD_PX, shrink
from kibitz.core.project.geometry import Point
from kibitz.models.spotter.network import FIELD_PX, padded

NEAR_PX, FAR_PX = 7, 20
"""A move this near the middle of a patch is in it; one further off than `ASIDE_PX` is not."""
ASIDE_PX = 12
CROP_PX = FIELD_PX + 2 * FAR_PX
NO_ACTION = -1
MIN_CHANGE = 6
GROUND_RANGE, GROUND_TINT = 22, 24
"""Arenas differ far more than the things on them do, so the ground is tinted apart."""


@dataclass(frozen=True, eq=False)
class Example:
    crop: Pixels
    """`[2, 88, 88, 3]`, centred on the place."""
    sides: tuple[float, ...]
    """For each side: 1 if it has just moved here, 0 if not, NaN if that is not known."""
    action: int = NO_ACTION
    weight: float = 1.0

    @cached_property
    def ground(self) -> Floats:
        return np.asarray(np.median(self.crop[1, ::4, ::4], axis=(0, 1)))


def crop_at(frames: Pixels, board_xy: Point) -> Pixels:
    x, y = (int(np.clip(round(value * BOARD_PX), 0, BOARD_PX)) for value in board_xy)
    return padded(frames, CROP_PX // 2)[:, y : y + CROP_PX, x : x + CROP_PX].copy()


def busiest_places(frames: Pixels, count: int) -> list[tuple[Point, float]]:
    """Where the board has changed most, and by how much. Only there can a move be mistaken."""
    change = shrink(cv2.absdiff(frames[0], frames[1]), (32, 32)).mean(axis=2)
    change = cv2.blur(change, (2, 2), anchor=(0, 0))
    places = []
    for _ in range(count):
        row, column = divmod(int(change.argmax()), 32)
        if change[row, column] >= MIN_CHANGE:
            places.append((((column + 1) / 32, (row + 1) / 32), float(change[row, column])))
        change[max(row - 3, 0) : row + 4, max(column - 3, 0) : column + 4] = 0
    return places


def augmented(
    example: Example, rng: np.random.Generator, *, aside: bool, disguise: bool
) -> tuple[Pixels, Floats]:
    """A `FIELD_PX` patch, and the offset in pixels from its middle to the example's place.

    A disguise paints random art over the middle. That teaches what an unknown card looks like,
    and that strange art neither makes a move nor unmakes one.
    """
    crop = example.crop.copy()
    both, ground = crop.reshape(-1, CROP_PX, 3), example.ground
    is_ground = cv2.inRange(both, ground - GROUND_RANGE, ground + GROUND_RANGE)
    cv2.add(both, np.append(rng.normal(0, GROUND_TINT, 3).round(), 0), both, is_ground)
    if disguise:
        width, height = rng.integers(8, 19, 2).tolist()
        blocks = rng.integers(0, 256, (*rng.integers(2, 5, 2), 3), dtype=np.uint8)
        art = cv2.resize(blocks, (width, height), interpolation=cv2.INTER_NEAREST)
        left, top = (CROP_PX - width) // 2, (CROP_PX - height) // 2
        crop[0, top : top + height, left : left + width] = art
        if example.action == NO_ACTION and rng.random() < 0.5:  # as a unit that is walking by
            left, top = (rng.integers(-6, 7, 2) + np.array([left, top])).tolist()
            crop[1, top : top + height, left : left + width] = art
    dx, dy = (
        ASIDE[rng.integers(len(ASIDE))]
        if aside
        else rng.integers(-NEAR_PX, NEAR_PX + 1, 2).tolist()
    )
    patch = crop[:, FAR_PX - dy : FAR_PX - dy + FIELD_PX, FAR_PX - dx : FAR_PX - dx + FIELD_PX]
    tint = np.append((rng.normal(0, 5, 3) + rng.normal(0, 5)).round(), 0)
    return cv2.add(patch.reshape(-1, FIELD_PX, 3), tint).reshape(patch.shape), np.array(
        [dx, dy], float
    )


ASIDE = [
    xy for xy in product(range(-FAR_PX, FAR_PX + 1), repeat=2) if max(map(abs, xy)) >= ASIDE_PX
]
