"""Labelling by playing: the mouse says that a card may be played, the hand says if it was."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Pixels
from kibitz.core.project.coverage import Span
from kibitz.core.project.geometry import Point
from kibitz.models.hand.cards import EMPTY
from kibitz.models.hand.new_looks import LookCollector
from kibitz.models.hand.tracker import Hands, Touch

CONFIRM_S = 1.2
"""After a release, a played card has gone and a refused one has come back."""
SHOWS_BY_S = 0.7
GAUGE_DROP = 6.0
UNEXPLAINED_S = (3.0, 1.0)
"""Not covered, before and after a card that left with no click."""
HISTORY_S = 3.0


class HandFrame(NamedTuple):
    t: float
    slots: Pixels
    gauge: Pixels | None
    hand: Pixels


class Card(NamedTuple):
    look: Pixels
    hand: Pixels
    """The hand at full size while it sat there, for a picture fit to show the user."""


class Play(NamedTuple):
    t: float
    point_px: Point
    slot: int
    card: Card


class _Status(NamedTuple):
    """A slot as the tracker has it."""

    look: int
    ready: bool
    is_held: bool


@dataclass
class _Slot:
    look: int = EMPTY
    """The last card that was here and has not been played. It may be held."""
    card: Card | None = None
    was_ready: bool = False
    was_held: bool = False
    seen_s: float = 0.0
    release: Play | None = None
    """Waiting for the hand to confirm it."""
    is_spent: bool = False
    """Whether the card was played, though the slot still passes for it: grey, or cooling down."""

    def has_gone(self, now: _Status) -> bool:
        """A refused card comes back as it was."""
        return now.look != self.look or now.is_held or (self.was_ready and not now.ready)

    def is_decided(self, now: _Status, released_s: float) -> bool:
        """Return whether the wait is over: the card is back, has gone dark, or time is up."""
        is_here = now.look == self.look and not now.is_held
        return released_s >= CONFIRM_S or (is_here and (self.was_held or self.has_gone(now)))


@dataclass
class PlayTracker:
    plays: list[Play] = field(default_factory=list)
    """Confirmed, for the caller to take."""
    unexplained: list[Span] = field(default_factory=list)
    _collector: LookCollector = field(default_factory=LookCollector)
    _slots: dict[int, _Slot] = field(default_factory=dict)
    _history: deque[tuple[HandFrame, list[_Status]]] = field(default_factory=deque)
    _chosen: int | None = None

    def press(self, slot: int | None) -> None:
        """`slot` is None away from the hand."""
        if slot in self._slots:
            self._settle(slot)
            self._chosen = slot

    def release(self, t: float, board_px: Point | None, *, in_hand: bool) -> None:
        """`board_px` is None away from the board."""
        if self._chosen is None:
            return
        slot = self._slots[self._chosen]
        if board_px is not None and slot.release and slot.has_gone(self._now(self._chosen)):
            self._settle(self._chosen)  # this click came after the play, and is not one
        elif board_px is not None and slot.card:
            slot.release = Play(t, board_px, self._chosen, slot.card)
        elif not in_hand:
            self._chosen = None

    def see(self, frame: HandFrame) -> None:
        statuses = _statuses(self._collector.follow(frame.t, frame.slots))
        self._history.append((frame, statuses))
        while self._history[0][0].t < frame.t - HISTORY_S:
            self._history.popleft()
        if len(statuses) > 1 and all(each.is_held or each.look == EMPTY for each in statuses):
            self._slots, self._chosen = {}, None  # the match is over: its cards were not played
            return
        for number, now in enumerate(statuses):
            slot = self._slots.setdefault(number, _Slot())
            is_replaced = now.look >= 0 and now.look != slot.look
            if slot.release and (is_replaced or slot.is_decided(now, frame.t - slot.release.t)):
                self._settle(number)
            slot.was_held = now.is_held
            if is_replaced and slot.card and not slot.is_spent:
                self.unexplained.append(
                    (slot.seen_s - UNEXPLAINED_S[0], frame.t + UNEXPLAINED_S[1])
                )
            if now.look >= 0 and not now.is_held and not slot.release:
                self._see_card(slot, now, frame)

    def finish(self) -> None:
        """At the end, a release counts only if its slot holds something other than it did."""
        for number in self._slots:
            if not self._now(number).is_held:
                self._settle(number)

    def _now(self, number: int) -> _Status:
        return self._history[-1][1][number]

    def _see_card(self, slot: _Slot, now: _Status, frame: HandFrame) -> None:
        look = self._collector.picture(now.look)
        is_same = slot.card and np.array_equal(slot.card.look, look)
        if not is_same or (now.ready and not slot.was_ready):
            slot.card = Card(look, frame.hand)
        slot.is_spent &= now.look == slot.look and not now.ready
        slot.look, slot.was_ready, slot.seen_s = now.look, now.ready, frame.t

    def _settle(self, number: int) -> None:
        slot = self._slots[number]
        play, slot.release = slot.release, None
        if play and slot.has_gone(self._now(number)):
            self.plays.append(play._replace(t=self._shown_at(play)))
            slot.card, slot.is_spent = None, True
            self._chosen = None if self._chosen == number else self._chosen

    def _shown_at(self, play: Play) -> float:
        """Return the first frame after the release in which the slot or the gauge has changed."""
        earlier = [each for each in self._history if each[0].t < play.t] or [self._history[0]]
        before = earlier[-1][0]
        for frame, _ in self._history:
            if play.t <= frame.t <= play.t + SHOWS_BY_S and (
                _differs(frame.slots[play.slot], before.slots[play.slot])
                or _differs(frame.gauge, before.gauge)
            ):
                return frame.t
        return play.t


def _statuses(hands: Hands) -> list[_Status]:
    columns = hands.looks[0], hands.ready[0], hands.touches[0] == Touch.HELD
    return list(map(_Status, *(column.tolist() for column in columns)))


def _differs(picture: Pixels | None, before: Pixels | None) -> bool:
    if picture is None or before is None:
        return False
    return bool(np.abs(picture.astype(int) - before).mean() > GAUGE_DROP)
