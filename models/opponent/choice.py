"""The conditional logit, which picks one of several options by their features.

p(option) = exp(w · features(option)) / Σ exp(w · features(other option))
"""

from typing import Any

import numpy as np

from kibitz.core.arrays import Floats, Ints


def softmax(scores: Floats) -> Floats:
    """Along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


def fit_weights(
    features: Any, sizes: Ints, chosen: Ints, prior: Floats, stiffness: Floats | float
) -> Floats:
    """The `w` that minimises −Σ log p(chosen) + ½ Σ stiffness · (w − prior)².

    `features` is `[options, len(w)]`, dense or sparse. Choice n has the next `sizes[n]` rows, and
    `chosen[n]` counts from the first of them.
    """
    from scipy.optimize import minimize

    starts = np.cumsum(sizes) - sizes
    picked = starts + chosen

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = features @ weights
        scores -= np.maximum.reduceat(scores, starts).repeat(sizes)
        odds = np.exp(scores)
        totals = np.add.reduceat(odds, starts)
        errors = odds / totals.repeat(sizes)
        errors[picked] -= 1
        pull = stiffness * (weights - prior)
        value = np.log(totals).sum() - scores[picked].sum() + pull @ (weights - prior) / 2
        return value, features.T @ errors + pull

    return np.asarray(minimize(loss, prior, jac=True, method="L-BFGS-B", tol=1e-6).x)
