"""Reading which action each slot of the hand holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Pixels
from kibitz.models.hand.looks import GREY_COLOUR, Looks

EMPTY, UNKNOWN = -1, -2
RECOGNISED = (0.55, 0.92)
"""The range of the likeness that a match needs: more, the more alike the known cards are."""
GREYED, DIMMED = 0.5, 0.82
"""A card with less than this share of its look's colour, or of its brightness, is unplayable."""


@dataclass(frozen=True, eq=False)
class CardReader:
    pictures: Pixels
    """`[looks, 24, 24, 3]`, as they are when playable."""
    actions: Ints
    """For each look, its action's number or `EMPTY`."""

    def read(self, pictures: Pixels) -> tuple[Ints, Bools]:
        """For `[N, 24, 24, 3]`: each action, `EMPTY` or `UNKNOWN`, and whether it is playable."""
        slots, known = Looks(pictures), self._looks
        found = np.where(slots.is_flat, EMPTY, UNKNOWN)
        if not len(known):
            return found, np.zeros(len(slots), bool)
        likeness = slots.likeness(known)
        look = likeness.argmax(axis=1)
        needed = self._thresholds[(slots.colourfulness <= GREY_COLOUR).astype(int), look]
        found = np.where(
            (likeness.max(axis=1) >= needed) & ~slots.is_flat, self.actions[look], found
        )
        colour = known.colourfulness[look]
        coloured = (slots.colourfulness >= GREYED * colour) | (colour <= GREY_COLOUR)
        bright = slots.brightness >= DIMMED * known.brightness[look]
        return found, (found >= 0) & coloured & bright

    @cached_property
    def _looks(self) -> Looks:
        return Looks(self.pictures)

    @cached_property
    def _thresholds(self) -> Floats:
        """`[2, looks]`, for a coloured slot and a grey one: well above any other action's look."""
        rivals = []
        for slots in (self._looks, self._looks.greyed()):
            same = np.resize(self.actions, len(slots))[:, None] == self.actions
            rivals.append(np.where(same, 0, slots.likeness(self._looks)).max(axis=0))
        return np.asarray(np.clip(0.4 + 0.6 * np.array(rivals), *RECOGNISED))
