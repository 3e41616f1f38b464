"""How a slot looks as its card is picked up: a glow, a frame, or the card's figure over it.

Things also fly over a hand, and cards cool down. What tells a pickup from those is that the card
is played next, so both kinds are kept as examples, and a slot is judged by its nearest neighbours.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Bools, Floats

DISTURBED = 10.0
"""The root mean square change, in levels of 255, of a slot that is not at rest."""
NEIGHBOURS = 5
UNEXPLAINED = 0.6
"""The share of a change, squared, that its nearest example may leave over."""
MAX_EXAMPLES = 600


def size_of(changes: Floats) -> Floats:
    return np.asarray(np.sqrt(np.vecdot(changes, changes) / changes.shape[-1]))


def is_disturbed(changes: Floats) -> Bools:
    return size_of(changes) > DISTURBED


@dataclass(frozen=True, eq=False)
class PickupLooks:
    """Examples of disturbed slots, each marked as a pickup or as something else."""

    changes: Floats
    """`[examples, 192]`: slots less their resting looks."""
    is_pickup: Bools

    @classmethod
    def of(cls, pickups: Floats, others: Floats) -> "PickupLooks":
        kinds = [each[:: len(each) // MAX_EXAMPLES + 1] for each in (pickups, others)]
        changes = np.concatenate(kinds).astype(np.float32)
        return cls(changes, np.arange(len(changes)) < len(kinds[0]))

    def among(self, changes: Floats) -> Bools:
        """Return which of `[N, 192]` changes are pickups."""
        found = is_disturbed(changes)
        if found.any():
            odd = changes[found]
            sizes = np.vecdot(odd, odd)
            distances = sizes[:, None] + self._sizes - 2 * odd @ self.changes.T
            nearest = np.argpartition(distances, NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]
            near = np.take_along_axis(distances, nearest, axis=1).clip(1)
            votes = np.where(self.is_pickup[nearest], 1, -1) / near**2
            found[found] = (votes.sum(axis=1) > 0) & (near.min(axis=1) < UNEXPLAINED * sizes)
        return found

    @cached_property
    def _sizes(self) -> Floats:
        return np.asarray(np.vecdot(self.changes, self.changes))
