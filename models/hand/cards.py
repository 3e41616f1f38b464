"""Reading one frame's slots: which card each shows, and whether it is ready or picked up."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Pixels
from kibitz.core.media.state import SLOT_PX
from kibitz.models.hand.looks import GREY_COLOUR, POSES, RISES_PX, SAME_LOOK, Looks, faint_below
from kibitz.models.hand.pickups import PickupLooks, size_of

EMPTY, UNKNOWN = -1, -2
"""In place of the number of a look or of an action."""
RECOGNISED = (0.55, 0.92)
"""The range of the likeness that a match needs: more, the more alike the known cards are."""
HOME_BONUS = 0.25
"""Added to the likeness of a fixed hand's card in its own slot, where a cooldown may hide it."""
GREYED, DIMMED = 0.5, 0.82
"""A card with less than this share of its look's colour, or of its brightness, is not ready."""
SLIGHTLY_DIMMED, WIPED = 0.93, 0.8
"""Likewise in a game that dims its cards: for the whole card, and for its darkest line."""
RISE_PX = 1.5


class SlotLooks(NamedTuple):
    """What each slot shows by itself, with no memory of earlier frames. All are `[N, slots]`."""

    looks: Ints
    """A look's number, `EMPTY` or `UNKNOWN`."""
    lit: Bools
    """Whether it has the colour and the brightness of a ready card."""
    wiped: Bools
    """Whether some line of it is dark, as at the end of a cooldown."""
    brightness: Floats
    """Its brightness as a share of the look's."""
    raised: Bools
    picked: Bools
    """Whether it looks as slots do when their card is picked up."""
    sure: Bools
    """Whether it is so like its look that chance is no explanation."""
    disturbance: Floats
    """How far it is from its look, in levels of 255; 0 in a game that shows no pickups."""


