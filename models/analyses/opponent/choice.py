"""The conditional logit, which picks one of several options by their features.

p(option) = exp(w · features(option)) / Σ exp(w · features(other option))
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class ChoiceSets:
    """Observed choices: the features of each one's options, and which option was chosen."""

    features: Any
    """`[options, len(w)]`, dense or sparse. Choice n has the next `sizes[n]` rows."""
    sizes: Ints
    chosen: Ints
    """Counted from the choice's first row."""

    def only(self, kept: Bools) -> "ChoiceSets":
        rows = np.flatnonzero(kept.repeat(self.sizes))
        return ChoiceSets(self.features[rows], self.sizes[kept], self.chosen[kept])

    def loss(self, weights: Floats) -> tuple[float, Floats]:
        """Return the negative log-likelihood, −Σ log p(chosen), and its gradient."""
        starts = np.cumsum(self.sizes) - self.sizes
        picked = starts + self.chosen
        scores = self.features @ weights
        scores -= np.maximum.reduceat(scores, starts).repeat(self.sizes)
        odds = np.exp(scores)
        totals = np.add.reduceat(odds, starts)
        errors = odds / totals.repeat(self.sizes)
        errors[picked] -= 1
        return np.log(totals).sum() - scores[picked].sum(), errors @ self.features


def softmax(scores: Floats) -> Floats:
    """Return the softmax along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def fit_weights(choices: ChoiceSets, prior: Floats, penalty: Floats | float) -> Floats:
    """Return the `w` that minimises the surprise plus ½ Σ stiffness · (w − prior)²."""
    from scipy.optimize import minimize

    # In units where every weight's curvature is alike, far fewer steps are needed.
    scale = (penalty + (choices.features**2).sum(axis=0) / 8) ** -0.5

    def loss(steps: Floats) -> tuple[float, Floats]:
        change = steps * scale
        misfit, gradient = choices.loss(prior + change)
        return misfit + (penalty * change) @ change / 2, (gradient + penalty * change) * scale

    best = minimize(loss, np.zeros(len(prior)), jac=True, method="L-BFGS-B", tol=1e-6)
    return np.asarray(prior + best.x * scale)


def best_penalty(
    choices: ChoiceSets, folds: Ints, prior: Floats, candidates: Sequence[Floats]
) -> Floats:
    """Return the candidate stiffness with the least surprise on held-out choices.

    `folds` gives each choice's fold.
    """
    splits = [(choices.only(folds != n), choices.only(folds == n)) for n in np.unique(folds)]

    def loss(penalty: Floats) -> float:
        return sum(held.loss(fit_weights(rest, prior, penalty))[0] for rest, held in splits)

    return min(candidates, key=loss) if len(splits) > 1 else candidates[-1]
