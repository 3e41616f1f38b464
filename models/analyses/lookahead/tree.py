"""Monte Carlo tree search with PUCT. Leaves are evaluated in batches, from one tree or many."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from kibitz.core.rules import Rules
from kibitz.models.analyses.lookahead.evaluator import LeafEvaluator


class Node:
    __slots__ = (
        "children",
        "move",
        "position",
        "prior",
        "result",
        "side",
        "untried",
        "visits",
        "wins",
    )

    def __init__(
        self, rules: Rules[Any], position: Any, move: int = -1, prior: float = 1.0
    ) -> None:
        self.position, self.move, self.prior = position, move, prior
        self.side, self.result = rules.to_move(position), rules.result(position)
        self.children: list[Node] = []
        self.untried: list[tuple[float, int]] | None = None
        """(prior, move), the likeliest last. None until the node has been evaluated."""
        self.visits = 0
        self.wins = [0.0, 0.0]
        """By side. A visit counts at once and its outcome later, so until then it is a loss for
        both, which spreads a batch over the tree."""

    def chance(self, side: int) -> float:
        return self.wins[side] / self.visits

    @property
    def best(self) -> "Node":
        return max(self.children, key=lambda child: (child.visits, child.chance(self.side)))

    def line(self) -> Iterator[tuple[Any, int]]:
        """Yield the expected play from here, as positions with their moves."""
        node = self
        while node.children:
            yield node.position, node.best.move
            node = node.best

    def child(self, rules: Rules[Any], move: int) -> "Node":
        for child in self.children:
            if child.move == move:
                return child
        untried = self.untried or []
        prior, _ = untried.pop([each for _, each in untried].index(move))
        self.children.append(Node(rules, rules.step(self.position, move), move, prior))
        return self.children[-1]

    def choose(self, rules: Rules[Any], exploration: float) -> "Node":
        """Return the child to visit next: argmax Q + c · P · √N / (1 + n).

        An untried move is taken to be as good as the mean. So of the untried only the likeliest can
        win, and the rest cost nothing.
        """
        side, scale = self.side, exploration * math.sqrt(self.visits)
        chosen, top = None, -1.0
        if self.untried:
            top = self.wins[side] / sum(self.wins) + scale * self.untried[-1][0]
        for child in self.children:
            score = child.wins[side] / child.visits + scale * child.prior / (1 + child.visits)
            if score > top:
                chosen, top = child, score
        return chosen or self.child(rules, (self.untried or [])[-1][1])


def simulate(
    evaluator: LeafEvaluator, roots: Sequence[Node], leaves: int = 1, first: int | None = None
) -> None:
    """Add `leaves` visits to each tree, or one to a new tree; all through `first`, if given."""
    paths = [
        _descend(evaluator, root, first)
        for root in roots
        for _ in range(1 if root.untried is None else leaves)
    ]
    chances = {path[-1]: path[-1].result for path in paths}
    if unfinished := [leaf for leaf, result in chances.items() if result is None]:
        priors, legal, evaluated = evaluator([leaf.position for leaf in unfinished])
        chances.update(zip(unfinished, evaluated.tolist(), strict=True))
        for leaf, row, allowed in zip(unfinished, priors, legal, strict=True):
            moves = np.flatnonzero(allowed)
            leaf.untried = sorted(zip(row[moves].tolist(), moves.tolist(), strict=True))
    for path in paths:
        chance = chances[path[-1]] or 0.0
        for node in path:
            node.wins[0] += chance
            node.wins[1] += 1 - chance


def _descend(evaluator: LeafEvaluator, node: Node, first: int | None) -> list[Node]:
    path = [node]
    node.visits += 1
    while node.untried is not None:
        if first is not None and len(path) == 1:
            node = node.child(evaluator.rules, first)
        else:
            node = node.choose(evaluator.rules, evaluator.settings.exploration)
        node.visits += 1
        path.append(node)
    return path
