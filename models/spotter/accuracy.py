"""How far to trust proposals: how they compare with labels that they were not learnt from."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools
from kibitz.core.project.events import Event

SAME_TIME_S = 0.3
MIN_CHECKED = 5
MIN_MOVES = 10
"""A side needs this many moves with places before the board is watched for its moves."""


class ProposalAccuracy(NamedTuple):
    """The counts behind the recall and precision of proposals, against held-out labels."""

    labelled: int = 0
    found: int = 0
    offered: int = 0
    """The number of proposals where every move was labelled."""
    right: int = 0

    def plus(self, other: "ProposalAccuracy") -> "ProposalAccuracy":
        return ProposalAccuracy(*(a + b for a, b in zip(self, other, strict=True)))

    def sentence(self, finder: str) -> str:
        if self.labelled < MIN_CHECKED:
            return f"You have labelled too few moves yourself to test {finder}."
        recall = f"On {self.labelled} labels that it had not learnt from, {finder} found"
        recall += f" {self.found / self.labelled:.0%} of the moves"
        if self.offered < MIN_CHECKED:
            return f"{recall}."
        return f"{recall}, and {self.right / self.offered:.0%} of what it found were moves."


def pairs_with(
    labels: Sequence[Event],
    times_s: Sequence[float],
    fits: Callable[[Event, int], bool] = lambda *_: True,
    within_s: float = SAME_TIME_S,
) -> dict[int, Event]:
    """Return the label, if any, that each of these times is of. Each label is used once."""
    gaps_s = np.abs(np.subtract.outer(times_s, [each.t for each in labels]))
    near = sorted(np.argwhere(gaps_s <= within_s + 1e-6).tolist(), key=lambda n: gaps_s[*n])
    paired: dict[int, int] = {}
    for number, label in near:
        if number not in paired and label not in paired.values() and fits(labels[label], number):
            paired[number] = label
    return {number: labels[label] for number, label in paired.items()}


def accuracy_of(labelled: int, is_right: Bools, is_covered: Bools) -> ProposalAccuracy:
    """Return the accuracy, from which proposals have a label and which would have one if right."""
    is_judged = is_covered | is_right
    return ProposalAccuracy(
        labelled, int(is_right.sum()), int(is_judged.sum()), int(is_right.sum())
    )
