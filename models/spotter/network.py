"""A small network that says where on the board a move has just been made, if anywhere."""

from collections.abc import Iterable, Iterator
from itertools import islice

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kibitz.core.arrays import Pixels
from kibitz.core.project.events import Side
from kibitz.models.devices import low_precision
from kibitz.models.policy.stem import block, normed
from kibitz.models.spotter.changes import CHANNELS, SIDE_PX, SIZES

STRIDE_PX, WIDTH = 4, 24
PLACES = SIDE_PX // STRIDE_PX
NO_MOVE = 7.0
"""The logit of there being no move, about the log of the number of places."""
BATCH = 16
CPU = torch.device("cpu")

_LEVELS = np.arange(256, dtype=np.float32)
_SCALES = np.stack(
    [np.sqrt((_LEVELS / 64 - 0.1).clip(0))] * SIZES + [(_LEVELS - 128) / 48] * (CHANNELS - SIZES), 1
)


class Locator(nn.Module):
    """The network that says where each side has just moved, if anywhere."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            normed(nn.Conv2d(CHANNELS, WIDTH, STRIDE_PX, STRIDE_PX, bias=False)),
            block(WIDTH, WIDTH, 3),
            block(WIDTH, WIDTH, 3),
            nn.Conv2d(WIDTH, len(Side), 5, padding=2),
        )
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, inputs: Tensor) -> Tensor:
        """Return the `[B, sides, 32, 32]` logits of a move at each place, beside 0 for no move.

        `inputs` is `[B, 128, 128, CHANNELS]`.
        """
        with low_precision(CPU):
            logits: Tensor = self.layers(inputs.permute(0, 3, 1, 2))
        return logits.float() - NO_MOVE

    def read(self, changes: Iterable[Pixels]) -> Iterator[Tensor]:
        """Yield the logits for each of `changes_of`."""
        remaining = iter(changes)
        while batch := list(islice(remaining, BATCH)):
            with torch.no_grad():
                logits = self.eval()(torch.stack([input_of(each) for each in batch]))
            yield from logits


def input_of(changes: Pixels) -> Tensor:
    """Return the changes scaled as the network's input.

    Faint changes, which are the codec's, become nothing, and strong ones count for less.
    """
    return torch.from_numpy(cv2.LUT(changes, _SCALES[:, None]))


def nearby(logits: Tensor) -> Tensor:
    """Return the logit of a move at each place or next to it. The last two axes are places."""
    top = logits.amax(dim=(-2, -1), keepdim=True)
    return (9 * functional.avg_pool2d((logits - top).exp(), 3, 1, 1) + 1e-20).log() + top


def centre_at(logits: Tensor, row: int, column: int) -> tuple[float, float]:
    """Return the `board_xy` of the centre of mass round one of `[32, 32]` places."""
    top, left = max(row - 1, 0), max(column - 1, 0)
    near = logits[top : row + 2, left : column + 2]
    shares = near.flatten().softmax(dim=0).view_as(near).numpy()
    x, y = (
        (first + 0.5 + each @ np.arange(len(each))) / PLACES
        for first, each in ((left, shares.sum(axis=0)), (top, shares.sum(axis=1)))
    )
    return float(x), float(y)
