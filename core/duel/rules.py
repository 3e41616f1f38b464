"""Duel's rules: deterministic, and cheap to step and to copy.

Places are `board_xy`. Side 0 defends the bottom and side 1 the top. Each has a tower in each of
the two lanes; the first tower to fall loses the match, or else the weakest one at full time.
"""

import math
import random
from dataclasses import dataclass, field
from typing import NamedTuple

from kibitz.core.duel.cards import CARDS, Card, Kind

TICK_S = 0.2
MATCH_TICKS = 600
HAND_SIZE = 4
MAX_RESOURCE = 10.0
RESOURCE_PER_TICK = 0.15
LANE_X = (0.25, 0.75)
TOWER_Y = (0.9, 0.1)
FORWARD = (-1, 1)
RIVER_HALF_WIDTH = 0.03
BOARD_ASPECT = 2 / 3
TOWER_HEALTH = 400.0
TOWER_DAMAGE = 9.0
TOWER_REACH = 0.2
COUNTER_BONUS = 2.5
DEPLOY_TICKS = 5
LANE_HALF_WIDTH = 0.07
SIDESTEP = 0.006
"""How far a unit drifts sideways in a tick, until it is in its lane."""


class Move(NamedTuple):
    side: int
    card: Card
    x: float
    y: float


class Unit(NamedTuple):
    side: int
    card: Card
    x: float
    y: float
    health: float
    born_tick: int
    walking: bool = False

    @property
    def lane(self) -> int:
        return lane_at(self.x)

    def walked(self, ticks: float) -> tuple[float, float]:
        astray = LANE_X[self.lane] - self.x
        drift = math.copysign(min(SIDESTEP * ticks, max(abs(astray) - LANE_HALF_WIDTH, 0)), astray)
        return self.x + drift, self.y + FORWARD[self.side] * self.card.speed * TICK_S * ticks


def lane_at(x: float) -> int:
    return int(x >= 0.5)


def depth_of(y: float, side: int) -> float:
    """How far into a side's own half; negative beyond the river."""
    return (0.5 - y) * FORWARD[side]


def y_at(depth: float, side: int) -> float:
    return 0.5 - FORWARD[side] * depth


@dataclass(slots=True)
class Duel:
    decks: list[list[Card]]
    """By side. The first four cards are the hand, by slot; the rest wait in order."""
    resource: list[float] = field(default_factory=lambda: [5.0, 5.0])
    towers: list[float] = field(default_factory=lambda: [TOWER_HEALTH] * 4)
    """Health, at `2 * side + lane`."""
    units: list[Unit] = field(default_factory=list)
    tick: int = 0

    @classmethod
    def deal(cls, seed: int) -> "Duel":
        rng = random.Random(seed)
        return cls([rng.sample(CARDS, len(CARDS)) for _ in range(2)])

    def copy(self) -> "Duel":
        decks = [deck.copy() for deck in self.decks]
        return Duel(decks, self.resource.copy(), self.towers.copy(), self.units.copy(), self.tick)

    def hand(self, side: int) -> list[Card]:
        return self.decks[side][:HAND_SIZE]

    def playable(self, side: int) -> list[Card]:
        resource = self.resource[side]
        return [card for card in self.hand(side) if card.cost <= resource]

    @property
    def over(self) -> bool:
        return self.tick >= MATCH_TICKS or min(self.towers) <= 0

    @property
    def leader(self) -> int | None:
        """The side whose weakest tower is the stronger: the winner, once the match is over."""
        bottom, top = sorted(self.towers[:2]), sorted(self.towers[2:])
        return None if bottom == top else int(top > bottom)

    def allows(self, move: Move) -> bool:
        side, card, x, y = move
        own_half = depth_of(y, side) >= RIVER_HALF_WIDTH
        return (
            card in self.playable(side)
            and 0 <= x <= 1
            and 0 <= y <= 1
            and (own_half or card.kind is Kind.SPELL)
        )

    def play(self, move: Move) -> None:
        if not self.allows(move):
            raise ValueError(f"{move} is not allowed at tick {self.tick}")
        side, card, x, y = move
        deck = self.decks[side]
        slot = deck.index(card)
        deck[slot] = deck.pop(HAND_SIZE)
        deck.append(card)
        self.resource[side] -= card.cost
        # A spell is a unit that strikes once, when it has landed.
        self.units.append(Unit(side, card, x, y, card.health, self.tick))

    def step(self) -> None:
        """One tick. All blows are dealt at once, so neither side gains from going first."""
        self.tick += 1
        self.resource = [min(each + RESOURCE_PER_TICK, MAX_RESOURCE) for each in self.resource]
        troops = [unit for unit in self.units if unit.card.kind is not Kind.SPELL]
        spells = [unit for unit in self.units if unit.card.kind is Kind.SPELL]
        harm = [0.0] * len(troops)
        walking = [
            self._has_landed(unit) and not self._strike(unit, troops, harm) for unit in troops
        ]
        for side in (0, 1):
            for lane in (0, 1):
                target = _nearest_foe(troops, side, lane, TOWER_Y[side], TOWER_REACH)
                if target is not None:
                    harm[target] += TOWER_DAMAGE * TICK_S
        for spell in filter(self._has_landed, spells):
            for number, unit in enumerate(troops):
                distance = abs(complex((unit.x - spell.x) * BOARD_ASPECT, unit.y - spell.y))
                if unit.side != spell.side and distance <= spell.card.reach:
                    harm[number] += spell.card.damage

        self.units = [spell for spell in spells if not self._has_landed(spell)]
        for unit, lost, walks in zip(troops, harm, walking, strict=True):
            if unit.health > lost:
                x, y = unit.walked(walks)
                health = unit.health - lost
                self.units.append(Unit(unit.side, unit.card, x, y, health, unit.born_tick, walks))

    def _has_landed(self, unit: Unit) -> bool:
        return self.tick - unit.born_tick >= DEPLOY_TICKS

    def _strike(self, unit: Unit, troops: list[Unit], harm: list[float]) -> bool:
        """Hit the nearest foe in reach, or else the tower. False if there is nothing to hit."""
        card, foe_side = unit.card, 1 - unit.side
        target = _nearest_foe(troops, unit.side, unit.lane, unit.y, card.reach)
        if target is not None:
            bonus = COUNTER_BONUS if card.beats(troops[target].card) else 1
            harm[target] += card.damage * TICK_S * bonus
            return True
        if (TOWER_Y[foe_side] - unit.y) * FORWARD[unit.side] <= card.reach:
            self.towers[2 * foe_side + unit.lane] -= card.damage * TICK_S
            return True
        return False


def _nearest_foe(troops: list[Unit], side: int, lane: int, y: float, reach: float) -> int | None:
    nearest = None
    for number, unit in enumerate(troops):
        if unit.side != side and (distance := abs(unit.y - y)) <= reach and unit.lane == lane:
            nearest, reach = number, distance
    return nearest
