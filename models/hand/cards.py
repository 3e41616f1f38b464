"""Reading which action each slot of the hand holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Pixels
from kibitz.models.hand import looks

EMPTY, UNKNOWN = -1, -2
RECOGNISED = (0.72, 0.93)
"""The range of the correlation that a match needs: more, the more alike the cards are."""
DIMMED = 0.82
"""A card this much darker than its look is unplayable, in games that dim rather than grey."""
COLOUR_BONUS = 0.01
"""Settles the tie for a card whose art is grey to begin with."""


@dataclass(frozen=True, eq=False)
class CardReader:
    pictures: Pixels
    """`[looks, 24, 24, 3]`, as they are when playable."""
    actions: Ints
    """For each look, its action's number or `EMPTY`."""

    def read(self, slots: Pixels) -> tuple[Ints, Bools]:
        """For `[N, 24, 24, 3]`: each action, `EMPTY` or `UNKNOWN`, and whether it is playable."""
        found = np.where(looks.contrast(slots) < looks.FLAT_CONTRAST, EMPTY, UNKNOWN)
        if not len(self.actions):
            return found, np.zeros(len(slots), bool)
        scores = looks.similarity(slots, self._templates)
        scores[:, : len(self.actions)] += COLOUR_BONUS
        best = scores.argmax(axis=1)
        greyed, look = np.divmod(best, len(self.actions))
        known = (scores.max(axis=1) >= self._thresholds[best]) & (found != EMPTY)
        found = np.where(known, self.actions[look], found)
        bright = looks.middle(slots).mean(axis=1) >= DIMMED * self._brightness[look]
        return found, (found >= 0) & (greyed == 0) & bright

    @cached_property
    def _templates(self) -> Floats:
        return looks.describe_shifted(np.concatenate([self.pictures, *looks.greyed(self.pictures)]))

    @cached_property
    def _thresholds(self) -> Floats:
        """For each template, halfway from another action's most alike one to a perfect match."""
        templates = self._templates
        actions = np.resize(self.actions, len(templates))
        alike = (templates @ templates[:, templates.shape[1] // 2].T).max(axis=1)
        rival = np.where(actions[:, None] == actions, 0, alike).max(axis=1)
        return np.asarray(np.clip((1 + rival) / 2, *RECOGNISED))

    @cached_property
    def _brightness(self) -> Floats:
        return np.asarray(looks.middle(self.pictures).mean(axis=1))
