"""A scripted player whose style can be read off the board.

It meets each unit that nears the river with that unit's counter, dropped in its path; with no
counter in hand, it throws the meteor. With a full gauge and nothing to answer, it sends its dearest
troop at the weaker tower.
"""

import random
from dataclasses import dataclass

from kibitz.core.duel.cards import Card, Kind
from kibitz.core.duel.rules import LANE_X, TICK_S, Duel, Move, Unit, depth_of, lane_at, y_at

ALERT_DEPTH = -0.12
"""How far into its half a unit must be to get an answer; negative is short of the river."""
STAND_OFF = {Kind.HEAVY: 0.2, Kind.SWARM: 0.2, Kind.RANGED: 0.33}
ATTACK_DEPTH = {Kind.HEAVY: 0.3, Kind.SWARM: 0.06, Kind.RANGED: 0.17}
ATTACK_RESOURCE = 9
PAUSE_TICKS = 6


@dataclass(frozen=True)
class Drag:
    """A card that has been picked up. It lands as `move`, at `release_tick`."""

    move: Move
    pickup_tick: int
    release_tick: int


class ScriptedPlayer:
    def __init__(self, side: int, seed: int, drag_s: tuple[float, float] = (0.4, 1.0)) -> None:
        self.side = side
        self.drag: Drag | None = None
        self._drag_s = drag_s
        self._rng = random.Random(f"{seed}/{side}")
        self._answered: set[int] = set()
        self._ready_tick = 0

    def act(self, duel: Duel) -> Move | None:
        """Return a move if the held card is released now, else None. Call it once a tick."""
        if self.drag and duel.tick >= self.drag.release_tick:
            move, self.drag = self.drag.move, None
            self._ready_tick = duel.tick + PAUSE_TICKS
            return move
        if not self.drag and duel.tick >= self._ready_tick and (chosen := self._choose(duel)):
            ticks = max(round(self._rng.uniform(*self._drag_s) / TICK_S), 1)
            self.drag = Drag(chosen, duel.tick, duel.tick + ticks)
        return None

    def _choose(self, duel: Duel) -> Move | None:
        """Return the next move, or None to wait.

        It waits until it can afford the card that it wants, rather than make do.
        """
        hand, resource = duel.hand(self.side), duel.resource[self.side]
        troops = [card for card in hand if card.kind is not Kind.SPELL]
        foes = [u for u in duel.units if u.side != self.side and u.card.kind is not Kind.SPELL]
        near = [unit for unit in foes if self._depth(unit.y) >= ALERT_DEPTH]
        threat = next((unit for unit in near if unit.born_tick not in self._answered), None)
        if threat:
            spell = next((card for card in hand if card.kind is Kind.SPELL), None)
            if spell and not any(card.beats(threat.card) for card in troops):
                move = self._aim(spell, threat.x, self._depth(threat.y) + 0.06)
            else:
                move = self._answer(threat, troops)
            if move.card.cost > resource:
                return None
            self._answered.add(threat.born_tick)
            return move
        if resource < ATTACK_RESOURCE:
            return None
        card = max(troops, key=lambda card: (card.cost, card.health))
        left, right = duel.towers[2 - 2 * self.side : 4 - 2 * self.side]
        lane = int(right < left) if left != right else self._rng.randrange(2)
        return self._aim(card, LANE_X[lane], ATTACK_DEPTH[card.kind])

    def _answer(self, threat: Unit, troops: list[Card]) -> Move:
        def merit(card: Card) -> tuple[int, int, float]:
            return card.beats(threat.card) - threat.card.beats(card), -card.cost, card.health

        card = max(troops, key=merit)
        depth = self._depth(threat.y) + STAND_OFF[card.kind]
        return self._aim(card, LANE_X[lane_at(threat.x)], min(depth, 0.42))

    def _aim(self, card: Card, x: float, depth: float) -> Move:
        depth += self._rng.gauss(0, 0.008)
        if card.kind is not Kind.SPELL:
            depth = max(depth, 0.04)
        y = y_at(min(depth, 0.48), self.side)
        return Move(self.side, card, x + self._rng.uniform(-0.07, 0.07), y)

    def _depth(self, y: float) -> float:
        return depth_of(y, self.side)
