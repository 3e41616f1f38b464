"""Kinds of things on the board, found with no labels.

A few hundred moves cannot teach a network what the opponent's pieces look like. Their colours can:
those that come and go together in small windows belong to one kind of thing, as words that share
documents belong to one topic.
"""

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kibitz.core.arrays import Ints, Pixels
from kibitz.core.media.foreground import background_of
from kibitz.core.media.state import shrink

KINDS = 16
SIDE_PX, MAP_SIDE = 128, 32
LEVEL_BITS = 3
COLOURS = 1 << 3 * LEVEL_BITS
WINDOW_PX = 8
STANDS_OUT = 20
"""From the median board, in levels of 255."""
BACKGROUND_BOARDS, MAX_WINDOWS, UPDATES = 40, 4000, 40


class ColourKinds(nn.Module):
    """A model of which colours belong to which kind of thing on the board."""

    shares: Tensor
    """`[COLOURS, KINDS]`: how much of a pixel of each colour belongs to each kind."""
    background: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("shares", torch.zeros(COLOURS, KINDS))
        self.register_buffer("background", torch.zeros(MAP_SIDE, MAP_SIDE, KINDS))

    def forward(self, boards: Pixels) -> Tensor:
        """Return each kind's cover of `[B, 128, 128, 3]` boards, as `[B, 32, 32, KINDS]`."""
        blocks = torch.from_numpy(_windows(_colours(boards), SIDE_PX // MAP_SIDE))
        cover = functional.embedding_bag(blocks, self.shares, mode="mean")
        return (cover.view(-1, MAP_SIDE, MAP_SIDE, KINDS) - self.background).relu_()

    def fit(self, plain: Pixels, tinted: Pixels) -> None:
        """Learn the kinds from boards.

        `tinted` are the same boards as `plain`, as other devices might show them.
        """
        colours = _colours(tinted)
        usual = background_of(plain, BACKGROUND_BOARDS).astype(np.int16)
        stands_out = np.abs(plain - usual) @ np.ones(3, np.int16) > 3 * STANDS_OUT
        windows = _windows(np.where(stands_out, colours, COLOURS), WINDOW_PX)
        windows = windows[(windows < COLOURS).mean(axis=1) > 0.25]
        if len(windows) < KINDS:
            return
        shares = _topics(torch.from_numpy(windows[:: len(windows) // MAX_WINDOWS + 1]).long())
        seen, apart = (
            np.bincount(c, minlength=COLOURS) for c in (colours.ravel(), colours[stands_out])
        )
        self.shares[:] = shares * torch.from_numpy(apart / (seen + 1))[:, None]
        self.background[:] = self(tinted[::4]).quantile(0.2, dim=0)


def halved(boards: Pixels) -> Pixels:
    """Shrink `[B, 256, 256, 3]` to what `ColourKinds` reads."""
    return np.array([shrink(board, (SIDE_PX, SIDE_PX)) for board in boards])


def _colours(boards: Pixels) -> Ints:
    planes = cv2.split((boards >> 8 - LEVEL_BITS).reshape(-1, SIDE_PX, 3))
    red, green, blue = (np.asarray(each, np.uint8) for each in planes)
    colours = (red << LEVEL_BITS | green).astype(np.int32) << LEVEL_BITS | blue
    return np.asarray(colours).reshape(boards.shape[:3])


def _windows(colours: Ints, side_px: int) -> Ints:
    """Cut `[B, 128, 128]` into squares, a row each."""
    across = SIDE_PX // side_px
    squares = colours.reshape(-1, across, side_px, across, side_px).swapaxes(2, 3)
    return squares.reshape(-1, side_px**2)


def _topics(windows: Tensor) -> Tensor:
    """Return each colour's shares of the kinds, by non-negative matrix factorisation.

    These are Lee and Seung's updates for the Kullback-Leibler loss. Importing scikit-learn's takes
    several times as long as running them.
    """
    counts = torch.zeros(len(windows), COLOURS + 1).scatter_add_(
        1, windows, torch.ones(windows.shape)
    )
    used = counts[:, :COLOURS].any(dim=0).nonzero()[:, 0]
    counts, amounts = counts[:, used], torch.ones(len(windows), KINDS)
    topics = _unlike_rows(counts) + 0.1 / len(used)
    for _ in range(UPDATES):
        amounts *= (counts / (amounts @ topics + 1e-9)) @ topics.T / topics.sum(dim=1)
        topics *= amounts.T @ (counts / (amounts @ topics + 1e-9)) / amounts.sum(dim=0)[:, None]
    masses = torch.zeros(COLOURS, KINDS).index_copy_(0, used, topics.T * amounts.sum(dim=0))
    return masses / (masses.sum(dim=1, keepdim=True) + 1e-3)


def _unlike_rows(counts: Tensor) -> Tensor:
    """Return `KINDS` windows, drawn as k-means++ draws them, so that rare things get a kind too."""
    roots, noise = functional.normalize(counts.sqrt(), dim=1), torch.Generator().manual_seed(0)
    distances, chosen = torch.ones(len(counts)), []
    for _ in range(KINDS):
        chosen.append(int(torch.multinomial(distances.square() + 1e-9, 1, generator=noise)))
        distances = torch.minimum(distances, 1 - roots @ roots[chosen[-1]])
    return roots[chosen].square()
