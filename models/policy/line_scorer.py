"""A sparse linear model of what stands along each row and column, and how far it has come.

It scores moves against waiting as the cell scorer does. The network learns to see from the moves,
and so partly memorises them. This model is given its features: `ColourKinds`, and the player's own
pieces as the cell scorer reads them. The two make different mistakes, and their blend far fewer.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kibitz.core.arrays import Pixels
from kibitz.core.geometry import Grid
from kibitz.models.policy import hand_features
from kibitz.models.policy.cell_scorer import choice_losses, plain_overlaps, scored_grid
from kibitz.models.policy.colour_kinds import KINDS, MAP_SIDE, ColourKinds
from kibitz.models.policy.samples import Samples, random_tints

BANDS = 4
"""A line is read in strips of half a cell, from half a cell before it: tall pieces reach out."""
PER_LINE = 3 * BANDS * KINDS
FAINT, ONE_THING = 0.02, 0.2
"""Cover that is only noise, and the sum along a strip that surely is something."""
MIN_SPREAD, MAX_SPREADS = 0.02, 6.0
PIECE_GAIN, OWN_GAIN, BIAS_GAIN = 1.5, 1.5, 4.0
"""A larger gain makes a weight cheaper."""
STEPS, LEARNING_RATE = 60, 0.08
WAITS_WEIGHT = 0.6
RIDGE, SPARSITY, AXIS_SPARSITY = 1.0, 5.0, 6.0
"""Penalties against a log-likelihood summed over moves: on squared weights, on the length of each
feature's weights, and on that of a whole axis's. In a game of lanes only one axis counts."""
TINT_SHARE = 0.25
"""Its tints are this share of the network's, since it has nothing but colour to go by."""
EXAMPLES, CHUNK = 150, 64


class _Features(NamedTuple):
    cells: Tensor
    """`[B, rows, columns, ...]`"""
    rows: Tensor
    columns: Tensor


