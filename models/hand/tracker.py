"""Following the hand through time. Training, review, proposals and live all use this tracker.

A frame alone cannot tell a held card from a played one, or say what lies under something that
flies over a slot. The tracker can, from the frames before; it never looks ahead.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Pixels
from kibitz.models.hand.cards import EMPTY, UNKNOWN, CardReader, SlotLooks
from kibitz.models.hand.gauge import REFILL_MEMORY_S, REFILL_STEP_S, RefillMeter
from kibitz.models.hand.reader import HandReader

MAX_HOLD_S = 8.0
MEMORY_S = 8.0
"""No older card or play is remembered."""
WARM_UP_S = max(MEMORY_S, REFILL_MEMORY_S + REFILL_STEP_S)
"""A replay of this much of a video finds the hand and gauge that a replay of all of it does."""
RECENT_PLAYS = 4
CYCLING_COVERED_S, FIXED_COVERED_S = 0.5, 3.0
"""How long a card that cannot be seen is believed to be still there."""
BLIND_S = 1.0
"""After a longer gap between frames, the tracker starts afresh."""
SUDDEN = 1.6
"""A pickup disturbs a slot this many times as much as it was disturbed a frame before."""
COOLING = 0.75
"""A fixed hand's card that falls at once to this share of its brightness was played."""


class Touch(IntEnum):
    """What the player is doing with a slot's card."""

    NONE = 0
    SELECTED = 1
    HELD = 2


@dataclass(frozen=True, eq=False)
class Hands:
    """The hand and gauge at N moments, or at one with that axis left out.

    With no hand there are no slots; with no gauge the levels are NaN.
    """

    looks: Ints
    """`[N, slots]`: a look's number, `EMPTY` or `UNKNOWN`. A held card keeps its slot."""
    actions: Ints
    """Likewise, as actions."""
    ready: Bools
    brightness: Floats
    """As a share of the ready card's. It climbs during a cooldown."""
    touches: Ints
    ages_s: Floats
    """The time since each card came, or since its cooldown ended."""
    played: Ints
    """`[N, 4]`: the actions of the latest plays, newest first; `EMPTY` where there are fewer."""
    played_ago_s: Floats
    levels: Floats
    """`[N]`: how full the gauge is, from 0 to 1."""
    refills_per_s: Floats
    """`[N]`: as `RefillMeter` gives them."""
    in_view: Bools
    """`[N]`: whether most slots surely show known cards."""

    def __getitem__(self, moments: Any) -> "Hands":
        return Hands(*(part[moments] for part in vars(self).values()))

    @classmethod
    def joined(cls, parts: Sequence["Hands"]) -> "Hands":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def is_touched(self) -> Bools:
        return np.asarray(self.touches.any(axis=-1))


class _Seen(NamedTuple):
    """One slot of `SlotLooks`."""

    look: int
    lit: bool
    wiped: bool
    brightness: float
    raised: bool
    picked: bool
    sure: bool
    disturbance: float

    @property
    def ready(self) -> bool:
        return self.lit and not self.wiped


@dataclass(slots=True)
class _Slot:
    look: int = UNKNOWN
    ready: bool = False
    brightness: float = 1.0
    touch: int = Touch.NONE
    came_s: float = -math.inf
    seen_s: float = -math.inf
    picked_s: float = -math.inf
    disturbance: float = math.inf
    """Its disturbance when it was last not picked up."""
    has_left: bool = False
    is_cooling: bool = False


