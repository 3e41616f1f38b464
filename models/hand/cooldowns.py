"""Learning a fixed hand from labels: the slot that changes most at a move holds its card."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Floats, Ints, Pixels
from kibitz.models.hand.cards import UNKNOWN, CardReader
from kibitz.models.hand.looks import SAME_CARD, Looks, most_typical
from kibitz.models.hand.pickups import is_disturbed

BEFORE_S, AFTER_S = (-1.2, -0.8, -0.5, -0.3, -0.1), (0.3, 0.5, 0.7)
"""The median of each leaves out what only passes over a slot."""
MIN_AGREEMENT = 0.7
"""The share of an action's moves that must point to the same slot."""


class Change(NamedTuple):
    """The hand just before a move and just after it, each `[slots, 24, 24, 3]`."""

    action: int
    before: Pixels
    after: Pixels


def changes_at_moves(
    times_s: Floats, slots: Pixels, moves_s: Floats, actions: Ints
) -> list[Change]:
    found = []
    for t, action in zip(moves_s.tolist(), actions.tolist(), strict=True):
        if times_s[0] <= t + BEFORE_S[-1] and t + AFTER_S[0] <= times_s[-1]:
            ticks = (
                np.searchsorted(times_s, np.add(t, each), "right") - 1
                for each in (BEFORE_S, AFTER_S)
            )
            found.append(Change(action, *(_median(slots[each.clip(0)]) for each in ticks)))
    return found


def learn_fixed_cards(changes: Sequence[Change]) -> CardReader | None:
    """Return a reader of a fixed hand's cards, or None unless each action keeps to one slot.

    In a cycling hand, actions do not.
    """
    actions = np.array([each.action for each in changes])
    differences = np.array([Looks(c.after).blocks - Looks(c.before).blocks for c in changes])
    moves, slots = np.arange(len(changes)), np.abs(differences).mean(axis=2).argmax(axis=1)
    shows = is_disturbed(differences[moves, slots])
    before = np.array([each.before for each in changes])
    played = before[moves, slots]
    by_action = np.argsort(actions, kind="stable")
    repeats = np.diff(actions[by_action]) == 0
    in_same_slot = (np.diff(slots[by_action]) == 0) & shows[by_action][1:]
    if before.shape[1] < 2 or in_same_slot[repeats].sum() <= MIN_AGREEMENT * repeats.sum():
        return None

    cards = []
    for action in np.unique(actions[shows]).tolist():
        own = np.flatnonzero(shows & (actions == action))
        for slot in np.unique(slots[own]).tolist():
            there = own[slots[own] == slot]
            picture = most_typical(played[there])
            # Another level may deal the card another slot, so only moves with it here have a say.
            dealt = Looks(before[own, slot]).likeness(Looks(picture[None]))[:, 0] >= SAME_CARD
            if (slots[own[dealt]] == slot).mean() >= MIN_AGREEMENT:
                cards.append((picture, action, slot))
    for slot in sorted(set(range(before.shape[1])) - {home for _, _, home in cards}):
        # A card that was never played must not pass for a similar one that was.
        brightest = np.argsort(Looks(before[:, slot]).brightness)[int(0.9 * (len(before) - 1))]
        cards.append((before[brightest, slot], UNKNOWN, slot))
    pictures, owners, homes = map(np.array, zip(*cards, strict=True))
    return CardReader(pictures, owners, homes)


def _median(pictures: Pixels) -> Pixels:
    return np.asarray(np.sort(pictures, axis=0)[len(pictures) // 2])
