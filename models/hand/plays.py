"""Finding the player's own plays in hand and gauge, with no labels.

In a cycling hand a play is a card that leaves for good. A dragged card leaves early, so the gauge
gives the time. In a fixed hand it is the start of a cooldown.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from kibitz.core.arrays import Floats, Ints, Pixels
from kibitz.core.media.state import TICK_S
from kibitz.models.hand.cards import EMPTY, RISE_PX, UNKNOWN
from kibitz.models.hand.discovery import discover_cards, one_look_a_card
from kibitz.models.hand.gauge import learn_gauge, ticks_since_drop
from kibitz.models.hand.looks import (
    ANOTHER_CARD,
    FAINT_SHARE,
    RISES_PX,
    SAME_CARD,
    SAME_UNNAMED,
    Looks,
    most_typical,
)
from kibitz.models.hand.reader import HandReader
from kibitz.models.hand.tracker import COOLING, MAX_HOLD_S, HandTracker, Touch

SURE, UNPAID, UNFINISHED = 0.99, 0.9, 0.3
"""Confidences: of a play that all signs agree on; of one that a bar gauge did not show; and of a
card that is away, and not paid for, when the hand is last seen."""
SETTLED_TICKS, RESTING_TICKS, A_WHILE_TICKS = 3, 15, 50
MAX_SWAPPED = 0.12
WAS_LIT = 0.6
MIN_SPEND, CLEAR_SPEND = 0.01, 0.05


@dataclass(frozen=True, eq=False)
class HandPlay:
    """A play of the player's own, as the hand and gauge show it."""

    tick: int
    """The first tick that shows the release."""
    slot: int
    look: Pixels
    """The card, ready and at rest."""
    rest_tick: int
    """A tick at which the slot shows about that look."""
    confidence: float
    is_paid: bool = False
    """Whether its time is that of a drop in the gauge's bar, which is exact."""
    away_ticks: int = 0
    """Otherwise, how long its slot stayed empty. A dragged card is released within that."""


class _Absence(NamedTuple):
    """A card's absence, from tick `left` until `refilled`, when its slot shows `next_look`."""

    left: int
    refilled: int
    slot: int
    look: int
    next_look: int

    @property
    def comes_back(self) -> bool:
        return self.next_look == self.look


def find_plays(slots: Pixels, gauges: Pixels | None) -> list[HandPlay]:
    """Return the plays that the hand and gauge show over ticks in a row.

    `slots` is `[ticks, slots, 24, 24, 3]`, and `gauges` is `[ticks, 2, 32, 3]`.
    """
    departures = sorted(_departures(slots, gauges), key=lambda play: play.tick)
    cooldowns = list(_cooldowns(slots, gauges)) if _cards_stay(slots) else []
    # A slow game's cycling hand may stay too, and dim the cards that a play leaves too dear.
    if len(cooldowns) > 2 * sum(_is_replaced(slots, play) for play in departures):
        return list(_with_shared_looks(cooldowns))
    return departures


def _is_replaced(slots: Pixels, play: HandPlay) -> bool:
    """Return whether a card surely went: it was paid for or left a gap, and did not come back."""
    later, card = Looks(slots[play.tick :, play.slot][:A_WHILE_TICKS]), Looks(play.look[None])
    has_gap = later.contrast[:2].min(initial=np.inf) < FAINT_SHARE / 2 * card.contrast[0]
    return bool((play.is_paid or has_gap) and (later.likeness(card)[1:] < SAME_UNNAMED).all())


def _cards_stay(slots: Pixels) -> bool:
    """Return whether the usual slot nearly always shows the card that it did a while ago."""
    blocks = [np.median(slots[n : n + 20 : 4], axis=0) for n in range(0, len(slots), A_WHILE_TICKS)]
    tracks = np.array([*blocks, slots[-1]]).swapaxes(0, 1)
    swapped = np.array([Looks(track).likeness_to_next() < ANOTHER_CARD for track in tracks])
    swapped = swapped[:, ~swapped.all(axis=0)]  # those are menus
    return bool(swapped.size and np.median(swapped.mean(axis=1)) < MAX_SWAPPED)