class LineScorer(nn.Module):
    means: Tensor
    scales: Tensor

    def __init__(self, action_count: int, grid: Grid) -> None:
        super().__init__()
        self.grid = grid = scored_grid(grid)
        self.kinds = ColourKinds()
        self.register_buffer("means", torch.zeros(2, PER_LINE))
        self.register_buffer("scales", torch.zeros(2, PER_LINE))
        # The first column of each is shared by all actions.
        pieces = outputs = 1 + action_count
        self.cell = nn.Parameter(torch.zeros(KINDS + pieces + 7, outputs))
        self.lines = nn.Parameter(torch.zeros(2, PER_LINE + pieces, outputs))
        self.hand = nn.Parameter(torch.zeros(hand_features.count(action_count), outputs))
        self.row_bias = nn.Parameter(torch.zeros(grid.rows, action_count))
        self.column_bias = nn.Parameter(torch.zeros(grid.columns, action_count))
        self.bias = nn.Parameter(torch.zeros(action_count))
        self.own_card = nn.Parameter(torch.zeros(hand_features.PER_ACTION))
        self.own_card.data[:2] = -1

    def forward(self, boards: Pixels, contents: Tensor, hands: Tensor) -> Tensor:
        """Return `CellScores.moves`. `contents` are the probabilities of `CellScores.contents`."""
        return self._scores(self._features(*self._measure(boards), contents), hands)

    @torch.enable_grad()
    def fit(self, samples: Samples, boards: Pixels, contents: Tensor) -> None:
        """Fit the model to the samples. `boards` and `contents` have a row for each."""
        tints = TINT_SHARE * random_tints(len(boards), np.random.default_rng(0))

        def tinted(rows: slice) -> Pixels:
            shifted = boards[rows] + tints[rows, None, None].astype(np.int16)
            return np.asarray(shifted.clip(0, 255), np.uint8)

        examples = slice(None, None, len(boards) // EXAMPLES + 1)
        self.kinds.fit(boards[examples], tinted(examples))
        chunks = (self._measure(tinted(slice(n, n + CHUNK))) for n in range(0, len(boards), CHUNK))
        cover, *lines = (torch.cat(part) for part in zip(*chunks, strict=True))
        for axis, each in enumerate(lines):
            spreads, self.means[axis] = torch.std_mean(each, dim=(0, 1), correction=0)
            self.scales[axis] = 1 / (spreads + MIN_SPREAD)
        features = self._features(cover, lines[0], lines[1], contents)
        hands, actions = torch.from_numpy(samples.hands), torch.from_numpy(samples.actions)
        board_xy, is_move = torch.from_numpy(samples.board_xy), actions >= 0
        weights = torch.where(is_move, 1 / is_move.sum(), WAITS_WEIGHT / (~is_move).sum())

        optimiser = torch.optim.Adam(self.parameters(), betas=(0.9, 0.98), fused=True)
        for step in range(STEPS):
            share = min(0.1 + step / 10, 1, 2 - 2 * step / STEPS)
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * share
            losses = choice_losses(self._scores(features, hands), actions, board_xy, self.grid)
            optimiser.zero_grad()
            torch.autograd.backward(losses @ weights + self._penalty() / samples.move_count)
            optimiser.step()
        self.requires_grad_(False)

    def _measure(self, boards: Pixels) -> tuple[Tensor, Tensor, Tensor]:
        """Return each kind's cover of each cell, and the `_along` features of rows and columns."""
        maps, rows, columns = self.kinds(boards), self.grid.rows, self.grid.columns
        down, across = (plain_overlaps(2 * n, MAP_SIDE, maps.device) for n in (rows, columns))
        by_rows = (down @ maps.flatten(2)).unflatten(2, (MAP_SIDE, KINDS))
        by_columns = (across @ maps.transpose(1, 2).flatten(2)).unflatten(2, (MAP_SIDE, KINDS))
        whole_rows = (by_rows[:, ::2] + by_rows[:, 1::2]) / 2
        cover = plain_overlaps(columns, MAP_SIDE, maps.device) @ whole_rows
        strips = _along(torch.cat([by_rows, by_columns], dim=1))
        return cover, _by_line(strips[:, : 2 * rows]), _by_line(strips[:, 2 * rows :])

    def _features(
        self, cover: Tensor, rows: Tensor, columns: Tensor, contents: Tensor
    ) -> _Features:
        pieces = PIECE_GAIN * contents.view(*cover.shape[:3], -1)
        pieces[..., 0] = PIECE_GAIN - pieces[..., 0]  # from "free" to "taken"
        taken = pieces[..., :1]
        padded = 2 * functional.pad(taken, (0, 0, 1, 1, 1, 1))
        beside = (
            padded[:, :-2, 1:-1],
            padded[:, 2:, 1:-1],
            padded[:, 1:-1, :-2],
            padded[:, 1:-1, 2:],
        )
        before = taken.cumsum(1) - taken, taken.cumsum(2) - taken
        cells = torch.cat([8 * cover, pieces, 3 * taken, *beside, *before], dim=3)
        # The clamp keeps a board in colours that training never saw from swamping the blend.
        scaled = (
            ((each - self.means[axis]) * self.scales[axis]).clamp_(max=MAX_SPREADS)
            for axis, each in enumerate((rows, columns))
        )
        counts = pieces.sum(2) - 1, pieces.sum(1) - 1
        return _Features(cells, *(torch.cat(p, dim=2) for p in zip(scaled, counts, strict=True)))

    def _scores(self, features: _Features, hands: Tensor) -> Tensor:
        cell, lines = (w[..., :1] + OWN_GAIN * w[..., 1:] for w in (self.cell, self.lines))
        usual = self.bias + hand_features.own_blocks(hands, len(self.bias)) @ self.own_card
        usual = BIAS_GAIN * usual + hands @ (self.hand[:, :1] + self.hand[:, 1:] / 2)
        rows = features.rows @ lines[0] + BIAS_GAIN * self.row_bias + usual[:, None]
        columns = features.columns @ lines[1] + BIAS_GAIN * self.column_bias
        scores = features.cells @ cell + rows[:, :, None] + columns[:, None]
        return scores.flatten(1, 2).transpose(1, 2) - math.log(self.grid.cells)

    def _penalty(self) -> Tensor:
        def lengths(weights: Tensor, *dims: int) -> Tensor:
            return (weights.square().sum(dims) + 1e-4).sqrt().sum()

        shrunk = self.cell, self.lines, self.hand, self.row_bias, self.column_bias
        biases = lengths(self.row_bias, 0, 1) + lengths(self.column_bias, 0, 1)
        return (
            RIDGE * torch.stack([each.square().sum() for each in shrunk]).sum()
            + SPARSITY * (lengths(self.cell, 1) + lengths(self.lines, 2))
            + AXIS_SPARSITY * (lengths(self.lines, 1, 2) + biases)
        )


def _along(strips: Tensor) -> Tensor:
    """Return how much of each kind each strip has, and how near to either end the nearest is.

    The latter is the share of the strip that lies beyond the first one met. The shape goes from
    `[B, strips, MAP_SIDE, KINDS]` to `[B, strips, 3 × KINDS]`.
    """
    sure = (strips - FAINT).relu_()
    passed = sure.cumsum(dim=2) / -ONE_THING
    ahead = passed[:, :, -1:] - passed - sure / ONE_THING
    parts = strips.sum(dim=2) / 4, 1 - passed.exp_().mean(dim=2), 1 - ahead.exp_().mean(dim=2)
    return torch.cat(parts, dim=2)


def _by_line(strips: Tensor) -> Tensor:
    """Gather each line's `BANDS` strips, to `[B, lines, PER_LINE]`."""
    return functional.pad(strips, (0, 0, 1, 1)).unfold(1, BANDS, 2).flatten(2)
