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
SPELL = Kind.SPELL

Column = list[tuple[int, float]]
"""One side's troops in one lane, as their numbers and `y`. Columns are in the towers' order."""


class Move(NamedTuple):
    """A card that a side plays at a place on the board."""

    side: int
    card: Card
    x: float
    y: float


class Unit(NamedTuple):
    """A troop on the board, or a spell that has yet to land."""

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
        side, card, x, y, _, _, _ = self
        astray = LANE_X[x >= 0.5] - x
        if (outside := abs(astray) - LANE_HALF_WIDTH) > 0:
            x += math.copysign(min(SIDESTEP * ticks, outside), astray)
        return x, y + FORWARD[side] * card.speed * TICK_S * ticks


def lane_at(x: float) -> int:
    return int(x >= 0.5)


def depth_of(y: float, side: int) -> float:
    """Return how far `y` is into a side's own half; negative beyond the river."""
    return (0.5 - y) * FORWARD[side]


def y_at(depth: float, side: int) -> float:
    return 0.5 - FORWARD[side] * depth


@dataclass(slots=True)
class Duel:
    """The state of one match, which `play` and `step` change in place."""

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
        """Return the side whose weakest tower is the stronger; None for a tie.

        It is the winner, once the match is over.
        """
        bottom, top = sorted(self.towers[:2]), sorted(self.towers[2:])
        return None if bottom == top else int(top > bottom)

    def allows(self, move: Move) -> bool:
        side, card, x, y = move
        own_half = depth_of(y, side) >= RIVER_HALF_WIDTH
        return (
            card in self.playable(side)
            and 0 <= x <= 1
            and 0 <= y <= 1
            and (own_half or card.kind is SPELL)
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
        """Advance one tick. All blows are dealt at once, so neither side gains from going first.

        A search spends most of its time here.
        """
        self.tick += 1
        self.resource = [min(each + RESOURCE_PER_TICK, MAX_RESOURCE) for each in self.resource]
        landed_if_born_by = self.tick - DEPLOY_TICKS
        troops: list[Unit] = []
        spells: list[Unit] = []
        columns: tuple[Column, ...] = [], [], [], []
        for unit in self.units:
            if unit.card.kind is SPELL:
                spells.append(unit)
            else:
                columns[2 * unit.side + (unit.x >= 0.5)].append((len(troops), unit.y))
                troops.append(unit)

        harm = [0.0] * len(troops)
        walking = [
            unit.born_tick <= landed_if_born_by and not self._strike(unit, troops, columns, harm)
            for unit in troops
        ]
        for place, column in enumerate(columns):
            if column and (target := _nearest(column, TOWER_Y[place < 2], TOWER_REACH)) is not None:
                harm[target] += TOWER_DAMAGE * TICK_S
        self.units = []
        for spell in spells:
            if spell.born_tick <= landed_if_born_by:
                _burst(spell, troops, harm)
            else:
                self.units.append(spell)
        for unit, lost, walks in zip(troops, harm, walking, strict=True):
            side, card, x, y, health, born_tick, _ = unit
            if health > lost:
                if walks:
                    x, y = unit.walked(1)
                self.units.append(Unit(side, card, x, y, health - lost, born_tick, walks))

    def _strike(
        self, unit: Unit, troops: list[Unit], columns: tuple[Column, ...], harm: list[float]
    ) -> bool:
        """Hit the nearest foe in reach, or else the tower. False if there is nothing to hit."""
        side, card, x, y, _, _, _ = unit
        ahead = 2 * (1 - side) + (x >= 0.5)
        if columns[ahead] and (target := _nearest(columns[ahead], y, card.reach)) is not None:
            bonus = COUNTER_BONUS if card.beats(troops[target].card) else 1
            harm[target] += card.damage * TICK_S * bonus
            return True
        if (TOWER_Y[1 - side] - y) * FORWARD[side] <= card.reach:
            self.towers[ahead] -= card.damage * TICK_S
            return True
        return False


def _nearest(column: Column, y: float, reach: float) -> int | None:
    nearest = None
    for number, there in column:
        if (distance := abs(there - y)) <= reach:
            nearest, reach = number, distance
    return nearest


def _burst(spell: Unit, troops: list[Unit], harm: list[float]) -> None:
    for number, unit in enumerate(troops):
        distance = abs(complex((unit.x - spell.x) * BOARD_ASPECT, unit.y - spell.y))
        if unit.side != spell.side and distance <= spell.card.reach:
            harm[number] += spell.card.damage
