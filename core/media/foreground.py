"""What is on a board that is not always there: units, spells, the player's finger."""

import numpy as np

from kibitz.core.arrays import Bools, Pixels

CONTRAST = 40
"""Of 255, in any one colour. Compression and shimmering scenery stay below it."""


def background_of(boards: Pixels) -> Pixels:
    """`[height, width, 3]`, the median of `[samples, height, width, 3]` spread over a match."""
    middle = len(boards) // 2
    return np.array(np.partition(boards, middle, axis=0)[middle])


def foreground(boards: Pixels, background: Pixels) -> Bools:
    """`[..., height, width]`, for one board or a stack of them."""
    change = np.maximum(boards, background) - np.minimum(boards, background)  # bytes would wrap
    mask: Bools = np.maximum(np.maximum(change[..., 0], change[..., 1]), change[..., 2]) > CONTRAST
    return mask
