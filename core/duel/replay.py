"""A match of Duel, played again from both sides' labels."""

import math
from collections import deque
from collections.abc import Sequence

from kibitz.core.duel.cards import CARD_NAMED, CARDS, Card, Kind
from kibitz.core.duel.rules import RIVER_HALF_WIDTH, TICK_S, Duel, Move, depth_of, y_at
from kibitz.core.errors import KibitzError
from kibitz.core.rules import Play

SLACK = 1.0
"""A label may be a little early, so a card may cost this much more than the gauge holds."""


class Replay:
    """A match of Duel that is simulated forward from its labelled plays."""

    def __init__(self, plays: Sequence[Play]) -> None:
        self._waiting, self._duel = deque(plays), _deal(plays)

    def at(self, t: float) -> Duel:
        """Return the position at `t`, with the plays before it made. Ask in time order."""
        duel, waiting, tick = self._duel, self._waiting, math.floor(t / TICK_S + 0.5)
        while not duel.over:
            while waiting and waiting[0].t < min(t - 1e-4, (duel.tick + 0.5) * TICK_S):
                self._make(waiting.popleft())
            if duel.tick >= tick:
                break
            duel.step()
        return duel.copy()

    def _make(self, play: Play) -> None:
        if play.action_id not in CARD_NAMED or play.board_xy is None:
            raise KibitzError(f"{_named(play)} is not one of Duel's cards with a place")
        duel, side, card = self._duel, play.side, CARD_NAMED[play.action_id]
        if card not in duel.hand(side):
            raise KibitzError(f"{_named(play)} was not in the hand; a move before it has no label")
        if card.cost > duel.resource[side] + SLACK:
            raise KibitzError(
                f"{_named(play)} cost more than the gauge held;"
                " check the labels before it, and where the match starts"
            )
        x, y = (min(max(value, 0), 1) for value in play.board_xy)
        if card.kind is not Kind.SPELL and depth_of(y, side) < RIVER_HALF_WIDTH:
            y = y_at(RIVER_HALF_WIDTH + 1e-6, side)
        owed = max(card.cost - duel.resource[side], 0)
        duel.resource[side] = max(duel.resource[side], card.cost)
        duel.play(Move(side, card, x, y))
        duel.resource[side] -= owed


def _deal(plays: Sequence[Play]) -> Duel:
    """Return the starting position, dealt by the seed that recorded labels carry.

    Without a seed, each deck is in the order first played. That order allows the same plays, and
    gives the true hand from a side's fourth play on.
    """
    if isinstance(seed := next((p.extra["seed"] for p in plays if "seed" in p.extra), None), int):
        return Duel.deal(seed)

    def deck(side: int) -> list[Card]:
        played = (CARD_NAMED.get(play.action_id) for play in plays if play.side == side)
        return list(dict.fromkeys([*filter(None, played), *CARDS]))

    return Duel([deck(0), deck(1)])


def _named(play: Play) -> str:
    whose = "opponent's" if play.side else "player's"
    return f"{play.t:.1f} s into the match, the {whose} {play.action_id!r}"
