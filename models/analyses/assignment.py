"""The cheapest phase for every row when a switch has a price: Viterbi's recursion, exactly.

    V[t, k] = cost[t, k] + min(V[t − 1, k], min_j V[t − 1, j] + switch[t])

A Python loop over the rows would take most of a fit's time. The recursion is linear in the
(min, +) algebra, so √T chunks advance side by side and are then joined: 3√T steps, not T.
"""

import math

import numpy as np

from kibitz.core.arrays import Floats, Ints


def cheapest_labels(costs: Floats, switch_costs: Floats) -> Ints:
    """Return each row's phase, `[T]`, on the path of least total cost.

    `costs` is `[T, K]`. `switch_costs`, `[T]`, is for changing phase on entering each row.
    """
    totals = _totals(costs, switch_costs)
    rows = np.arange(len(costs))
    switched = totals[:-1] > (totals[:-1].min(axis=1) + switch_costs[1:])[:, None]
    entered = np.zeros(costs.shape, int)
    entered[1:] = np.maximum.accumulate(switched * rows[1:, None], axis=0)
    labels, end = np.empty(len(costs), int), len(costs)
    while end:
        phase = totals[end - 1].argmin()
        start = entered[end - 1, phase]
        labels[start:end], end = phase, start
    return labels


def capped(costs: Floats, switch_cost: float, window: int) -> Floats:
    """Return the costs, `[T, K]`, with a limit on what one row may count against a phase.

    One odd row is in `window` windows. With the limit, they cannot pay for a switch there and back.
    """
    least = costs.min(axis=1, keepdims=True)
    return np.minimum(costs, least + switch_cost / (window + 1)) if switch_cost else costs


def advance(totals: Floats, costs: Floats, switch_cost: Floats | float) -> Floats:
    """Return the totals after one more row of the recursion. The phases are on the first axis."""
    return np.asarray(np.minimum(totals, totals.min(axis=0) + switch_cost) + costs)


def _totals(costs: Floats, switch_costs: Floats) -> Floats:
    """Return V, `[T, K]`: the least cost of reaching each row in each phase."""
    rows, phases = costs.shape
    length = math.isqrt(rows) + 1
    chunks = -(-rows // length)
    spare = (0, chunks * length - rows)
    by_step = np.pad(costs, (spare, (0, 0))).reshape(chunks, length, phases).transpose(1, 2, 0)
    steps = list(
        zip(by_step.copy(), np.pad(switch_costs, spare).reshape(chunks, -1).T, strict=True)
    )

    # crossing[k, j, c]: the least cost of chunk c, from phase j before it to k at its end.
    crossing: Floats = np.where(np.eye(phases), 0, np.inf)[..., None]
    for cost, switch_cost in steps:
        crossing = advance(crossing, cost[:, None], switch_cost)
    totals: Floats = np.zeros((phases, chunks))
    for chunk in range(1, chunks):
        totals[:, chunk] = (crossing[..., chunk - 1] + totals[:, chunk - 1]).min(axis=1)
    history = [totals := advance(totals, cost, switch_cost) for cost, switch_cost in steps]
    return np.array(history).transpose(2, 0, 1).reshape(-1, phases)[:rows]
