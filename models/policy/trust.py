"""How far to believe the network over the player's habits, as held-out play shows.

For a scripted player the network is nearly all; for a person with few labels, it is a correction.
The same fit calibrates the probability of acting.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from kibitz.models.policy.convex import minimise

DEFAULTS = (0.5, 1.0, -1.0, 0.5, 1.0, 1.0)
PULLS = (0.3, 0.3, 0.03, 2.0, 10.0, 0.1)
"""On squared departures from the defaults, against a log-likelihood summed over moves."""


class Opinions(NamedTuple):
    """Of N states. The last axis is the network's part, then the habit's."""

    acting: Tensor
    """`[N, 2]`: what the network adds to the habit's logit, and that logit."""
    actions: Tensor
    """`[N, actions, 2]`, likewise."""
    places: Tensor
    """`[N, ..., 2]` densities."""


class Truth(NamedTuple):
    is_move: Tensor
    actions: Tensor
    ticks: Tensor


class Losses(NamedTuple):
    """Negative log-likelihoods, a sample each; 0 where one does not apply."""

    acting: Tensor
    action: Tensor
    place: Tensor


@dataclass(frozen=True)
class Trust:
    weights: tuple[float, ...] = DEFAULTS
    """Acting: network, habit, bias. Action: network, habit. Place: the logit of a share."""

    @property
    def network_share(self) -> float:
        return 1 / (1 + math.exp(-self.weights[5]))

    def blend(self, opinions: Opinions) -> tuple[Tensor, Tensor]:
        """The logits of acting `[N]` and of each action `[N, actions]`."""
        return _blend(torch.tensor(self.weights), opinions)

    def losses(self, opinions: Opinions, truth: Truth) -> Losses:
        """`opinions.places` is `[N, 2]` here: the densities at the true place, or 1."""
        return _losses(torch.tensor(self.weights), opinions, truth)

    @classmethod
    def fit(cls, opinions: Opinions, truth: Truth, move_count: int) -> "Trust":
        weights = torch.tensor(DEFAULTS, requires_grad=True)

        def loss() -> Tensor:
            penalty = (weights - torch.tensor(DEFAULTS)).square() @ torch.tensor(PULLS)
            return sum(means(_losses(weights, opinions, truth), truth), penalty / move_count)

        minimise(loss, [weights])
        return cls(tuple(weights.tolist()))


def means(losses: Losses, truth: Truth) -> tuple[Tensor, Tensor, Tensor]:
    """Acting over all ticks of play; action and place over moves."""
    acting = losses.acting @ truth.ticks / truth.ticks.sum()
    return acting, losses.action[truth.is_move].mean(), losses.place[truth.is_move].mean()


def _blend(weights: Tensor, opinions: Opinions) -> tuple[Tensor, Tensor]:
    return opinions.acting @ weights[:2] + weights[2], opinions.actions @ weights[3:5]


def _losses(weights: Tensor, opinions: Opinions, truth: Truth) -> Losses:
    acting, actions = _blend(weights, opinions)
    network, habit = opinions.places.unbind(dim=1)
    return Losses(
        functional.binary_cross_entropy_with_logits(
            acting, truth.is_move.float(), reduction="none"
        ),
        functional.cross_entropy(actions, truth.actions, ignore_index=-1, reduction="none"),
        -torch.lerp(habit, network, weights[5].sigmoid()).log(),
    )
