"""The part of the network for moves that depend on what stands where, and on which cells are free.

It scores every action in every cell against waiting, from the cell, its neighbours, its row, its
column and the cards at hand. One softmax covers them all, so a waiting frame teaches where no move
is due.
"""

import math
from functools import cache, partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from kibitz.core.geometry import Grid
from kibitz.models.policy.prior import bins_at

MAX_SIDE = 32
"""A finer grid is scored at this many cells each way."""
WIDTH, HIDDEN, PIECE_KINDS = 32, 64, 8
DROPOUT = 0.2
BIAS_GAIN, SCALAR_GAIN = 2.0, 5.0
"""These have further to go than weights, in the same number of steps."""
NEVER_PLAYED = 0


class CellScores(NamedTuple):
    """The cell scorer's logits for B states: of each move, and of each cell's contents."""

    moves: Tensor
    """`[B, actions, cells]`: logits, beside a logit of 0 for waiting."""
    contents: Tensor
    """`[B, cells, 1 + actions]`: logits of what was lately played there, if anything ever was.

    Labels give this for every cell of every frame, so it teaches the look of the player's own
    pieces far sooner than the moves do. It also tells which cells are taken."""


def scored_grid(grid: Grid) -> Grid:
    return Grid(min(grid.columns, MAX_SIDE), min(grid.rows, MAX_SIDE))


class CellScorer(nn.Module):
    across: Tensor
    down: Tensor

    def __init__(self, inputs: int, action_count: int, grid: Grid) -> None:
        super().__init__()
        self.grid = grid = scored_grid(grid)
        self.embed = nn.Sequential(nn.Linear(inputs, WIDTH, bias=False), nn.BatchNorm1d(WIDTH))
        self.contents = nn.Linear(WIDTH, 1 + action_count)
        self.neighbours = nn.Conv2d(WIDTH, WIDTH, 3, padding=1, groups=WIDTH)
        self.around = nn.Conv2d(WIDTH, WIDTH, 3, padding=1, groups=WIDTH)
        self.pieces = nn.Linear(1 + action_count, PIECE_KINDS, bias=False)
        nn.init.normal_(self.pieces.weight)
        self.cell = nn.Linear(2 * WIDTH + 3 * PIECE_KINDS, 2 * HIDDEN)
        self.row = nn.Linear(6 * WIDTH + PIECE_KINDS, 2 * HIDDEN, bias=False)
        self.column = nn.Linear(6 * WIDTH + PIECE_KINDS, 2 * HIDDEN, bias=False)
        self.hand = nn.Linear(action_count, 2 * HIDDEN, bias=False)
        self.own_card = nn.Parameter(torch.tensor([-2.0, -2.0]))
        """What it does to an action that its card is missing, and that it is not ready."""
        self.any_action = nn.Linear(2 * HIDDEN, 1)
        self.actions = nn.Linear(2 * HIDDEN, action_count)
        self.row_bias = nn.Parameter(torch.zeros(action_count, grid.rows, 1))
        self.column_bias = nn.Parameter(torch.zeros(action_count, 1, grid.columns))
        self.lines = nn.Parameter(torch.zeros(2))
        """How much rows, and columns, count. In a game of lanes only one of them does."""
        self.register_buffer(
            "across", torch.linspace(0, 2, grid.columns)[:, None], persistent=False
        )
        self.register_buffer(
            "down", torch.linspace(0, 2, grid.rows)[:, None, None], persistent=False
        )

    def forward(self, cells: Tensor, hands: Tensor, noise: torch.Generator | None) -> CellScores:
        """Return the logits of every move and of each cell's contents.

        `cells` is `[B, rows, columns, inputs]`; the rest are as `Network.score` takes them.
        """
        cells = functional.relu(self.embed(cells.flatten(0, 2))).view(*cells.shape[:3], -1)
        planes = cells.permute(0, 3, 1, 2)
        neighbours = self.neighbours(planes).permute(0, 2, 3, 1)
        # A tall piece reaches into the next row, so lines are summed from each cell's surroundings.
        around = (cells + self.around(planes).permute(0, 2, 3, 1)).relu().tanh()
        contents = self.contents(cells)
        # Counting needs the clean kinds that the labels taught, which the moves must not bend.
        pieces = self.pieces(contents.detach().softmax(dim=3)) / 2
        before = [pieces.cumsum(dim) - pieces for dim in (1, 2)]
        gains = 0.5 + SCALAR_GAIN * self.lines
        # No more of the hand than this: given its timers, the scorer learns less of the board.
        lacking = hands[:, : 2 * len(self.row_bias)].view(len(hands), 2, -1)  # missing; not ready
        dropped = partial(_dropped, noise=noise)
        mixed = (
            self.cell(dropped(torch.cat([cells, neighbours, 3 * pieces, *before], dim=3)))
            + self.row(dropped(_along(around, pieces, self.across, 2))) * gains[0]
            + self.column(dropped(_along(around, pieces, self.down, 1))) * gains[1]
            + self.hand(dropped(lacking.sum(dim=1)))[:, None, None]
        )
        # Half the units stay linear: a sum of plain reasons needs fewer labels than their mixtures.
        hidden = torch.cat([mixed[..., :HIDDEN].relu(), mixed[..., HIDDEN:]], dim=3)
        scores = (self.actions(hidden) + self.any_action(hidden)).permute(0, 3, 1, 2)
        usual = SCALAR_GAIN * self.own_card @ lacking - math.log(self.grid.cells)
        scores = scores + BIAS_GAIN * (self.row_bias + self.column_bias) + usual[..., None, None]
        return CellScores(scores.flatten(2), contents.flatten(1, 2))


