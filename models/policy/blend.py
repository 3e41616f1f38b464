"""How far to believe each part of the policy beside the linear prior, as held-out play shows.

For a scripted player the parts that read the board are nearly all; for a person with few labels,
they are corrections to the prior. The same fit calibrates the probability of acting.
"""

import math
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from kibitz.models.policy.convex import minimise


class Part(IntEnum):
    """A part of the policy that is blended with the linear prior."""

    POINTER = 0
    CELL_SCORER = 1
    LINE_SCORER = 2


ACTING, ACTION, POINTER_SHARE, PLACE = slice(0, 5), slice(5, 9), 9, slice(10, 13)
DEFAULTS = (0.2, 0.3, 0.4, 1.3, -1.5, 0.1, 0.25, 0.45, 1.0, 1.5, 0.2, 0.4, 0.5)
PULLS = (0.5, 0.5, 0.5, 0.2, 0.01, 3.0, 3.0, 3.0, 10.0, 0.1, 2.0, 2.0, 2.0)
"""Penalties on squared departures from the defaults, against a log-likelihood summed over moves."""
WEIGHTS_OF = {part: (ACTING.start + part, ACTION.start + part, PLACE.start + part) for part in Part}
LEFT_OUT = {part: dict.fromkeys(WEIGHTS_OF[part], 0.0) for part in Part} | {
    Part.POINTER: {ACTING.start: 0.0, ACTION.start: 0.0, POINTER_SHARE: -30.0}
}
SCORER_MOVES = 100
"""With this many labels, the scorers start from half their default weights."""
FROM_PRIOR = torch.tensor([[1.0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [-1, -1, -1, 1]])
"""A part's weight is on how far its logits are from the prior's."""
FLOOR = 1e-6


class HeadOutputs(NamedTuple):
    """The unblended outputs for N states. The last axis has each `Part`, and then the prior."""

    acting: Tensor
    """`[N, 4]` logits."""
    actions: Tensor
    """`[N, actions, 4]` logits."""
    cells: Tensor
    """`[N, ..., cells, 4]`: probabilities, given an action."""


class Targets(NamedTuple):
    """Each sample's true action and cell, and how many ticks of play it stands for."""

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
    """The weights with which the parts' outputs and the prior's are blended."""

    values: tuple[float, ...] = DEFAULTS
    """Acting: the parts, the prior and a bias. Action: the parts and the prior. Place: the logit of
    the pointer's share in a mixture with the prior, and the powers of that and of the scorers."""

    @property
    def pointer_share(self) -> float:
        return 1 / (1 + math.exp(-self.values[POINTER_SHARE]))

    @cached_property
    def parts(self) -> frozenset[Part]:
        """The parts that count at all."""
        return frozenset(
            part for part, own in LEFT_OUT.items() if any(self.values[n] != own[n] for n in own)
        )

    @cached_property
    def _tensor(self) -> Tensor:
        return torch.tensor(self.values, dtype=torch.float32)

    def blend(self, outputs: HeadOutputs) -> tuple[Tensor, Tensor, Tensor]:
        """Return the logits of acting, of each action, and of each cell."""
        return _blend(self._tensor, outputs)

    def losses(self, outputs: HeadOutputs, targets: Targets) -> Losses:
        """Return each sample's losses under this blend.

        `outputs.cells` is `[N, cells, 4]` here, given the true action.
        """
        return _losses(self._tensor, outputs, targets)

    def mean_loss(self, outputs: HeadOutputs, targets: Targets) -> float:
        return float(self.losses(outputs, targets).mean(targets))

    @classmethod
    def usual(cls, trained_moves: int) -> "BlendWeights":
        """Return the weights before any evidence. The scorers need labels to be believed."""
        doubt = SCORER_MOVES / (SCORER_MOVES + trained_moves)
        by_cells = cls()._passed(Part.CELL_SCORER, Part.POINTER, doubt)
        return by_cells._passed(Part.LINE_SCORER, Part.POINTER, doubt)

    def without(self, part: Part) -> "BlendWeights":
        """Return the weights with one part left out.

        The line scorer's weights pass to the cell scorer, which does the same job.
        """
        kept = self._passed(part, Part.CELL_SCORER, 1) if part is Part.LINE_SCORER else self
        return BlendWeights(tuple(LEFT_OUT[part].get(n, v) for n, v in enumerate(kept.values)))

    def _passed(self, giver: Part, taker: Part, share: float) -> "BlendWeights":
        values = list(self.values)
        for given, taken in zip(WEIGHTS_OF[giver], WEIGHTS_OF[taker], strict=True):
            values[taken] += share * values[given]
            values[given] *= 1 - share
        return BlendWeights(tuple(values))

    def with_acting_of(self, other: "BlendWeights") -> "BlendWeights":
        return BlendWeights(other.values[ACTING] + self.values[ACTING.stop :])

    def fitted(self, outputs: HeadOutputs, targets: Targets, move_count: int) -> "BlendWeights":
        """Return the weights that suit these targets, as far from these as the evidence bears."""
        fixed = {number for part in set(Part) - self.parts for number in LEFT_OUT[part]}
        start, is_free = self._tensor, torch.tensor([n not in fixed for n in range(len(DEFAULTS))])
        changes = torch.zeros(len(DEFAULTS), requires_grad=True)

        def loss() -> Tensor:
            misfit = _losses(start + changes * is_free, outputs, targets).mean(targets)
            return misfit + changes.square() @ torch.tensor(PULLS) / move_count

        minimise(loss, [changes], steps=25)
        return BlendWeights(tuple((start + changes * is_free).tolist()))


def _blend(values: Tensor, outputs: HeadOutputs) -> tuple[Tensor, Tensor, Tensor]:
    acting, cells = values[ACTING], outputs.cells + FLOOR
    mixture = torch.lerp(cells[..., -1:], cells[..., :1], values[POINTER_SHARE].sigmoid())
    return (
        outputs.acting @ (FROM_PRIOR @ acting[:-1]) + acting[-1],
        outputs.actions @ (FROM_PRIOR @ values[ACTION]),
        torch.cat([mixture, cells[..., 1:-1]], dim=-1).log() @ values[PLACE],
    )


def _losses(values: Tensor, outputs: HeadOutputs, targets: Targets) -> Losses:
    acting, actions, cells = _blend(values, outputs)
    is_move = (targets.actions >= 0).float()
    return Losses(
        functional.binary_cross_entropy_with_logits(acting, is_move, reduction="none"),
        functional.cross_entropy(actions, targets.actions, ignore_index=-1, reduction="none"),
        functional.cross_entropy(cells, targets.cells, ignore_index=-1, reduction="none"),
    )