class HandTracker:
    """A tracker of each slot's card, the latest plays and the gauge, from frame to frame."""

    def __init__(self, reader: HandReader, *, knows_all_cards: bool = True) -> None:
        """Start a tracker that has seen no frames.

        Without `knows_all_cards`, a strange picture is a new card and not a cover.
        """
        self.reader = reader
        self._is_fixed = reader.cards.homes is not None
        self._covered_s = knows_all_cards * (
            FIXED_COVERED_S if self._is_fixed else CYCLING_COVERED_S
        )
        self._slots: list[_Slot] = []
        self._plays: deque[tuple[int, float]] = deque(maxlen=RECENT_PLAYS)
        self._began_s = self._last_s = self._spent_s = -math.inf
        self._gauge: Pixels | None = None
        self._refill = RefillMeter()
        self._last_read: tuple[CardReader, Pixels, SlotLooks] | None = None

    def follow(self, times_s: Floats, slots: Pixels | None, gauges: Pixels | None) -> Hands:
        """Return the hand and gauge at the next frames, which come in order.

        `slots` is `[N, slots, 24, 24, 3]`, and `gauges` is `[N, 2, 32, 3]`.
        """
        cards, gauge, count = self.reader.cards, self.reader.gauge, len(times_s)
        (levels, refills_per_s), spent = np.full((2, count), np.nan), np.zeros(count, bool)
        if gauge and gauges is not None:
            earlier = np.concatenate([gauges[:1] if self._gauge is None else self._gauge, gauges])
            levels, spent = gauge.read(gauges), gauge.spent(earlier[:-1], gauges)
            refills_per_s[:] = list(map(self._refill.follow, times_s.tolist(), levels.tolist()))
            self._gauge = gauges[-1:]
        rows, plays = np.zeros((count, 0, 5)), np.full((count, RECENT_PLAYS, 2), (EMPTY, MEMORY_S))
        in_view = np.zeros(count, bool)
        if slots is not None:
            seen = self._read(slots)
            in_view = seen.sure.sum(axis=1) >= max(slots.shape[1] / 2, 2)
            by_frame = zip(*(part.tolist() for part in seen), strict=True)
            states = []
            for n, (t, frame) in enumerate(zip(times_s.tolist(), by_frame, strict=True)):
                states.append(self._step(t, bool(spent[n]), frame))
                if recent := [(look, t - at) for look, at in self._plays if t - at < MEMORY_S]:
                    plays[n, : len(recent)] = recent
            rows = np.array(states)
        looks, ready, brightness, touches, ages_s = rows.transpose(2, 0, 1)
        return Hands(
            looks.astype(int),
            cards.actions_of(looks.astype(int)),
            ready.astype(bool),
            brightness,
            touches.astype(int),
            ages_s.clip(max=MEMORY_S),
            cards.actions_of(plays[..., 0].astype(int)),
            plays[..., 1],
            levels,
            refills_per_s,
            in_view,
        )

    def _read(self, slots: Pixels) -> SlotLooks:
        """Return what the slots show, reusing the last reading if they have not changed.

        On a screen the hand is often just as it was a frame ago.
        """
        cards, last = self.reader.cards, self._last_read
        if not (last and last[0] is cards and np.array_equal(last[1], slots)):
            last = self._last_read = cards, slots.copy(), cards.read(slots)
        return last[2]

    def _step(self, t: float, spent: bool, frame: tuple[Any, ...]) -> list[tuple[float, ...]]:
        if not 0 <= t - self._last_s <= BLIND_S or len(frame[0]) != len(self._slots):
            self._slots, self._began_s = [_Slot() for _ in frame[0]], t
            self._plays.clear()
        self._last_s, self._spent_s = t, t if spent else self._spent_s
        for slot, seen in zip(self._slots, zip(*frame, strict=True), strict=True):
            self._update(slot, t, _Seen(*seen))
        return [(s.look, s.ready, s.brightness, s.touch, t - s.came_s) for s in self._slots]

    def _update(self, slot: _Slot, t: float, seen: _Seen) -> None:
        # A pickup comes at once. What drifts over a slot grows on it.
        picked = seen.picked and seen.disturbance >= SUDDEN * slot.disturbance
        if not picked:
            slot.disturbance = seen.disturbance
        is_carried = t - slot.picked_s <= self.reader.carry_s
        may_be_picked = slot.ready or not self._is_fixed
        if picked and slot.look >= 0 and not slot.has_left and may_be_picked:
            # What is drawn over the card says nothing of which it is, or whether it is ready.
            slot.seen_s = slot.picked_s = t
            slot.touch = Touch.HELD if self.reader.carry_s else Touch.SELECTED
        elif seen.look >= 0 and seen.look == slot.look:
            self._see_again(slot, t, seen, is_carried)
        elif seen.look < 0 <= slot.look and self._is_still_there(slot, t, seen.look):
            if seen.look == EMPTY:
                slot.touch, slot.has_left = Touch.HELD, True
            elif slot.touch == Touch.HELD and not is_carried:
                slot.touch, slot.ready = Touch.NONE, False
        else:
            if slot.look >= 0 and (slot.has_left or seen.look == EMPTY or not self._is_fixed):
                self._plays.appendleft((slot.look, t))
            slot.look, slot.ready, slot.brightness = seen.look, seen.ready, seen.brightness
            slot.touch = Touch.SELECTED if seen.raised else Touch.NONE
            slot.came_s = t if t > self._began_s and not self._is_fixed else -math.inf
            slot.seen_s, slot.picked_s, slot.has_left = t, -math.inf, False

    def _see_again(self, slot: _Slot, t: float, seen: _Seen, is_carried: bool) -> None:
        if self._is_fixed and not slot.is_cooling and seen.brightness < COOLING * slot.brightness:
            self._plays.appendleft((slot.look, t))
            slot.picked_s, slot.is_cooling, is_carried = -math.inf, True, False
        elif slot.is_cooling and seen.ready:
            slot.came_s, slot.is_cooling = t, False
        if not is_carried:
            # A wipe only ever ends a cooldown. Over a ready card, a dark line is something passing.
            slot.ready, slot.brightness = seen.ready or (seen.lit and slot.ready), seen.brightness
        slot.seen_s, slot.has_left = t, False
        slot.touch = Touch.HELD if is_carried else Touch.SELECTED if seen.raised else Touch.NONE

    def _is_still_there(self, slot: _Slot, t: float, look: int) -> bool:
        """Return whether a card that cannot be seen is only held or covered, and not played."""
        if self._spent_s > slot.seen_s and not self._is_fixed:
            return False
        if look == EMPTY:
            return self.reader.drags and t - slot.seen_s <= MAX_HOLD_S
        return not slot.has_left and t - slot.seen_s <= self._covered_s
