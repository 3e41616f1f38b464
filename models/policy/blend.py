"""How far to believe the pointer, the cell scorer and the linear prior, as held-out play shows.

For a scripted player one of the first two is nearly all; for a person with few labels, they are
corrections to the prior. The same fit calibrates the probability of acting.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from kibitz.models.policy.convex import minimise

ACTING, ACTION, POINTER_SHARE, PLACE = slice(0, 4), slice(4, 7), 7, slice(8, 10)
DEFAULTS = (0.2, 0.5, 1.3, -1.5, 0.1, 0.6, 1.0, 1.5, 0.3, 0.7)
SCORER_MOVES = 100
"""With this many labels, the cell scorer starts from half its default weight."""
PULLS = (0.5, 0.5, 0.2, 0.01, 3.0, 3.0, 10.0, 0.1, 2.0, 2.0)
"""On squared departures from the defaults, against a log-likelihood summed over moves."""
WITHOUT_POINTER, WITHOUT_SCORER = {0: 0.0, 4: 0.0, POINTER_SHARE: -30.0}, {1: 0.0, 5: 0.0, 9: 0.0}
"""The weights that leave one part of the network out."""
FROM_PRIOR = torch.tensor([[1.0, 0, 0], [0, 1, 0], [-1, -1, 1]])
"""The first two weights of three are on how far those parts' logits are from the prior's."""
FLOOR = 1e-6


class HeadOutputs(NamedTuple):
    """Of N states. The last axis is the pointer's part, the cell scorer's, and the prior's."""

    acting: Tensor
    """`[N, 3]` logits."""
    actions: Tensor
    """`[N, actions, 3]` logits."""
    cells: Tensor
    """`[N, ..., cells, 3]`: probabilities, given an action."""


class Targets(NamedTuple):
    actions: Tensor
    """-1 for a NOOP."""
    cells: Tensor
    """-1 for a NOOP, or a move with no place."""
    ticks: Tensor


class Losses(NamedTuple):
    """Negative log-likelihoods, a sample each; 0 where one does not apply."""

    acting: Tensor
    action: Tensor
    place: Tensor

    def mean(self, targets: Targets) -> Tensor:
        """Return the loss of acting over all ticks of play, plus the others over moves."""
        acting = self.acting @ targets.ticks / targets.ticks.sum()
        return acting + (self.action + self.place)[targets.actions >= 0].mean()


@dataclass(frozen=True)
class BlendWeights:
    values: tuple[float, ...] = DEFAULTS
    """Acting: the three parts and a bias. Action: the three parts. Place: the logit of the
    pointer's share in a mixture with the prior, and the powers of that and of the scorer."""

    @property
    def pointer_share(self) -> float:
        return 1 / (1 + math.exp(-self.values[POINTER_SHARE]))

    @cached_property
    def uses(self) -> tuple[bool, bool]:
        """Whether the pointer counts at all, and whether the cell scorer does."""
        pointer, scorer = (
            any(self.values[n] != value for n, value in without.items())
            for without in (WITHOUT_POINTER, WITHOUT_SCORER)
        )
        return pointer, scorer

    @cached_property
    def _tensor(self) -> Tensor:
        return torch.tensor(self.values, dtype=torch.float32)

    def blend(self, outputs: HeadOutputs) -> tuple[Tensor, Tensor, Tensor]:
        """Return the logits of acting, of each action, and of each cell."""
        return _blend(self._tensor, outputs)

    def losses(self, outputs: HeadOutputs, targets: Targets) -> Losses:
        """`outputs.cells` is `[N, cells, 3]` here, given the true action."""
        return _losses(self._tensor, outputs, targets)

    @classmethod
    def usual(cls, trained_moves: int) -> "BlendWeights":
        """Return the weights before any evidence. The cell scorer needs labels to be believed."""
        doubt = SCORER_MOVES / (SCORER_MOVES + trained_moves)
        values = list(DEFAULTS)
        for number in WITHOUT_SCORER:
            values[number - 1] += doubt * values[number]  # the pointer's stands just before
            values[number] *= 1 - doubt
        return cls(tuple(values))

    def with_acting_of(self, other: "BlendWeights") -> "BlendWeights":
        return BlendWeights(other.values[ACTING] + self.values[ACTING.stop :])

    def fitted(
        self,
        outputs: HeadOutputs,
        targets: Targets,
        move_count: int,
        fixed: Mapping[int, float] | None = None,
    ) -> "BlendWeights":
        """Return the weights that suit these targets, as far from these as the evidence bears."""
        start = torch.tensor([(fixed or {}).get(n, value) for n, value in enumerate(self.values)])
        is_free = torch.tensor([n not in (fixed or {}) for n in range(len(DEFAULTS))])
        changes = torch.zeros(len(DEFAULTS), requires_grad=True)

        def loss() -> Tensor:
            misfit = _losses(start + changes * is_free, outputs, targets).mean(targets)
            return misfit + changes.square() @ torch.tensor(PULLS) / move_count

        minimise(loss, [changes], steps=25)
        return BlendWeights(tuple((start + changes * is_free).tolist()))


def _blend(values: Tensor, outputs: HeadOutputs) -> tuple[Tensor, Tensor, Tensor]:
    pointer, scorer, prior = (outputs.cells + FLOOR).unbind(dim=-1)
    mixture = torch.lerp(prior, pointer, values[POINTER_SHARE].sigmoid())
    acting, powers = values[ACTING], values[PLACE]
    return (
        outputs.acting @ (FROM_PRIOR @ acting[:3]) + acting[3],
        outputs.actions @ (FROM_PRIOR @ values[ACTION]),
        powers[0] * mixture.log() + powers[1] * scorer.log(),
    )


def _losses(values: Tensor, outputs: HeadOutputs, targets: Targets) -> Losses:
    acting, actions, cells = _blend(values, outputs)
    is_move = (targets.actions >= 0).float()
    return Losses(
        functional.binary_cross_entropy_with_logits(acting, is_move, reduction="none"),
        functional.cross_entropy(actions, targets.actions, ignore_index=-1, reduction="none"),
        functional.cross_entropy(cells, targets.cells, ignore_index=-1, reduction="none"),
    )
