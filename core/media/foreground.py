"""What is on a board that is not always there: units, spells, the player's finger."""

import math
from collections.abc import Sequence

import numpy as np

from kibitz.core.arrays import Bools, Pixels

CONTRAST = 40
"""Of 255, in any one colour. Compression and shimmering scenery stay below it."""


def background_of(boards: Sequence[Pixels] | Pixels, at_most: int) -> Pixels:
    """Return the board as it usually is: the median of so many, evenly spread over these."""
    some = np.array(boards[:: math.ceil(len(boards) / at_most)])
    return np.array(np.partition(some, len(some) // 2, axis=0)[len(some) // 2])


def foreground(boards: Pixels, background: Pixels) -> Bools:
    """Return a mask of the pixels that differ from the background.

    It is `[..., height, width]`, for one board or a stack of them.
    """
    change = np.maximum(boards, background) - np.minimum(boards, background)  # bytes would wrap
    mask: Bools = np.maximum(np.maximum(change[..., 0], change[..., 1]), change[..., 2]) > CONTRAST
    return mask
