"""Learning a cycling hand from labels: the look that leaves the hand at a move is that move's.

A card leaves seconds before its release in one game and a moment after it in another, and moves
come close together, so the usual lag and each look's action are estimated together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kibitz.core.arrays import Floats, Ints, Pixels
from kibitz.models.hand.cards import EMPTY, UNKNOWN, CardReader
from kibitz.models.hand.looks import GREY_COLOUR, SAME_CARD, Looks, faint_below, most_typical

LAG_EDGES_S = np.arange(-5.0, 3.6, 0.5)
"""Departure minus release."""
UNEXPLAINED = 0.004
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
    """The lag from each move that is near enough to be the cause."""
    actions: Ints
    """The actions of those moves."""


def find_departures(
    times_s: Floats, slots: Pixels, move_times_s: Floats, move_actions: Ints
) -> list[Departure]:
    """Return the departures near a move from `slots`, which is `[ticks, slots, 24, 24, 3]`."""
    found = []
    for track in map(Looks, slots.swapaxes(0, 1)):
        changes = np.flatnonzero(track.likeness_to_next() < SAME_CARD) + 1
        faint = track.contrast < faint_below(np.percentile(track.contrast, [70]))
        for start, end in pairwise([0, *changes.tolist()]):
            lags_s = times_s[end] - move_times_s
            near = (lags_s > LAG_EDGES_S[0]) & (lags_s < LAG_EDGES_S[-1])
            if end - start >= 2 and near.any() and not faint[end - 1]:
                last = np.arange(max(start, end - 4), end)
                picture = track.pictures[
                    last[np.argsort(track.colourfulness[last])[len(last) // 2]]
                ]
                stay_s = float(times_s[end] - times_s[start])
                found.append(Departure(picture.copy(), stay_s, lags_s[near], move_actions[near]))
    return found


def learn_cards(departures: Sequence[Departure], action_count: int) -> CardReader:
    if not departures:
        return CardReader()
    pictures = np.array([each.picture for each in departures])
    look_of = Looks(pictures).grouped()
    counts = np.bincount(look_of)
    votes = _votes(departures, look_of, action_count)
    support = votes.max(axis=1)
    sure = (support >= MIN_SHARE * counts) & (support >= MIN_PURITY * votes.sum(axis=1))
    actions = np.where(sure, votes.argmax(axis=1), UNKNOWN)
    typical = []
    for look, count in enumerate(counts):
        members = np.flatnonzero(look_of == look)
        typical.append(most_typical(_vivid(pictures[members])))
        # An empty slot follows every card, whatever the action, and is soon filled.
        brief = np.median([departures[number].stay_s for number in members.tolist()]) < EMPTY_STAY_S
        if brief and count >= max(0.28 * len(departures), 3):
            actions[look] = EMPTY
    return _without_doubtful(
        np.array(typical), actions, np.where(actions == EMPTY, counts, support)
    )


def _vivid(pictures: Pixels) -> Pixels:
    """Return the pictures that are not greyed."""
    colour = Looks(pictures).colourfulness
    return np.asarray(pictures[colour >= 0.7 * np.percentile(colour, 90)])


def _votes(departures: Sequence[Departure], look_of: Ints, action_count: int) -> Floats:
    """Return how many of each look's departures each action explains, as `[looks, actions]`.

    They are estimated by expectation-maximisation.
    """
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
        # A departure is judged by the others of its look, or a lone one would confirm itself.
        agreeing = votes[look_of[owner], action] - cause + 0.3
        others = votes.sum(axis=1)[look_of[owner]] - np.bincount(owner, cause)[owner]
        weight = (lag_likelihood / lag_likelihood.sum())[lag_bin]
        weight *= agreeing / (others + 0.3 * action_count)
    return votes


def _without_doubtful(pictures: Pixels, actions: Ints, support: Floats) -> CardReader:
    """Return a reader of the looks that can be trusted, the surest first.

    A look that is seen once, or that is a known card in grey, must not mislead.
    """
    grey = Looks(pictures).colourfulness <= GREY_COLOUR
    kept: list[int] = []
    for look in np.lexsort((-support, grey & (support < SURE_SUPPORT))).tolist():
        rivals = [number for number in kept if actions[number] == actions[look]]
        faint = bool(rivals) and support[look] < min(0.3 * support[rivals[0]], 3)
        if actions[look] == UNKNOWN or faint or len(rivals) >= MAX_LOOKS_PER_ACTION:
            continue
        read = CardReader(pictures[kept], actions[kept]).action_of(pictures[look])
        if read == UNKNOWN or (read != actions[look] and support[look] >= SURE_SUPPORT):
            kept.append(look)
    return CardReader(pictures[kept], actions[kept])
