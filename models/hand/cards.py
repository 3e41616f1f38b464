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
    ready: Bools
    brightness: Floats
    """As a share of the look's."""
    raised: Bools
    picked: Bools
    """Whether it looks as slots do when their card is picked up."""
    sure: Bools
    """Whether it is so like its look that chance is no explanation."""
    disturbance: Floats
    """How far it is from its look, in levels of 255; 0 in a game that shows no pickups."""


@dataclass(frozen=True, eq=False)
class CardReader:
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

    def __len__(self) -> int:
        return len(self.actions)

    def read(self, slots: Pixels) -> SlotLooks:
        """Read `[N, slots, 24, 24, 3]`."""
        shape, seen = slots.shape[:2], Looks(slots.reshape(-1, *slots.shape[2:]))
        unmatched = np.where(seen.contrast < self._faint_below, EMPTY, UNKNOWN)
        if not len(self):
            never = np.zeros(shape, bool)
            return SlotLooks(
                unmatched.reshape(shape), never, np.ones(shape), never, never, never, 0.0 * never
            )
        nearest, matched, sure, poses = self._nearest(seen, shape[1])
        posed = nearest * len(POSES) + poses  # so that a card is no dimmer for having risen
        looks = np.where(
            matched, np.where(self.actions[nearest] == EMPTY, EMPTY, nearest), unmatched
        )
        brightness = seen.brightness / self._looks.posed.brightness[posed]
        picked = np.zeros(len(seen), bool)
        disturbance: Floats = np.zeros(len(seen))
        if self.pickups:
            changes = seen.blocks - self._looks.blocks[nearest]
            picked, disturbance = (
                self.pickups.among(changes) & self.may_be_picked(looks),
                size_of(changes),
            )
        # Beside the lowest card, since a loosely drawn box moves them all.
        rise_px = np.where(looks >= 0, RISES_PX[poses], SLOT_PX).reshape(shape)
        lowest = np.where((looks >= 0).reshape(shape).sum(axis=1) > 1, rise_px.min(axis=1), 0)
        raised = (rise_px >= np.maximum(lowest[:, None], 0) + RISE_PX) & (rise_px < SLOT_PX)
        raised &= self.rises
        ready = (looks >= 0) & self._is_lit(seen, posed, brightness, raised.ravel())
        return SlotLooks(
            looks.reshape(shape),
            ready.reshape(shape),
            brightness.reshape(shape),
            raised,
            picked.reshape(shape),
            (sure & (looks >= 0)).reshape(shape),
            disturbance.reshape(shape),
        )

    def changes(self, slots: Pixels) -> Floats:
        """Return `[N, slots, 192]`: how each slot differs from the look that it is nearest to."""
        seen = Looks(slots.reshape(-1, *slots.shape[2:]))
        nearest = self._nearest(seen, slots.shape[1])[0]
        return np.asarray(seen.blocks - self._looks.blocks[nearest]).reshape(*slots.shape[:2], -1)

    def may_be_picked(self, looks: Ints) -> Bools:
        """An empty slot of a cycling hand is just that. A fixed one's may be a flat cover."""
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

    def _is_lit(self, seen: Looks, posed: Ints, brightness: Floats, raised: Bools) -> Bools:
        colour = self._looks.posed.colourfulness[posed]
        lit = (seen.colourfulness >= GREYED * colour) | (colour <= GREY_COLOUR)
        if not self.dims:
            return np.asarray(lit & (brightness >= DIMMED))
        unwiped = (seen.lines >= self._darkest_lines[posed // len(POSES)]).all(axis=(1, 2)) | raised
        return np.asarray(lit & unwiped & (brightness >= SLIGHTLY_DIMMED))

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
        """`[2, looks]`, for a coloured slot and a grey one: well above any other card's look."""
        cards = np.where(self.actions == UNKNOWN, UNKNOWN - np.arange(len(self)), self.actions)
        rivals = []
        for slots in (self._looks, self._looks.greyed()):
            same = np.resize(cards, len(slots))[:, None] == cards
            rivals.append(np.where(same, 0, slots.likeness(self._looks)).max(axis=0))
        return np.asarray(np.clip(0.4 + 0.6 * np.array(rivals), *RECOGNISED))
