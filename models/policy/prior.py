"""What a player tends to do, by linear models that a few hundred labels cannot overfit.

People are hard to forecast. Much of what can be said about them is here: they play what is in
their hand, in their usual places, on the side where things are happening.
"""

import math
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from kibitz.core.arrays import Floats
from kibitz.core.geometry import Grid
from kibitz.models.policy import hand_features
from kibitz.models.policy.convex import minimise
from kibitz.models.policy.hand_features import PER_ACTION
from kibitz.models.policy.samples import Mirror, Samples
from kibitz.models.policy.zones import KINDS, ZONES
from kibitz.models.suggestions.places import heatmap_shape

MAX_TILT_SIDE = 9
BANDWIDTH = 0.02
SNAPPED_SPREAD = 0.22
"""Moves that land anywhere in their cells spread by 0.29 of a cell; their pattern is only noise."""
BORROWED_MOVES = 4
"""A rare action's places lean on all actions', as if it had this many moves of theirs."""
KIND_WEIGHTS = (0.65, 0.25, 0.15, 0.15, 0.15)
"""The weights of a zone's kinds of activity. On real art, all but movement are mostly the arena's
own."""
HAND_PENALTY, TILT_PENALTY = 6.0, 4.0
"""Penalties on the squared weights, against a log-likelihood summed over moves."""


