"""Learning the cards from labels alone: the look that leaves the hand at a move is that move's.

A card leaves seconds before its release in one game and a moment after it in another, and moves
come close together, so the usual lag and each look's action are estimated together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kibitz.core.arrays import Floats, Ints, Pixels
from kibitz.core.media.state import SLOT_PX
from kibitz.models.hand import looks
from kibitz.models.hand.cards import EMPTY, UNKNOWN, CardReader

SAME_CARD = 0.8
"""Correlation in grey from one tick to the next, so that greying out is not a departure."""
LAG_EDGES_S = np.arange(-5.0, 3.6, 0.5)
"""Departure minus release."""
UNEXPLAINED = 0.01
"""The weight of 'no move caused this', against lag likelihood × action likelihood."""
MIN_SHARE, MIN_PURITY = 0.35, 0.55
"""An action must explain this much of a look's departures, and of its explained ones."""
EMPTY_STAY_S = 3.5
SURE_SUPPORT = 1.5
MAX_LOOKS_PER_ACTION = 6


@dataclass(frozen=True, eq=False)
class Departure:
    """Something that stayed in a slot for a while, and then left."""

    picture: Pixels
    stay_s: float
    lags_s: Floats
    """To each move near enough to be the cause."""
    actions: Ints
    """Of those moves."""


def find_departures(
    times_s: Floats, slots: Pixels, move_times_s: Floats, move_actions: Ints
) -> list[Departure]:
    """`slots` is `[ticks, slots, 24, 24, 3]`."""
    found = []
    for track in slots.swapaxes(0, 1):
        changes = np.flatnonzero(_has_changed(track)) + 1
        for start, end in pairwise([0, *changes]):
            lags_s = times_s[end] - move_times_s
            near = (lags_s > LAG_EDGES_S[0]) & (lags_s < LAG_EDGES_S[-1])
            if end - start >= 2 and near.any():
                last = track[max(start, end - 4) : end]
                picture = last[np.argsort(looks.colourfulness(last))[len(last) // 2]].copy()
                stay_s = float(times_s[end] - times_s[start])
                found.append(Departure(picture, stay_s, lags_s[near], move_actions[near]))
    return found


def learn_cards(departures: Sequence[Departure], action_count: int) -> CardReader:
    pictures = np.array([each.picture for each in departures], np.uint8)
    pictures = pictures.reshape(-1, SLOT_PX, SLOT_PX, 3)
    textured = np.flatnonzero(looks.contrast(pictures) >= looks.FLAT_CONTRAST)
    if not textured.size:
        return CardReader(pictures[:0], np.zeros(0, int))
    departures, pictures = [departures[number] for number in textured.tolist()], pictures[textured]
    look_of = looks.group_by_look(pictures)
    counts = np.bincount(look_of)
    votes = _votes(departures, look_of, action_count)
    support = votes.max(axis=1)
    sure = (support >= MIN_SHARE * counts) & (support >= MIN_PURITY * votes.sum(axis=1))
    actions = np.where(sure, votes.argmax(axis=1), UNKNOWN)
    typical = []
    for look, count in enumerate(counts):
        members = np.flatnonzero(look_of == look)
        likeness = looks.describe(pictures[members]) @ looks.describe(pictures[members]).mean(
            axis=0
        )
        typical.append(pictures[members[likeness.argmax()]])
        # An empty slot follows every card, whatever the action, and is soon filled.
        brief = np.median([departures[number].stay_s for number in members]) < EMPTY_STAY_S
        if brief and count >= max(0.28 * len(departures), 3):
            actions[look] = EMPTY
    return _without_doubtful(
        np.array(typical), actions, np.where(actions == EMPTY, counts, support)
    )


def _has_changed(track: Pixels) -> Floats:
    """Between each tick and the next."""
    agreement = np.zeros(len(track) - 1)
    for grey in looks.greyed(track):
        vectors = looks.describe(grey)
        agreement = np.maximum(agreement, (vectors[1:] * vectors[:-1]).sum(axis=1))
    flat = looks.contrast(track) < looks.FLAT_CONTRAST
    return np.asarray((agreement < SAME_CARD) & ~(flat[1:] & flat[:-1]))


def _votes(departures: Sequence[Departure], look_of: Ints, action_count: int) -> Floats:
    """`[looks, actions]`: how many departures each action explains, by expectation-maximisation."""
    owner = np.repeat(np.arange(len(departures)), [len(each.actions) for each in departures])
    action = np.concatenate([each.actions for each in departures])
    lags_s = np.concatenate([each.lags_s for each in departures])
    lag_bin = np.digitize(lags_s, LAG_EDGES_S) - 1
    weight = np.exp(-np.abs(lags_s)) / 4
    for _ in range(12):
        cause = weight / (np.bincount(owner, weight)[owner] + UNEXPLAINED)
        votes = np.zeros((look_of.max() + 1, action_count))
        np.add.at(votes, (look_of[owner], action), cause)
        lag_likelihood = np.bincount(lag_bin, cause, len(LAG_EDGES_S)) + 0.5
        action_likelihood = (votes + 0.1) / (votes + 0.1).sum(axis=1, keepdims=True)
        weight = (lag_likelihood / lag_likelihood.sum())[lag_bin]
        weight *= action_likelihood[look_of[owner], action]
    return votes


def _without_doubtful(pictures: Pixels, actions: Ints, support: Floats) -> CardReader:
    """Best supported first. A look that is seen once, or only in grey, must not mislead."""
    named = actions != UNKNOWN
    in_grey = (
        looks.similarity(pictures, looks.describe_shifted(g)) for g in looks.greyed(pictures)
    )
    colours = looks.colourfulness(pictures)
    is_grey_of = (np.maximum(*in_grey) >= looks.SAME_LOOK) & (colours[:, None] < colours / 2)
    named &= ~(is_grey_of & (actions >= 0)).any(axis=1) | (actions == EMPTY)

    kept: list[int] = []
    for look in np.argsort(-support, kind="stable").tolist():
        rivals = [number for number in kept if actions[number] == actions[look]]
        faint = bool(rivals) and support[look] < min(0.1 * support[rivals[0]], 3)
        if named[look] and not faint and len(rivals) < MAX_LOOKS_PER_ACTION:
            (read,), _ = CardReader(pictures[kept], actions[kept]).read(pictures[[look]])
            if read in (UNKNOWN, actions[look]) or support[look] >= SURE_SUPPORT:
                kept.append(look)
    return CardReader(pictures[kept], actions[kept])
