"""Labelling by playing: the mouse says that a card may be played, the picture says if it was."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Pixels
from kibitz.core.project.coverage import Span
from kibitz.core.project.geometry import Point
from kibitz.models.hand.looks import GREY_COLOUR, SAME_LOOK, Looks

SAME_CARD = 0.6
SETTLED_S = 0.25
"""A slot's picture is believed once it has stayed this long."""
CONFIRM_S = 1.2
"""After a release, a played card has gone and a refused one has come back."""
SHOWS_BY_S = 0.7
GAUGE_DROP = 6.0
UNEXPLAINED_S = (3.0, 1.0)
"""Not covered, before and after a card that left with no click."""
HISTORY_S = 3.0


class Glimpse(NamedTuple):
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


@dataclass
class _Slot:
    card: Card | None = None
    """The last one that settled here. It is kept while the slot is empty: it may be held."""
    seen_s: float = 0.0
    newcomer: tuple[float, Pixels] | None = None
    release: Play | None = None
    """Waiting for the picture to confirm it."""
    was_grey: bool = False

    def holds_its_card(self, look: Pixels) -> bool:
        """A refused card comes back as it was. So a grey one after a release is doubted: without
        colour to go by, its successor can pass for it."""
        doubted = self.release and not self.was_grey and _is_grey(look)
        return self.card is not None and _alike(
            look, self.card.look, SAME_LOOK if doubted else SAME_CARD
        )


def _is_grey(look: Pixels) -> bool:
    return bool(Looks(look[None]).colourfulness[0] <= GREY_COLOUR)


def _alike(one: Pixels, other: Pixels, enough: float = SAME_CARD) -> bool:
    return bool(Looks(one[None]).likeness(Looks(other[None]))[0, 0] >= enough)


def _differs(gauge: Pixels | None, before: Pixels | None) -> bool:
    if gauge is None or before is None:
        return False
    return bool(np.abs(gauge.astype(int) - before).mean() > GAUGE_DROP)


@dataclass
class PlayTracker:
    plays: list[Play] = field(default_factory=list)
    """Confirmed, for the caller to take."""
    unexplained: list[Span] = field(default_factory=list)
    _slots: dict[int, _Slot] = field(default_factory=dict)
    _history: deque[Glimpse] = field(default_factory=deque)
    _chosen: int | None = None

    def press(self, slot: int | None) -> None:
        """`slot` is None away from the hand."""
        if slot in self._slots:
            self._settle(self._slots[slot], slot)
            self._chosen = slot

    def release(self, t: float, board_px: Point | None, *, in_hand: bool) -> None:
        """`board_px` is None away from the board."""
        if self._chosen is None:
            return
        slot = self._slots[self._chosen]
        if board_px is not None and slot.release and self._has_gone(slot):
            self._settle(slot, self._chosen)  # this click came after the play, and is not one
        elif board_px is not None and slot.card:
            slot.release = Play(t, board_px, self._chosen, slot.card)
        elif not in_hand:
            self._chosen = None

    def see(self, glimpse: Glimpse) -> None:
        self._history.append(glimpse)
        while self._history[0].t < glimpse.t - HISTORY_S:
            self._history.popleft()
        flat = Looks(glimpse.slots).is_flat
        if flat.all() and len(flat) > 1:
            self._slots, self._chosen = {}, None  # the match is over: its cards were not played
        for number, look in enumerate(glimpse.slots):
            slot = self._slots.setdefault(number, _Slot())
            if flat[number]:
                slot.newcomer = None
            elif slot.holds_its_card(look):
                self._see_again(slot, Card(look, glimpse.hand), glimpse.t)
            elif not (slot.newcomer and _alike(look, slot.newcomer[1])):
                slot.newcomer = glimpse.t, look
            elif glimpse.t - slot.newcomer[0] >= SETTLED_S:
                self._replace(slot, number, Card(look, glimpse.hand), glimpse.t)
            if slot.release and glimpse.t >= slot.release.t + CONFIRM_S:
                self._settle(slot, number)

    def finish(self) -> None:
        """At the end, a release counts only if another card has taken its slot."""
        for number, slot in self._slots.items():
            if slot.newcomer:
                self._settle(slot, number)

    def _see_again(self, slot: _Slot, card: Card, t: float) -> None:
        """The most colourful picture of a card is kept, since it may have arrived grey."""
        slot.seen_s, slot.newcomer, slot.was_grey = t, None, _is_grey(card.look)
        old, new = Looks(np.stack([(slot.card or card).look, card.look])).colourfulness
        if new > 1.3 * old:
            slot.card = card

    def _replace(self, slot: _Slot, number: int, card: Card, t: float) -> None:
        self._settle(slot, number)
        if slot.card:
            self.unexplained.append((slot.seen_s - UNEXPLAINED_S[0], t + UNEXPLAINED_S[1]))
        slot.card, slot.seen_s, slot.newcomer = card, t, None

    def _has_gone(self, slot: _Slot) -> bool:
        return bool(slot.card) and slot.seen_s < self._history[-1].t

    def _settle(self, slot: _Slot, number: int) -> None:
        play, slot.release = slot.release, None
        if play and self._has_gone(slot):
            self.plays.append(play._replace(t=self._shown_at(play)))
            slot.card = None
            self._chosen = None if self._chosen == number else self._chosen

    def _shown_at(self, play: Play) -> float:
        """The first frame after the release in which the slot or the gauge has changed."""
        before = [each for each in self._history if each.t < play.t] or [self._history[0]]
        start, gauge = before[-1].slots[play.slot], before[-1].gauge
        was_flat = Looks(start[None]).is_flat[0]
        for each in (each for each in self._history if play.t <= each.t <= play.t + SHOWS_BY_S):
            look = each.slots[play.slot]
            changed = not (Looks(look[None]).is_flat[0] if was_flat else _alike(look, start))
            if changed or _differs(each.gauge, gauge):
                return each.t
        return play.t