class LinearPrior(nn.Module):
    usual_places: Tensor
    offsets: Tensor
    zone_mean: Tensor
    zone_scale: Tensor

    def __init__(self, action_count: int, grid: Grid) -> None:
        super().__init__()
        hand, zones = hand_features.count(action_count), math.prod(ZONES) * KINDS
        self.grid, self.shape = grid, heatmap_shape(grid)
        self.tilt_shape = min(grid.rows, MAX_TILT_SIDE), min(grid.columns, MAX_TILT_SIDE)
        self.bias = nn.Parameter(torch.zeros(1 + action_count))
        self.weights = nn.Parameter(torch.zeros(hand, 1 + action_count))
        self.own_card = nn.Parameter(torch.zeros(PER_ACTION))
        """What it does to any action that its own card is missing, not ready, new and so on."""
        self.tilt = nn.Parameter(torch.zeros(zones, math.prod(self.tilt_shape)))
        self.register_buffer("usual_places", torch.zeros(action_count, *self.shape))
        bins = self.shape[0] // grid.rows, self.shape[1] // grid.columns
        self.register_buffer("offsets", torch.ones(bins))
        """Where in their cells moves land."""
        self.register_buffer("zone_mean", torch.zeros(zones))
        self.register_buffer("zone_scale", torch.zeros(zones))

    def logits(self, hands: Tensor) -> Tensor:
        """Return `[N, 1 + actions]` logits: of acting at all, then of each action given a move."""
        own = hand_features.own_blocks(hands, len(self.usual_places)) @ self.own_card
        return torch.addmm(self.bias, hands, self.weights) + functional.pad(own, (1, 0))

    def cells(self, zones: Tensor) -> Tensor:
        """Return the usual places, tilted by where the activity is, as `[N, actions, cells]`."""
        masses = self._usual_cells * self._cell_tilts(zones)[:, None]
        return masses / masses.sum(dim=2, keepdim=True)

    def fit_places(self, samples: Samples, mirror: Mirror | None) -> None:
        placed = samples.is_placed
        if not placed.any():
            self.usual_places.fill_(1 / math.prod(self.shape))
            return
        states_a_move = placed.sum() / len(np.unique(samples.moves[placed]))
        zones, board_xy, actions = samples.zones, samples.board_xy[placed], samples.actions[placed]
        weights = np.full(len(actions), 1 / states_a_move)
        if mirror:
            # Even in a symmetric game a player has a favourite side, so reflections count for less.
            zones = np.concatenate([zones, mirror.zones(zones)])
            board_xy = np.concatenate([board_xy, mirror.points(board_xy)])
            actions, weights = np.tile(actions, 2), np.concatenate([weights, weights / 2]) / 1.5
        self._fit_places(_tensor(zones), _tensor(board_xy), torch.tensor(actions), _tensor(weights))

    @torch.no_grad()
    def place_loss(self, samples: Samples) -> float:
        """Return the mean negative log-likelihood of the samples' cells."""
        placed = samples.is_placed
        cells = bins_at(_tensor(samples.board_xy[placed]), (self.grid.rows, self.grid.columns))
        masses = self._usual_cells[samples.actions[placed]] * self._cell_tilts(
            _tensor(samples.zones)
        )
        return float(functional.cross_entropy(masses.log(), cells))

    def fit_actions(self, samples: Samples) -> None:
        hands = _tensor(np.concatenate([samples.hands, samples.idle_hands]))
        is_move = torch.tensor(np.pad(samples.is_move, (0, len(samples.idle_hands))))
        actions = torch.tensor(samples.actions[samples.is_move])
        # Moves and waits count alike, as they about do in the network's batches.
        shares = 0.5 / torch.where(is_move, is_move.sum(), (~is_move).sum())
        # When to act hangs on a few shared features far more than on any one card's.
        acting_penalties = torch.full((len(self.weights),), 2 * HAND_PENALTY)
        acting_penalties[-hand_features.SHARED :] = HAND_PENALTY / 5

        def loss() -> Tensor:
            logits = self.logits(hands)
            misfit = functional.cross_entropy(logits[is_move, 1:], actions)
            misfit += functional.binary_cross_entropy_with_logits(
                logits[:, 0], is_move.float(), shares, reduction="sum"
            )
            penalty = HAND_PENALTY * self.weights[:, 1:].square().sum()
            penalty += acting_penalties @ self.weights[:, 0].square()
            penalty += 0.05 * self.bias.square().sum() + 0.02 * self.own_card.square().sum()
            return misfit + penalty / samples.move_count

        minimise(loss, [self.bias, self.weights, self.own_card])

    def _fit_places(
        self, zones: Tensor, board_xy: Tensor, actions: Tensor, weights: Tensor
    ) -> None:
        anywhere = _density(board_xy, weights, 2 * BANDWIDTH, self.shape) / weights.sum()
        anywhere = 0.9 * anywhere + 0.1 / anywhere.numel()
        for action, places in enumerate(self.usual_places):
            own = actions == action
            places[:] = _density(board_xy[own], weights[own], BANDWIDTH, self.shape)
            places += BORROWED_MOVES * anywhere
            places /= places.sum()

        inside = (board_xy * torch.tensor([self.grid.columns, self.grid.rows])).frac()
        if inside.std(dim=0, correction=0).min() < SNAPPED_SPREAD:
            offsets = _density(inside, weights, 0.12, (len(self.offsets), len(self.offsets.T)))
            self.offsets[:] = offsets + 0.05 * offsets.mean()

        self.zone_mean[:] = zones.mean(dim=0).flatten()
        spread = (zones - zones.mean(dim=0)).square().mean(dim=(0, 1, 2)).sqrt().clamp(min=0.05)
        self.zone_scale[:] = (torch.tensor(KIND_WEIGHTS) / spread).repeat(math.prod(ZONES))
        usual = functional.adaptive_avg_pool2d(self.usual_places, self.tilt_shape)
        log_usual = usual.flatten(1).log()[actions]
        bins = bins_at(board_xy, self.tilt_shape)

        def loss() -> Tensor:
            misfit = functional.cross_entropy(log_usual + self._tilt(zones), bins, reduction="none")
            return (misfit @ weights + TILT_PENALTY * self.tilt.square().sum()) / weights.sum()

        minimise(loss, [self.tilt])

    @cached_property
    def _usual_cells(self) -> Tensor:
        """Each action's usual places, by cell. Not to be read until the places are fitted."""
        return functional.avg_pool2d(self.usual_places, self.offsets.shape).flatten(1)

    def _cell_tilts(self, zones: Tensor) -> Tensor:
        tilts, shape = self._tilt(zones).softmax(dim=1), (self.grid.rows, self.grid.columns)
        if shape == self.tilt_shape:
            return tilts
        tilts = functional.interpolate(
            tilts.view(-1, 1, *self.tilt_shape), shape, mode="nearest-exact"
        )
        return tilts.flatten(1)

    def _tilt(self, zones: Tensor) -> Tensor:
        return ((zones.flatten(1) - self.zone_mean) * self.zone_scale) @ self.tilt


def bins_at(board_xy: Tensor, shape: tuple[int, int]) -> Tensor:
    """Return the flat index of each point in a map of this shape."""
    rows, columns = shape
    row = (board_xy[:, 1] * rows).long().clamp(0, rows - 1)
    return row * columns + (board_xy[:, 0] * columns).long().clamp(0, columns - 1)


def _density(board_xy: Tensor, weights: Tensor, bandwidth: float, shape: tuple[int, int]) -> Tensor:
    """Return a map that sums a Gaussian of each point's weight."""

    def along(axis: int) -> Tensor:
        centres = (torch.arange(shape[1 - axis]) + 0.5) / shape[1 - axis]
        return (-0.5 * ((centres - board_xy[:, axis, None]) / bandwidth).square()).softmax(dim=1)

    return (along(1).T * weights) @ along(0)


def _tensor(array: Floats) -> Tensor:
    return torch.tensor(array, dtype=torch.float32)