def _cooldowns(slots: Pixels, gauges: Pixels | None) -> Iterator[HandPlay]:
    """Yield a fixed hand's plays, each at the start of a cooldown.

    A play may leave other cards too dear, and dim them too, but its own goes darkest.
    """
    greys = slots[:, :, 4:-4:2, 4:-4:2].mean(axis=4).reshape(*slots.shape[:2], -1)
    light = np.sort(greys)[..., : greys.shape[2] // 2].mean(axis=2) + 1  # what flies over is bright
    before, after = _medians(light, -5, 0), _medians(light, 1, 1 + SETTLED_TICKS)
    was_lit = _medians(light, -RESTING_TICKS, 0) > WAS_LIT * np.percentile(light, 90, axis=0)
    is_sudden = light < (1 + COOLING) / 2 * np.minimum(_medians(light, -2, -1), before)
    shares = np.where(is_sudden & was_lit, after / before, 1)
    last = np.full(slots.shape[1], -RESTING_TICKS)
    for tick in (np.flatnonzero(shares[1:].min(axis=1) < COOLING) + 1).tolist():
        slot, first = int(shares[tick].argmin()), max(tick - RESTING_TICKS, 0)
        track, lit = slots[first:tick, slot], light[first:tick, slot]
        look = most_typical(track[lit >= 0.95 * before[tick, slot]])
        is_all_dark = len(last) > 2 and np.median(shares[tick]) < 0.9 * COOLING
        is_new = tick > last.max() + 1 and tick > last[slot] + 5
        if is_new and not is_all_dark and _is_dimmed(slots[tick:, slot][:RESTING_TICKS], look):
            last[slot] = tick
            rest_tick = first + _nearest(track, look)
            yield HandPlay(_paid_tick(gauges, tick), slot, look, rest_tick, SURE)


def _with_shared_looks(plays: list[HandPlay]) -> Iterator[HandPlay]:
    """Give a slot's plays of one card its most typical look, since things fly over some of them."""
    looks, slots = Looks(np.array([each.look for each in plays])), [each.slot for each in plays]
    is_same = (looks.likeness(looks) >= SAME_CARD) & np.equal.outer(slots, slots)
    for play, own in zip(plays, is_same | np.eye(len(plays), dtype=bool), strict=True):
        typical = plays[
            np.flatnonzero(own)[_nearest(looks.pictures[own], most_typical(looks.pictures[own]))]
        ]
        yield replace(play, look=typical.look, rest_tick=typical.rest_tick)


def _medians(light: Floats, start: int, stop: int) -> Floats:
    """Return each tick's median of the ticks from `start` to `stop` after it."""
    ticks = np.arange(len(light))[:, None] + np.arange(start, stop)
    return np.asarray(np.median(light[ticks.clip(0, len(light) - 1)], axis=1))


def _is_dimmed(pictures: Pixels, look: Pixels) -> bool:
    """Return whether a slot that has gone dark still holds its card, where it was."""
    later, card = Looks(pictures), Looks(look[None])
    likeness, poses = later.match(card)
    stays = (likeness > ANOTHER_CARD) & (RISES_PX[poses] < RISE_PX)
    return bool(
        stays.sum() > 1 and np.median(later.contrast[:5]) > FAINT_SHARE / 2 * card.contrast[0]
    )


def _paid_tick(gauges: Pixels | None, tick: int) -> int:
    """Return the tick at which the gauge paid for a cooldown that starts at `tick`.

    A cooldown may show a moment after the gauge, be it bar or number, has changed.
    """
    if gauges is None or tick < SETTLED_TICKS:
        return tick
    return tick - ticks_since_drop(gauges[tick - SETTLED_TICKS : tick + 1])


def _departures(slots: Pixels, gauges: Pixels | None) -> Iterator[HandPlay]:
    cards = discover_cards(slots)
    tracker = HandTracker(HandReader(cards, drags=True), knows_all_cards=False)
    hands = tracker.follow(np.arange(len(slots)) * TICK_S, slots, None)
    looks = np.where(hands.touches == Touch.HELD, EMPTY, hands.looks)
    looks = np.append(one_look_a_card(cards, looks), [UNKNOWN, EMPTY])[looks]
    absences = [each for slot in range(looks.shape[1]) for each in _absences(looks, slot)]
    absences = [each for each in absences if not _is_end_of_match(looks, each.left)]
    spends = _spends(gauges, [each for each in absences if not each.comes_back], looks)
    paid = {} if spends is None else _payments(absences, spends)
    usual_lag = int(np.mean([tick > each.left for each, tick in paid.items()] or 0) > 0.3)
    for each in absences:
        if each in paid or not each.comes_back:
            confidence = SURE if each in paid or spends is None else UNPAID
            if each.next_look < 0 and each not in paid:
                confidence = UNFINISHED
            look, stay = cards.pictures[each.look], np.flatnonzero(looks[:, each.slot] == each.look)
            rest_tick = int(stay[_nearest(slots[stay, each.slot], look)])
            yield HandPlay(
                paid.get(each, each.left + usual_lag),
                each.slot,
                look,
                rest_tick,
                confidence,
                each in paid,
                0 if each in paid else each.refilled - each.left,
            )


def _is_end_of_match(looks: Ints, tick: int) -> bool:
    """Return whether the whole hand goes at about this tick."""
    before, after = looks[max(tick - 2, 0)], looks[tick : tick + 2]
    return (before >= 0).sum() > 1 and not (after == before)[:, before >= 0].all(axis=0).any()


def _absences(looks: Ints, slot: int) -> Iterator[_Absence]:
    track = np.append(looks[:, slot], EMPTY)
    edges = np.flatnonzero(np.diff(track, prepend=EMPTY)).tolist()
    # A card that shows for one tick is really there only if the slot was empty for it to come.
    stays = [
        (a, b) for a, b in pairwise(edges) if track[a] >= 0 and (b - a > 1 or track[a - 1] == EMPTY)
    ]
    for (_, left), (refilled, _) in pairwise([*stays, (len(looks), 0)]):
        end = min(refilled, left + round(MAX_HOLD_S / TICK_S))
        next_look = int(track[refilled]) if end == refilled else EMPTY
        was_empty = (track[left:end] == EMPTY).any()
        if left < len(looks) and (next_look != track[left - 1] or was_empty):
            yield _Absence(left, end, slot, int(track[left - 1]), next_look)


def _spends(gauges: Pixels | None, absences: list[_Absence], looks: Ints) -> Floats | None:
    """Return the share of the gauge that is spent at each tick; None unless it is a bar."""
    if gauges is None or not absences:
        return None
    left, refilled = np.array([each[:2] for each in absences]).T
    reader = learn_gauge(gauges[left - 1], gauges[np.minimum(refilled, len(gauges) - 1)], gauges)
    if reader is None:
        return None
    spends = reader.spends(gauges)
    spends[[tick for tick in np.flatnonzero(spends).tolist() if _is_end_of_match(looks, tick)]] = 0
    return spends


def _payments(absences: list[_Absence], spends: Floats) -> dict[_Absence, int]:
    """Pair cards that are away with the gauge's drops: as many as can be, each as soon as can be.

    That shows what each card costs, which then tells apart cards that are away together.
    """
    ticks = np.flatnonzero(spends >= MIN_SPEND)
    left, refilled, _, looks, next_looks = np.array(absences).T[..., None]
    lags = np.where(ticks < left, 3, ticks - left) / (MAX_HOLD_S / TICK_S)
    gains = 1 + np.minimum(spends[ticks] / CLEAR_SPEND, 1) - lags**2 - lags / 2
    gains = np.where(looks == next_looks, gains / 4 * (spends[ticks] >= CLEAR_SPEND), gains)
    gains *= (ticks >= left - 1) & (ticks <= refilled)
    rows, columns = _assigned(gains)
    for look in np.unique(looks[rows]):
        cost = np.median(spends[ticks[columns[looks[rows, 0] == look]]])
        gains[looks[:, 0] == look] *= 1 + 0.2 * np.exp(-np.abs(spends[ticks] - cost) / CLEAR_SPEND)
    pairs = zip(*_assigned(gains), strict=True)
    return {absences[row]: int(ticks[column]) for row, column in pairs}


def _assigned(gains: Floats) -> tuple[Ints, Ints]:
    rows, columns = linear_sum_assignment(gains, maximize=True)
    is_real = gains[rows, columns] > 0
    return rows[is_real], columns[is_real]


def _nearest(pictures: Pixels, look: Pixels) -> int:
    return int(np.abs(pictures.astype(np.int16) - look).sum(axis=(1, 2, 3)).argmin())
