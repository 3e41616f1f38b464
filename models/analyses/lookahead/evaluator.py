"""Evaluating the search's leaves, by a network, by rollouts or by both."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.core.rules import Rules
from kibitz.models.analyses.lookahead.generations import SEARCH_SETTINGS, Generation, SearchSettings
from kibitz.models.analyses.lookahead.network import SearchNetwork


@dataclass(frozen=True)
class LeafEvaluator:
    rules: Rules[Any]
    network: SearchNetwork | None = None
    settings: SearchSettings = SEARCH_SETTINGS[Generation.PLAIN]
    rng: random.Random = field(default_factory=lambda: random.Random(0))

    def __call__(self, positions: Sequence[Any]) -> tuple[Floats, Bools, Floats]:
        """Return the priors and legality, `[B, moves]`, and side 0's win chance, `[B]`.

        The positions must be unfinished.
        """
        legal = legal_mask(self.rules, positions)
        priors, chances = self._ask_network(positions, legal)
        if weight := self.settings.rollout_weight:
            ends = [self._roll_out(position) for position in positions]
            results = np.array([self.rules.result(end) for end in ends], float)
            if len(cut_short := np.flatnonzero(np.isnan(results))):
                results[cut_short] = self._ask_network([ends[n] for n in cut_short], legal[:1])[1]
            chances = (1 - weight) * chances + weight * results
        return priors, legal, chances

    def _ask_network(self, positions: Sequence[Any], legal: Bools) -> tuple[Floats, Floats]:
        if self.network is None:
            return legal / legal.sum(axis=1, keepdims=True), np.full(len(positions), 0.5)
        features = np.array([self.rules.encode(position) for position in positions])
        priors, chances = self.network(features, legal, self.settings.temperature)
        sides = [self.rules.to_move(position) for position in positions]
        return priors, np.where(sides, 1 - chances, chances)

    def _roll_out(self, position: Any) -> Any:
        rules, turns = self.rules, 0
        while turns != self.settings.rollout_turns and rules.result(position) is None:
            position, turns = rules.step(position, rules.quick_move(position, self.rng)), turns + 1
        return position


def legal_mask(rules: Rules[Any], positions: Sequence[Any]) -> Bools:
    legal = np.zeros((len(positions), rules.move_count), bool)
    for row, position in zip(legal, positions, strict=True):
        row.put(rules.legal_moves(position), True)
    return legal
