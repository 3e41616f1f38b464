"""Duel as a game of turns, for a search: the sides take it in turn to play a card or wait.

A move is a card, a lane and one of four depths. Lanes are numbered from the mover's target, the
weaker of the other side's towers, so that a position and its mirror image are one to learn.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from kibitz.core.arrays import Floats
from kibitz.core.duel.cards import CARD_NAMED, CARDS, Card, Kind
from kibitz.core.duel.encoding import encode, target_lane
from kibitz.core.duel.replay import Replay
from kibitz.core.duel.rules import LANE_X, TICK_S, Duel, Move, depth_of, lane_at, y_at
from kibitz.core.rules import Play, RecordedRules

TURN_TICKS = 3
TROOP_DEPTHS, SPELL_DEPTHS = (0.07, 0.19, 0.31, 0.42), (-0.06, 0.08, 0.22, 0.35)
WAIT = 0


class Turn(NamedTuple):
    """A position for the search: the state of the match, and the side to move."""

    duel: Duel
    side: int


class _Choice(NamedTuple):
    card: Card
    off_target: int
    depth: float


CHOICES = dict(
    enumerate(
        (
            _Choice(card, off_target, depth)
            for card, off_target in product(CARDS, (0, 1))
            for depth in (SPELL_DEPTHS if card.kind is Kind.SPELL else TROOP_DEPTHS)
        ),
        start=WAIT + 1,
    )
)
MOVES_OF = {
    name: [n for n, each in CHOICES.items() if each.card.name == name] for name in CARD_NAMED
}


class DuelRules(RecordedRules[Turn]):
    move_count = 1 + len(CHOICES)
    action_ids = tuple(CARD_NAMED)
    turn_s = 2 * TURN_TICKS * TICK_S

    def start(self, seed: int) -> Turn:
        return Turn(Duel.deal(seed), 0)

    def to_move(self, position: Turn) -> int:
        return position.side

    def legal_moves(self, position: Turn) -> list[int]:
        moves = [WAIT]
        for card in position.duel.playable(position.side):
            moves += MOVES_OF[card.name]
        return moves

    def step(self, position: Turn, move: int) -> Turn:
        """Return the position after a move. A side that can afford nothing is passed over."""
        duel, side = position.duel.copy(), position.side
        if move != WAIT:
            duel.play(placed(position, move))
        while True:
            side = 1 - side
            for _ in range(TURN_TICKS):
                duel.step()
                if duel.over:
                    return Turn(duel, side)
            if duel.playable(side):
                return Turn(duel, side)

    def result(self, position: Turn) -> float | None:
        duel = position.duel
        return {0: 1.0, 1: 0.0, None: 0.5}[duel.leader] if duel.over else None

    def encode(self, position: Turn) -> Floats:
        return encode(*position)

    def quick_move(self, position: Turn, rng: random.Random) -> int:
        """Meet the nearest foe with a counter unless a friend is there; attack on a full gauge."""
        duel, side = position
        cards, target = duel.playable(side), target_lane(duel, side)
        guarded = {unit.lane for unit in duel.units if unit.side == side}
        foes = [u for u in duel.units if u.side != side and u.lane not in guarded]
        foe = max(foes, key=lambda unit: depth_of(unit.y, side), default=None)
        if cards and foe and depth_of(foe.y, side) > -0.1:
            cards, lane = [c for c in cards if c.beats(foe.card)] or cards, foe.lane
        elif duel.resource[side] >= 9:
            cards, lane = [card for card in cards if card.kind is not Kind.SPELL], target
        else:
            return WAIT
        first = MOVES_OF[rng.choice(cards).name][0]
        return first + (lane != target) * len(TROOP_DEPTHS) + rng.randrange(len(TROOP_DEPTHS))

    def replay(self, plays: Sequence[Play], moments: Iterable[tuple[float, int]]) -> Iterator[Turn]:
        replay = Replay(plays)
        return (Turn(replay.at(t), side) for t, side in moments)

    def replays_exactly(self, plays: Sequence[Play]) -> bool:
        """Return whether the game itself wrote the labels, which then all carry its seed."""
        return all("seed" in play.extra for play in plays)

    def move_of(self, position: Turn, play: Play | None) -> int | None:
        if play is None:
            return WAIT
        playable = position.duel.playable(play.side)
        if not (play.board_xy and CARD_NAMED.get(play.action_id) in playable):
            return None
        x, y = play.board_xy

        def distance(move: int) -> tuple[bool, float]:
            there = placed(position, move)
            return lane_at(there.x) != lane_at(x), abs(there.y - y)

        return min(MOVES_OF[play.action_id], key=distance)

    def play_of(self, position: Turn, move: int) -> Play | None:
        if move == WAIT:
            return None
        side, card, x, y = placed(position, move)
        return Play(round(position.duel.tick * TICK_S, 3), side, card.name, (x, y))


def placed(position: Turn, move: int) -> Move:
    (duel, side), (card, off_target, depth) = position, CHOICES[move]
    return Move(side, card, LANE_X[target_lane(duel, side) ^ off_target], y_at(depth, side))


RULES = DuelRules()
