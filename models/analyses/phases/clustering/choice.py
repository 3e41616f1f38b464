"""How many phases, and how wide a window.

The silhouette measures distance, so it cannot see phases that differ in how their features are
tied. Both choices weigh likelihood against parameters instead.
"""

from collections.abc import Mapping

import numpy as np

from kibitz.core.arrays import Ints
from kibitz.models.analyses.phases.clustering.gaussians import estimate
from kibitz.models.analyses.phases.clustering.windows import RowWindows

COST_OF_PARAMETER = 0.7
MIN_GAIN = 0.03
"""A share of all that phases explain. Real play is never Gaussian, so one more always helps."""


def choose_count(
    costs: Mapping[int, float], windows: RowWindows, memory: float, switch_cost: float
) -> int:
    """Return the number of phases with the least cost once each phase is charged a price.

    A phase must pay for its parameters, and for one more switch, since the search was free to put
    it anywhere. Dependent rows flatter a mean or a covariance τ times over; a tie across time
    models that dependence, and is flattered only by the windows' overlap.
    """
    n, w = windows.features, windows.width
    parameters = memory * n * (n + 3) / 2 + min(memory, w) * (w - 1) * n**2
    explained = max(costs.values()) - min(costs.values())
    price = max(COST_OF_PARAMETER * parameters + switch_cost, MIN_GAIN * explained)
    return min(costs, key=lambda count: costs[count] + price * count)


def choose_window(windows: RowWindows, labels: Ints) -> int:
    """Return the width, up to that of `windows`, that best predicts a row from those before it.

    That is comparable across widths, which the windows' own likelihood is not.
    """
    features, widest = windows.features, windows.width
    moments = windows.moments_by_phase(labels)
    covariances = estimate(moments, moments.sum(axis=0))[1]
    # The squares of a Cholesky factor's diagonal are each variance given all that come before.
    spreads = np.linalg.cholesky(covariances).diagonal(0, 1, 2)
    costs = (moments[:, 0, 0] @ np.log(spreads)).reshape(widest, features).sum(axis=1)
    price = max(len(moments) * features**2, MIN_GAIN * np.ptp(costs))
    return int(np.argmin(costs + price * np.arange(widest))) + 1
