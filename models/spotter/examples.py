"""The patches that the spotter learns from."""

from dataclasses import dataclass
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


@dataclass(frozen=True, eq=False)
class Example:
    crop: Pixels
    """`[2, 88, 88, 3]`, centred on the place."""
    sides: tuple[float, ...]
    """For each side: 1 if it has just moved here, 0 if not, NaN if that is not known."""
    action: int = NO_ACTION
    weight: float = 1.0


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

    A disguise paints random art over the move. That teaches both what an unknown card looks like,
    and that a move is a move whatever its art.
    """
    crop = example.crop
    if disguise:
        crop = crop.copy()
        width, height = rng.integers(8, 19, 2).tolist()
        art = rng.integers(0, 256, (*rng.integers(2, 5, 2), 3), dtype=np.uint8)
        left, top = (CROP_PX - width) // 2, (CROP_PX - height) // 2
        crop[0, top : top + height, left : left + width] = cv2.resize(
            art, (width, height), interpolation=cv2.INTER_NEAREST
        )
    dx, dy = (
        ASIDE[rng.integers(len(ASIDE))]
        if aside
        else rng.integers(-NEAR_PX, NEAR_PX + 1, 2).tolist()
    )
    patch = crop[:, FAR_PX - dy : FAR_PX - dy + FIELD_PX, FAR_PX - dx : FAR_PX - dx + FIELD_PX]
    tint = np.append((rng.normal(0, 9, 3) + rng.normal(0, 7)).round(), 0)
    return cv2.add(patch.reshape(-1, FIELD_PX, 3), tint).reshape(patch.shape), np.array(
        [dx, dy], float
    )


ASIDE = [
    xy for xy in product(range(-FAR_PX, FAR_PX + 1), repeat=2) if max(map(abs, xy)) >= ASIDE_PX
]
