"""A small detector of what a move looks like just after its release.

It is trained on patches and, having no padding, run on whole boards with the same result.
"""

from typing import NamedTuple

import cv2
import numpy as np
from torch import Tensor, nn

from kibitz.core.arrays import Pixels
from kibitz.core.project.events import Side
from kibitz.models.policy.stem import Stem, normed, patches_of

FIELD_PX, STRIDE_PX = 48, 8
MARGIN_PX = (FIELD_PX - STRIDE_PX) // 2
WIDTH = 64


class Sightings(NamedTuple):
    """At each of H × W places, `STRIDE_PX` apart."""

    sides: Tensor
    """`[B, sides, H, W]`: the logit that this side has just moved here."""
    actions: Tensor
    """`[B, actions + 1, H, W]`; the last is a move of an unknown kind."""
    offsets: Tensor
    """`[B, 2, H, W]`: from the place to the move, in strides."""


class SpotterNetwork(nn.Module):
    def __init__(self, action_count: int) -> None:
        super().__init__()
        self._sizes = [len(Side), action_count + 1, 2]
        self.layers = nn.Sequential(
            normed(Stem(32)),
            normed(nn.Conv2d(32, 40, 3, bias=False)),
            nn.MaxPool2d(2),
            normed(nn.Conv2d(40, WIDTH, 3, bias=False)),
            normed(nn.Conv2d(WIDTH, WIDTH, 3, bias=False)),
            nn.Conv2d(WIDTH, sum(self._sizes), 1),
        )

    def forward(self, frames: Pixels) -> Sightings:
        """`[B, 2, side, side, 3]`: now and past."""
        return Sightings(*self.layers(patches_of(frames)).float().split(self._sizes, dim=1))


def padded(frames: Pixels, margin_px: int = MARGIN_PX) -> Pixels:
    """So that a move at the board's edge can be in the middle of a patch."""
    margins = margin_px, margin_px, margin_px, margin_px
    return np.stack([cv2.copyMakeBorder(each, *margins, cv2.BORDER_REPLICATE) for each in frames])
