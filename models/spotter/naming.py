"""Telling from the board alone which action a move was."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kibitz.core.arrays import Ints, Pixels
from kibitz.core.geometry import Point
from kibitz.core.media.state import BOARD_PX
from kibitz.models.policy.stem import block, seeded
from kibitz.models.training.trainer import rate_share

OFFSETS = np.array([-3, 1, 6])
"""The ticks that it looks at: before the move, just after, and once a late unit has come."""
FIELD_PX, JITTER_PX = 48, 5
CROP_PX = FIELD_PX + 2 * JITTER_PX
UNCHANGED = 22
STEPS, BATCH, DISGUISED = 300, 24, 3
LEARNING_RATE = 4e-3


class Namer(nn.Module):
    """A small network that tells which action a move was from the board round it.

    Its last output is for a move of a kind that no label has.
    """

    def __init__(self, action_count: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            block(8, 24, 3, stride=2),
            nn.MaxPool2d(2),
            block(24, 32, 3),
            nn.MaxPool2d(2),
            block(32, 48, 3),
            nn.MaxPool2d(3),
            nn.Flatten(),
            nn.Linear(4 * 48, action_count + 1),
        )

    def forward(self, patches: Pixels) -> Tensor:
        """Return the logits of each action for `[B, 3, 48, 48, 3]` patches.

        Only what has changed since the first frame is shown to the layers.
        """
        frames = torch.from_numpy(patches).float()
        is_new = (frames[:, 1:] - frames[:, :1]).abs().amax(dim=4, keepdim=True) > UNCHANGED
        inputs = torch.cat([(frames[:, 1:] - 128) / 64 * is_new, is_new], dim=4)
        logits: Tensor = self.layers(torch.cat(inputs.unbind(dim=1), dim=3).permute(0, 3, 1, 2))
        return logits

    @torch.no_grad()
    def action_of(self, crop: Pixels) -> int:
        """Return the likeliest action for a move's `crop_at`, looked at from a few positions."""
        corners = JITTER_PX + np.array([(0, 0), (-2, -2), (2, 2), (-2, 2), (2, -2)])
        patches = np.array([crop[:, y : y + FIELD_PX, x : x + FIELD_PX] for x, y in corners])
        return int(self.eval()(patches).mean(dim=0).argmax())


def crop_at(boards: Sequence[Pixels], board_xy: Point) -> Pixels:
    """Return the `[3, 58, 58, 3]` crop round a place of the 256-pixel boards at `OFFSETS`."""
    centre = [round(value * BOARD_PX) - 0.5 for value in board_xy]
    return np.array([cv2.getRectSubPix(board, (CROP_PX, CROP_PX), centre) for board in boards])


@torch.enable_grad()
def fit_namer(
    crops: Sequence[Pixels], actions: Ints, action_count: int, progress: Callable[[float], None]
) -> Namer:
    with seeded(0):
        namer = Namer(action_count)
    rng, balance = np.random.default_rng(0), np.bincount(actions)[actions] ** -0.5
    optimiser = torch.optim.AdamW(namer.parameters(), weight_decay=0.1, fused=True)
    for step in range(STEPS):
        progress(step / STEPS)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * rate_share(step / STEPS)
        numbers = rng.choice(len(crops), BATCH, p=balance / balance.sum())
        patches = [
            _augmented(crops[n], row < DISGUISED, rng) for row, n in enumerate(numbers.tolist())
        ]
        truth = torch.from_numpy(
            np.where(np.arange(BATCH) < DISGUISED, action_count, actions[numbers])
        )
        optimiser.zero_grad()
        torch.autograd.backward(functional.cross_entropy(namer(np.array(patches)), truth))
        optimiser.step()
    return namer.eval()


def _augmented(crop: Pixels, disguise: bool, rng: np.random.Generator) -> Pixels:
    """Return a randomly shifted and tinted patch of a crop.

    A disguise puts random art in the move's stead, which teaches what an unknown card is.
    """
    x, y = rng.integers(2 * JITTER_PX + 1, size=2).tolist()
    patch = crop[:, y : y + FIELD_PX, x : x + FIELD_PX].copy()
    if disguise:
        width, height = rng.integers(8, 24, 2).tolist()
        blocks = rng.integers(0, 256, (*rng.integers(2, 5, 2), 3), dtype=np.uint8)
        left, top = (FIELD_PX - width) // 2, (FIELD_PX - height) // 2
        patch[1:] = patch[0]
        patch[1:, top : top + height, left : left + width] = cv2.resize(
            blocks, (width, height), interpolation=cv2.INTER_NEAREST
        )
    elif rng.random() < 0.3:  # by then it may have walked off, or be hidden in a fight
        patch[2] = patch[0]
    tint = rng.normal(0, 10, 3) + rng.normal(0, 6)
    return np.asarray((patch + tint.astype(np.int16)).clip(0, 255), np.uint8)
