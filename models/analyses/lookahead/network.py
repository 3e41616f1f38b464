"""A small perceptron that gives a prior for each move, and the mover's chance of winning.

Search runs it in numpy, and so never loads torch. Training runs the same `forward` on tensors.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from kibitz.core.arrays import Bools, Floats

HIDDEN = (192, 128)
ILLEGAL_LOGIT = -1e4


@dataclass(frozen=True, eq=False)
class SearchNetwork:
    weights: Mapping[str, Floats]

    @classmethod
    def fresh(
        cls, feature_count: int, move_count: int, seed: int, *, dual: bool
    ) -> "SearchNetwork":
        """Return a network with random weights.

        A dual network has one trunk under both heads; otherwise each head has its own.
        """
        rng, weights = np.random.default_rng(seed), {}

        def add(name: str, inputs: int, outputs: int, gain: float) -> None:
            weights[f"{name}.weight"] = rng.normal(0, gain / inputs**0.5, (inputs, outputs))
            weights[f"{name}.bias"] = np.zeros(outputs)

        for trunk in ("policy",) if dual else ("policy", "value"):
            for layer, sizes in enumerate(pairwise((feature_count, *HIDDEN))):
                add(f"{trunk}.{layer}", *sizes, gain=2**0.5)
        add("policy.head", HIDDEN[-1], move_count, gain=0.01)
        add("value.head", HIDDEN[-1], 1, gain=0.01)
        return cls({name: value.astype(np.float32) for name, value in weights.items()})

    def __call__(
        self, features: Floats, legal: Bools, temperature: float = 1.0
    ) -> tuple[Floats, Floats]:
        """Return the priors, `[B, moves]`, and the mover's win chances, `[B]`.

        `features` is `[B, features]`, and `legal` is `[B, moves]`.
        """
        logits, value_logits = forward(self.weights, features, legal)
        odds = np.exp((logits - logits.max(axis=1, keepdims=True)) / temperature)
        return odds / odds.sum(axis=1, keepdims=True), (1 + np.tanh(value_logits / 2)) / 2


def forward(weights: Mapping[str, Any], features: Any, legal: Any) -> tuple[Any, Any]:
    """Return the logits of the moves and of winning, using only what numpy and torch share."""

    def linear(name: str, inputs: Any) -> Any:
        return inputs @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def trunk(name: str) -> Any:
        hidden = features
        for layer in range(len(HIDDEN)):
            hidden = linear(f"{name}.{layer}", hidden).clip(min=0)
        return hidden

    for_policy = trunk("policy")
    for_value = trunk("value") if "value.0.weight" in weights else for_policy
    logits = linear("policy.head", for_policy) + ILLEGAL_LOGIT * ~legal
    return logits, linear("value.head", for_value)[:, 0]
