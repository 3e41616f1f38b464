"""The first layer of the policy and of the spotter, and the blocks that follow it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kibitz.core.arrays import Pixels

PATCH = 4
_SEEDING = threading.Lock()


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seed torch while a network is made, one thread at a time.

    Initial weights come from one generator for the whole process.
    """
    with _SEEDING, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


def patches_of(frames: Pixels) -> Tensor:
    """Cut `[B, 2, 256, 256, 3]` frames into `[B, 64, 64, 96]` patches.

    A patch's row is moved as one 12-byte item.
    """
    side = frames.shape[2] // PATCH
    rows = frames.reshape(-1, 2, side, PATCH, side * PATCH * 3).view(f"V{PATCH * 3}")
    patches = np.ascontiguousarray(rows.transpose(0, 2, 4, 1, 3))
    return torch.from_numpy(patches.view(np.uint8).reshape(len(frames), side, side, -1))


class Stem(nn.Conv2d):
    """A 4 × 4, stride-4 convolution over the 9-channel state.

    It takes the state as its two frames. The third part, now minus past, is linear in them, so its
    weights are folded into theirs: the same result, without building 2 MB of floats a sample.
    """

    def __init__(self, width: int) -> None:
        super().__init__(9, width, PATCH, stride=PATCH, bias=False)
        self.weight.data[:, 6:] *= 2  # changes are faint beside the picture
        self.frozen_weight: Tensor | None = None

    def folded(self) -> Tensor:
        """Return the weights for a patch of the two frames."""
        now, past, change = torch.split(self.weight, 3, dim=1)
        weight = torch.stack([now + change, past - change], dim=1).permute(0, 1, 3, 4, 2)
        return weight.flatten(1) / 255

    def forward(self, patches: Tensor) -> Tensor:
        """Return the `[B, width, 64, 64]` features of B states, from their `patches_of`."""
        device = patches.device.type
        is_autocast = torch.is_autocast_enabled(device)
        patches = patches.to(torch.get_autocast_dtype(device) if is_autocast else torch.float32)
        if self.frozen_weight is None:
            return functional.linear(patches, self.folded(), self.bias).permute(0, 3, 1, 2)
        # On AMD processors a convolution over the two frames takes half the time of that product.
        frames = patches.view(*patches.shape[:2], -1, 3 * PATCH**2).permute(0, 3, 1, 2)
        return functional.conv2d(frames, self.frozen_weight, self.bias, stride=(1, 2))

    def freeze(self) -> None:
        """Fold the weights once and for all."""
        self.frozen_weight = self.folded().view(-1, 1, 2, 3 * PATCH**2).permute(0, 3, 1, 2)


def normed(convolution: nn.Conv2d) -> nn.Sequential:
    norm = nn.BatchNorm2d(convolution.out_channels)
    return nn.Sequential(convolution, norm, nn.ReLU(inplace=True))


def block(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    return normed(nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False))
