"""A position of Duel as numbers for a network, as one side sees it."""

import math

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.duel.cards import CARDS, Kind
from kibitz.core.duel.rules import (
    HAND_SIZE,
    MATCH_TICKS,
    MAX_RESOURCE,
    TOWER_HEALTH,
    Duel,
    depth_of,
)

BANDS = 10
"""How many bands the board's height is cut into. A unit is shared between the two nearest."""
CARD_NUMBERS = {card.name: number for number, card in enumerate(CARDS)}
KIND_NUMBERS = {kind: number for number, kind in enumerate(Kind)}
CHANNELS = len(Kind) + 1
"""Health by kind, then damage."""
STANDING = 14
HANDS = STANDING + 2 * len(CARDS)
SIZE = HANDS + 2 * 2 * CHANNELS * BANDS


def target_lane(duel: Duel, side: int) -> int:
    """Return the lane of the other side's weaker tower; between equals, of one's own weaker one."""
    towers, own, other = duel.towers, 2 * side, 2 - 2 * side
    return int((towers[other + 1], towers[own + 1]) < (towers[other], towers[own]))


def encode(duel: Duel, side: int) -> Floats:
    """Return a position's features as `side` sees them, `[SIZE]`.

    They are the standing (towers, resources and time left), both hands, then units by owner, lane,
    channel and band.
    """
    target, sides = target_lane(duel, side), (side, 1 - side)
    towers = [duel.towers[2 * s + (target ^ n)] / TOWER_HEALTH for s in sides for n in (0, 1)]
    own, other = (duel.resource[s] / MAX_RESOURCE for s in sides)
    lead, left = min(towers[:2]) - min(towers[2:]), 1 - duel.tick / MATCH_TICKS
    features = np.zeros(SIZE, np.float32)
    features[:STANDING] = (
        *towers,
        2 * own,
        2 * other,
        max(10 * own - 8, 0),
        max(10 * other - 8, 0),
        left,
        max(1 - 5 * left, 0),
        3 * lead,
        math.tanh(12 * lead),
        math.tanh(100 * lead),
        math.tanh(2 * lead / (left + 0.02)),
    )
    for whose, s in enumerate(sides):
        deck, start = duel.decks[s], STANDING + whose * len(CARDS)
        for card in deck[:HAND_SIZE]:
            features[start + CARD_NUMBERS[card.name]] = 1
        features[start + CARD_NUMBERS[deck[HAND_SIZE].name]] = 0.3
    for unit in duel.units:
        card, height = unit.card, (depth_of(unit.y, side) + 0.5) * (BANDS - 1)
        band = min(max(int(height), 0), BANDS - 2)
        share = height - band
        start = HANDS + (2 * (unit.side != side) + (unit.lane ^ target)) * CHANNELS * BANDS + band
        for channel, amount in (
            (KIND_NUMBERS[card.kind], (unit.health or 100) / 50),
            (len(Kind), card.damage / 15 if unit.health else 0),
        ):
            features[start + channel * BANDS] += amount * (1 - share)
            features[start + channel * BANDS + 1] += amount * share
    return features
