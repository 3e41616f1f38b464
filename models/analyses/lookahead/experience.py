"""What a network learns from: self-play, or recorded matches."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.rules import Play, RecordedRules, Rules
from kibitz.models.analyses.lookahead.evaluator import LeafEvaluator, legal_mask
from kibitz.models.analyses.lookahead.generations import SEARCH_SETTINGS, Generation
from kibitz.models.analyses.lookahead.network import SearchNetwork
from kibitz.models.analyses.lookahead.players import Games, Player, by_policy, by_search

TRACE = 0.93
"""λ, in TD(λ): how much of a turn's return is the next turn's return, rather than its estimate."""
ZERO_SIMULATIONS = 16
LOOKS_PER_TURN = 6


@dataclass(frozen=True, eq=False)
class Experience:
    """Training data from N turns. Chances are for the side that moved."""

    features: Floats
    legal: Bools
    policies: Floats
    moves: Ints
    chances: Floats
    """The win chances as the player estimated them then."""
    returns: Floats
    """The win chances with hindsight: the TD(λ) returns."""

    def __len__(self) -> int:
        return len(self.moves)

    @classmethod
    def joined(cls, parts: Sequence["Experience"]) -> "Experience":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


def self_play(
    rules: Rules[Any],
    network: SearchNetwork,
    generation: Generation,
    count: int,
    seed: Sequence[int],
) -> Experience:
    rng = np.random.default_rng(seed)
    player: Player = partial(by_policy, rules, network)
    if generation is Generation.ZERO:
        evaluator = LeafEvaluator(rules, network, SEARCH_SETTINGS[generation])
        player = partial(by_search, evaluator, ZERO_SIMULATIONS, noise=rng)
    games = Games(rules, rng.integers(1 << 32, 1 << 62, count).tolist())
    turns = list(games.play((player, player), rng))
    ahead, parts = games.results, []
    for numbers, side, seen, moves in reversed(turns):
        returns = 1 - ahead[numbers] if side else ahead[numbers]
        blend = TRACE * returns + (1 - TRACE) * seen.chances
        ahead[numbers] = 1 - blend if side else blend
        parts.append(
            Experience(seen.features, seen.legal, seen.policies, moves, seen.chances, returns)
        )
    return Experience.joined(parts)


def recorded(rules: RecordedRules[Any], plays: Sequence[Play]) -> Experience:
    """Return both sides' turns in a recorded match, sampled at several offsets within a turn.

    A turn's move is what was played before the next turn. The returns are NaN: a few matches would
    teach a value network only to recognise them.
    """
    times_s = np.arange(0, plays[-1].t + 1e-3, rules.turn_s / LOOKS_PER_TURN).round(3).tolist()
    moments = [(t, side) for t in times_s for side in (0, 1)]
    positions, moves = [], []
    for (t, side), position in zip(moments, rules.replay(plays, moments), strict=True):
        soon = (p for p in plays if p.side == side and -1e-3 < p.t - t < rules.turn_s - 1e-3)
        has_choice = rules.result(position) is None and len(rules.legal_moves(position)) > 1
        if has_choice and (move := rules.move_of(position, next(soon, None))) is not None:
            positions.append(position)
            moves.append(move)
    features = np.array([rules.encode(position) for position in positions])
    policies, unknown = (
        np.eye(rules.move_count, dtype=np.float32)[moves],
        np.full(len(moves), np.nan),
    )
    return Experience(
        features, legal_mask(rules, positions), policies, np.array(moves), unknown, unknown
    )