@dataclass(frozen=True, eq=False)
class CardReader:
    """The known looks of a game's cards, against which slots are read."""

    pictures: Pixels = field(default_factory=lambda: np.zeros((0, SLOT_PX, SLOT_PX, 3), np.uint8))
    """`[looks, 24, 24, 3]`, as they are when ready and at rest."""
    actions: Ints = field(default_factory=lambda: np.zeros(0, int))
    """For each look: its action's number, `EMPTY`, or `UNKNOWN` for a card with no name."""
    homes: Ints | None = None
    """In a fixed hand, the slot of each look."""
    dims: bool = False
    """Whether the game darkens a card that is not ready, if only a little or in part."""
    rises: bool = False
    """Whether a selected card rises."""
    pickups: PickupLooks | None = None
    min_likeness: float = RECOGNISED[0]

    def __len__(self) -> int:
        return len(self.actions)

    def read(self, slots: Pixels) -> SlotLooks:
        """Return what each of the `[N, slots, 24, 24, 3]` slots shows."""
        shape, seen = slots.shape[:2], Looks(slots.reshape(-1, *slots.shape[2:]))
        unmatched = np.where(seen.contrast < self._faint_below, EMPTY, UNKNOWN)
        never = np.zeros(len(seen), bool)
        found = SlotLooks(unmatched, never, never, 1.0 + never, never, never, never, 0.0 * never)
        if len(self):
            found = self._compared(seen, found, shape[1])
        return SlotLooks._make(part.reshape(shape) for part in found)

    def changes(self, slots: Pixels) -> Floats:
        """Return how each slot differs from the look nearest to it, as `[N, slots, 192]`."""
        seen = Looks(slots.reshape(-1, *slots.shape[2:]))
        nearest = self._nearest(seen, slots.shape[1])[0]
        return np.asarray(seen.blocks - self._looks.blocks[nearest]).reshape(*slots.shape[:2], -1)

    def may_be_picked(self, looks: Ints) -> Bools:
        """Return which slots may show a pickup: those that are not empty, or all in a fixed hand.

        An empty slot of a cycling hand is just that. A fixed one's may be a flat cover.
        """
        return np.asarray((looks != EMPTY) | (self.homes is not None))

    def has_card(self, action_count: int) -> Bools:
        """Return which actions have a look."""
        return np.isin(np.arange(action_count), self.actions)

    def action_of(self, picture: Pixels) -> int:
        return int(self.actions_of(self.read(picture[None, None]).looks)[0, 0])

    def actions_of(self, looks: Ints) -> Ints:
        """Return each look's action. `EMPTY` and `UNKNOWN` stay as they are."""
        return np.append(self.actions, [UNKNOWN, EMPTY])[looks]

    def _nearest(self, seen: Looks, slot_count: int) -> tuple[Ints, Bools, Bools, Ints]:
        """Return each picture's likeliest look, if it is like enough, if surely, and its pose."""
        likeness, poses = seen.match(self._looks)
        rows = np.arange(len(seen))
        favoured = likeness
        if self.homes is not None:
            favoured = likeness + HOME_BONUS * (rows[:, None] % slot_count == self.homes)
            if (wiped := favoured.max(axis=1) < RECOGNISED[1]).any():
                doubtful = Looks(seen.pictures[wiped])
                unwiped = [
                    doubtful.levelled(n).likeness(each) for n, each in enumerate(self._levelled)
                ]
                favoured[wiped] += (np.maximum(*unwiped) - likeness[wiped]).clip(0)
        nearest = favoured.argmax(axis=1)
        needed = self._thresholds[(seen.colourfulness <= GREY_COLOUR).astype(int), nearest]
        matched = (favoured[rows, nearest] >= needed) & (seen.contrast >= self._faint_below / 2)
        return nearest, matched, likeness[rows, nearest] >= SAME_LOOK, poses[rows, nearest]

    def _compared(self, seen: Looks, blank: SlotLooks, slot_count: int) -> SlotLooks:
        """Fill in a reading whose arrays are flat, from the nearest looks."""
        nearest, matched, sure, poses = self._nearest(seen, slot_count)
        known = np.where(self.actions[nearest] == EMPTY, EMPTY, nearest)
        looks = np.where(matched, known, blank.looks)
        is_card = looks >= 0
        posed = nearest * len(POSES) + poses  # so that a card is no dimmer for having risen
        brightness = seen.brightness / self._looks.posed.brightness[posed]
        colour = self._looks.posed.colourfulness[posed]
        lit = is_card & ((seen.colourfulness >= GREYED * colour) | (colour <= GREY_COLOUR))
        lit &= brightness >= (SLIGHTLY_DIMMED if self.dims else DIMMED)
        found = blank._replace(looks=looks, lit=lit, brightness=brightness, sure=sure & is_card)
        if self.rises:
            found = found._replace(raised=_raised(RISES_PX[poses], is_card, slot_count))
        if self.dims:
            wiped = (seen.lines < self._darkest_lines[nearest]).any(axis=(1, 2))
            found = found._replace(wiped=wiped & ~found.raised)
        if self.pickups:
            changes = seen.blocks - self._looks.blocks[nearest]
            picked = self.pickups.among(changes) & self.may_be_picked(looks)
            found = found._replace(picked=picked, disturbance=size_of(changes))
        return found

    @cached_property
    def _looks(self) -> Looks:
        return Looks(self.pictures)

    @cached_property
    def _levelled(self) -> tuple[Looks, Looks]:
        return self._looks.levelled(0), self._looks.levelled(1)

    @cached_property
    def _faint_below(self) -> float:
        return faint_below(self._looks.contrast[self.actions != EMPTY])

    @cached_property
    def _darkest_lines(self) -> Floats:
        """How dark each line of a ready card may be, allowing for a shift of half a pixel."""
        lines = np.pad(self._looks.lines, ((0, 0), (0, 0), (1, 1)), mode="edge")
        halfway = (lines[..., 1:-1] + np.minimum(lines[..., :-2], lines[..., 2:])) / 2
        return np.asarray(WIPED * np.minimum(lines[..., 1:-1], halfway) - 5)

    @cached_property
    def _thresholds(self) -> Floats:
        """The likeness that a match to each look needs: well above any other card's look.

        The shape is `[2, looks]`, for a coloured slot and a grey one.
        """
        cards = np.where(self.actions == UNKNOWN, UNKNOWN - np.arange(len(self)), self.actions)
        rivals = []
        for slots in (self._looks, self._looks.greyed()):
            same = np.resize(cards, len(slots))[:, None] == cards
            rivals.append(np.where(same, 0, slots.likeness(self._looks)).max(axis=0))
        return np.asarray(np.clip(0.4 + 0.6 * np.array(rivals), self.min_likeness, RECOGNISED[1]))


def _raised(rises_px: Floats, is_card: Bools, slot_count: int) -> Bools:
    """Return which cards sit above the lowest, since a loosely drawn box moves them all."""
    rises_px, is_card = rises_px.reshape(-1, slot_count), is_card.reshape(-1, slot_count)
    lowest = np.where(is_card, rises_px, np.inf).min(axis=1, keepdims=True)
    lowest = np.where(is_card.sum(axis=1, keepdims=True) > 1, lowest.clip(0), 0)
    return np.ravel(is_card & (rises_px >= lowest + RISE_PX))