def choice_losses(moves: Tensor, actions: Tensor, board_xy: Tensor, grid: Grid) -> Tensor:
    """Return each sample's loss, by one softmax over waiting and all of `CellScores.moves`.

    A NOOP's action is negative. A move with no place may be in any cell.
    """
    rows, by_action = torch.arange(len(moves)), moves.logsumexp(dim=2)
    in_cell = moves[rows, actions, bins_at(board_xy.nan_to_num(), (grid.rows, grid.columns))]
    made = torch.where(board_xy[:, 0].isfinite(), in_cell, by_action[rows, actions])
    return functional.softplus(by_action.logsumexp(dim=1)) - made * (actions >= 0)


def _dropped(features: Tensor, noise: torch.Generator | None) -> Tensor:
    """Apply dropout from a generator of the trainer's own, so that a seed repeats a run."""
    if noise is None:
        return features
    kept = torch.rand(features.shape, generator=noise, device=features.device) > DROPOUT
    return features * (kept / (1 - DROPOUT))


def _along(cells: Tensor, pieces: Tensor, position: Tensor, dim: int) -> Tensor:
    """Return a summary of each row or column.

    It holds the line's pieces, and each feature's mean, its most, and its most near either end; the
    last also beside the best line's, to tell which is most urgent.
    """
    towards_end = cells * position
    peaks = torch.cat([cells, towards_end, 2 * cells - towards_end], dim=3).amax(dim, keepdim=True)
    near_ends = peaks[..., WIDTH:]
    behind = 2 * (near_ends - near_ends.amax(3 - dim, keepdim=True))
    sums = pieces.sum(dim, keepdim=True), cells.mean(dim, keepdim=True)
    return torch.cat([*sums, peaks, behind], dim=3)


def averaged_to(grid: Grid, maps: Tensor, shift_xy: Tensor | None) -> Tensor:
    """Average `[B, C, side, side]` over each cell, to `[B, rows, columns, C]`.

    `shift_xy` says how far augmentation moved each picture; the cells move with it.
    """
    count, _, side, _ = maps.shape
    across, down = (
        _overlaps(cells, side, shift_xy[:, axis]).to(maps.dtype)
        if shift_xy is not None
        else plain_overlaps(cells, side, maps.device).to(maps.dtype)
        for axis, cells in enumerate((grid.columns, grid.rows))
    )
    rows = down @ maps.permute(0, 2, 3, 1).reshape(count, side, -1)
    return across[:, None] @ rows.view(count, grid.rows, side, -1)


@cache
def plain_overlaps(cells: int, side: int, device: torch.device) -> Tensor:
    """Return the `[1, cells, side]` weights that average a map's places over each cell."""
    with torch.inference_mode(False):  # it outlives the call that first asks for it
        return _overlaps(cells, side, torch.zeros(1, device=device))


def _overlaps(cells: int, side: int, shifts: Tensor) -> Tensor:
    """Return the share of each cell that each of the map's places covers, as `[B, cells, side]`."""
    device = shifts.device
    edges = (torch.linspace(0, 1, cells + 1, device=device) + shifts[:, None]) * side
    covered = (edges[..., None] - torch.arange(side, device=device)).clamp(0, 1).diff(dim=1)
    return covered / covered.sum(dim=2, keepdim=True).clamp(min=1e-3)
