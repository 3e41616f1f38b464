"""Toeplitz inverse covariance-based clustering (Hallac, Vare, Boyd and Leskovec, 2017).

    minimise  Σ_t −log N(X_t; μ_k(t), Θ_k(t)⁻¹) + β · switches + sparsity of each Θ

X_t is the window round row t. Fitting the Θ and assigning the rows alternate.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from kibitz.core.arrays import Ints
from kibitz.models.analyses.assignment import capped, cheapest_labels
from kibitz.models.analyses.phases.clustering.gaussians import Gaussians, estimate, unstructured
from kibitz.models.analyses.phases.clustering.toeplitz import ToeplitzLasso
from kibitz.models.analyses.phases.clustering.windows import RowWindows

MAX_ROUNDS = 10
SETTLED = 0.002
"""The share of rows that may still be changing phase."""
SPARSITY = 0.1
SWITCH = 0.6
STRETCH_ROWS = (100, 600)
MAX_STRETCHES = 40


def alternate(
    windows: RowWindows, labels: Ints, switch_cost: float, progress: Callable[[float], None]
) -> tuple[Gaussians, Ints]:
    """Fit the models and assign the rows in turn, from first labels `[T]`, and return both.

    It stops rather than lose a phase.
    """
    phases = int(labels.max()) + 1
    lasso = ToeplitzLasso(phases, windows.features, windows.width)
    for done in range(MAX_ROUNDS):
        model = fit_models(windows, labels, partial(progress, done / MAX_ROUNDS), lasso)
        costs = capped(windows.costs(model), switch_cost, windows.width)
        new = cheapest_labels(costs, switch_cost * windows.continues)
        if not np.bincount(new, minlength=phases).all():
            break
        labels, changed = new, np.mean(new != labels)
        if changed <= SETTLED:
            break
    return model, labels


def fit_models(
    windows: RowWindows,
    labels: Ints,
    tick: Callable[[], None],
    lasso: ToeplitzLasso | None = None,
) -> Gaussians:
    """Return a sparse block-Toeplitz Gaussian for each phase.

    λ = `SPARSITY` · √(log p / N), on each phase's correlations, so that it needs no units.
    """
    moments = windows.moments_by_phase(labels)
    means, covariances = estimate(moments, moments.sum(axis=0))
    phases, size = means.shape
    variances = covariances.diagonal(0, 1, 2).reshape(phases, windows.width, -1).mean(axis=1)
    spreads = np.tile(np.sqrt(variances), windows.width)
    scales = spreads[:, :, None] * spreads[:, None]
    sparsity = SPARSITY * np.sqrt(math.log(size + 1) / moments[:, 0, 0])
    lasso = lasso or ToeplitzLasso(phases, windows.features, windows.width)
    return Gaussians(means, lasso.solve(covariances / scales, sparsity, tick=tick) / scales)


def memory_rows(windows: RowWindows) -> float:
    """Return τ: how many windows it takes to learn what one independent window would tell.

    It is the integrated autocorrelation time of the cost, in stretches short enough to be mostly
    one phase. Overlapping windows, a smooth signal and a high sampling rate all raise it.
    """
    rows = np.arange(len(windows.rows))
    length = int(np.clip(len(rows) // 12, *STRETCH_ROWS))
    stretches = np.array_split(rows, max(len(rows) // length, 1))
    whole, times = windows.moments(rows), []
    for stretch in stretches[:: len(stretches) // MAX_STRETCHES + 1]:
        model = unstructured(windows.moments(stretch)[None], whole)
        costs = model.distances(windows.rows[stretch])[:, 0] * windows.weights[stretch]
        costs -= costs.mean()
        lagged = np.correlate(costs, costs, "full")[len(costs) - 1 :]
        if lagged[0] > 1e-6:
            times.append(2 * lagged[: np.argmax(lagged <= 0)].sum() / lagged[0] - 1)
    return max(float(np.median(times or [1])), 1)


def switch_cost_for(windows: RowWindows, memory: float) -> float:
    """Return the cost of a switch, β = 0.6 τ √n log T.

    That is more than the run of luck that T rows give a wrong phase.
    """
    return SWITCH * memory * math.sqrt(windows.features) * math.log(len(windows.rows))
