"""Players, which decide many positions at once, and games between them, played in lockstep."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.rules import Rules
from kibitz.models.analyses.lookahead.evaluator import LeafEvaluator, legal_mask
from kibitz.models.analyses.lookahead.network import SearchNetwork
from kibitz.models.analyses.lookahead.tree import Node, simulate

NOISE_SHARE, NOISE_ALPHA = 0.25, 0.3


@dataclass(frozen=True, eq=False)
class Decisions:
    """A player's policies and win chances for B positions."""

    features: Floats
    legal: Bools
    policies: Floats
    """`[B, moves]`: how much the player likes each."""
    chances: Floats
    """`[B]`, for the side to move."""


Player = Callable[[Sequence[Any]], Decisions]


def by_policy(rules: Rules[Any], network: SearchNetwork, positions: Sequence[Any]) -> Decisions:
    features = np.array([rules.encode(position) for position in positions])
    legal = legal_mask(rules, positions)
    return Decisions(features, legal, *network(features, legal))


def by_search(
    evaluator: LeafEvaluator,
    simulations: int,
    positions: Sequence[Any],
    noise: np.random.Generator | None = None,
) -> Decisions:
    """Return the decisions of a search from each position. Its visits are the policy.

    With `noise` in the root's priors, self-play tries what its network would never think of.
    """
    rules = evaluator.rules
    roots = [Node(rules, position) for position in positions]
    simulate(evaluator, roots)
    if noise:
        for root in roots:
            _add_noise(root.untried or [], noise)
    for _ in range(simulations):
        simulate(evaluator, roots)
    policies = np.zeros((len(roots), rules.move_count), np.float32)
    for row, root in zip(policies, roots, strict=True):
        for child in root.children:
            row[child.move] = child.visits / simulations
    features = np.array([rules.encode(position) for position in positions])
    chances = np.array([root.best.chance(root.side) for root in roots])
    return Decisions(features, legal_mask(rules, positions), policies, chances)


def _add_noise(untried: list[tuple[float, int]], noise: np.random.Generator) -> None:
    extra = NOISE_SHARE * noise.dirichlet([NOISE_ALPHA] * len(untried))
    untried[:] = sorted(
        ((1 - NOISE_SHARE) * prior + more, move)
        for (prior, move), more in zip(untried, extra.tolist(), strict=True)
    )


class Games:
    """A batch of games, one for each seed, played in lockstep."""

    def __init__(self, rules: Rules[Any], seeds: Sequence[int]) -> None:
        self._rules, self._positions = rules, [rules.start(seed) for seed in seeds]

    @property
    def results(self) -> Floats:
        """Return each game's result for side 0; NaN while it goes on."""
        return np.array([self._rules.result(position) for position in self._positions], float)

    def play(
        self, players: tuple[Player, Player], rng: np.random.Generator | None = None
    ) -> Iterator[tuple[Ints, int, Decisions, Ints]]:
        """Play to the end, yielding each turn's game numbers, side, decisions and moves.

        With `rng`, moves are drawn from the policies; without, the best is played.
        """
        rules, positions = self._rules, self._positions
        going, side = list(range(len(positions))), 0
        while going := [n for n in going if rules.result(positions[n]) is None]:
            if games := [n for n in going if rules.to_move(positions[n]) == side]:
                decisions = players[side]([positions[n] for n in games])
                # An exponential race draws each move with its probability.
                race = rng.exponential(size=decisions.policies.shape) if rng else 1
                moves = (decisions.policies / race).argmax(axis=1)
                for n, move in zip(games, moves.tolist(), strict=True):
                    positions[n] = rules.step(positions[n], move)
                yield np.array(games), side, decisions, moves
            side = 1 - side


def contest(rules: Rules[Any], one: Player, other: Player, seeds: Sequence[int]) -> Floats:
    """Return `one`'s results against `other`, `[2 · seeds]`: each deal from both sides."""
    results = []
    for side, players in enumerate(((one, other), (other, one))):
        games = Games(rules, seeds)
        for _ in games.play(players):
            pass
        results.append(1 - games.results if side else games.results)
    return np.concatenate(results)
