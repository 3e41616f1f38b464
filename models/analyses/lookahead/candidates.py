"""What a search has found: the candidates in one position, and the worth of a move played."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from kibitz.core.rules import Play, RecordedRules
from kibitz.models.analyses.lookahead.evaluator import LeafEvaluator
from kibitz.models.analyses.lookahead.tree import Node, simulate

LEAVES = 8
"""How many leaves are evaluated at a time."""
LINE_PLAYS = 6


@dataclass(frozen=True)
class Candidate:
    """A move at the root of a search, with what the search found of it."""

    move: int
    play: Play | None
    """None for waiting."""
    visits: int
    prior: float
    win_chance: float
    line: tuple[Play, ...]
    """What is expected, from this move on; waits are left out."""


def grow(
    evaluator: LeafEvaluator, root: Node, simulations: int, first: int | None = None
) -> Iterator[int]:
    """Run simulations from `root`, and yield how many have been done after each batch."""
    if root.untried is None:
        simulate(evaluator, [root])
    for done in range(0, simulations, LEAVES):
        leaves = min(LEAVES, simulations - done)
        simulate(evaluator, [root], leaves, first)
        yield done + leaves


def candidates(rules: RecordedRules[Any], root: Node) -> tuple[Candidate, ...]:
    """Return the moves that were tried at the root, the most visited first."""

    def candidate(child: Node) -> Candidate:
        steps = [(root.position, child.move), *child.line()]
        plays = [rules.play_of(position, move) for position, move in steps]
        line = tuple(islice(filter(None, plays), LINE_PLAYS))
        return Candidate(
            child.move, plays[0], child.visits, child.prior, child.chance(root.side), line
        )

    found = map(candidate, root.children)
    return tuple(sorted(found, key=lambda each: (-each.visits, -each.win_chance)))


def searched(
    evaluator: LeafEvaluator, position: Any, simulations: int, first: int | None = None
) -> Node:
    root = Node(evaluator.rules, position)
    for _ in grow(evaluator, root, simulations, first):
        pass
    return root


def regret(
    evaluator: LeafEvaluator, position: Any, played: int, simulations: int
) -> tuple[int, float]:
    """Return the best move, and how much win chance `played` gives away beside it.

    The two are searched again, equally and afresh: the move that won the first search won it partly
    by luck.
    """
    best = searched(evaluator, position, simulations).best.move
    if best == played:
        return best, 0.0
    roots = (searched(evaluator, position, simulations // 2, move) for move in (best, played))
    at_best, as_played = (root.best.chance(root.side) for root in roots)
    return best, at_best - as_played
