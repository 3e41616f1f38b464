"""What each action takes from the gauge, and how fast the gauge fills, as labelled play shows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.media.state import TICK_S
from kibitz.models.hand.tracker import Hands

MIN_TICKS, MAX_MISREAD = 10, 0.1
"""A level at which a card lights up needs this many ticks on each side, and this few against."""
MIN_MOVES = 3
FALL = 0.03


class Costs(NamedTuple):
    """The gauge level that each action needs, and how fast the gauge fills."""

    levels: Floats
    """`[actions]`: the level that each needs; NaN if unknown."""
    is_exact: Bools
    gauge_per_s: float


def learn_costs(
    tracks: Sequence[Hands], actions: Ints, before: Floats, after: Floats, count: int
) -> Costs:
    """Return the gauge level that each action needs, and how fast the gauge fills.

    `tracks` hold all ticks; `before` and `after` are the levels round the moves of `actions`.
    """
    all_levels = np.concatenate([each.levels for each in tracks])
    steps = np.diff(all_levels)
    filling = (steps > -FALL) & (all_levels[:-1] < 0.9)
    per_s = max(float(steps[filling].mean()) / TICK_S, 0) if filling.any() else 0.0
    levels, is_exact = np.full(count, np.nan), np.zeros(count, bool)
    cards = np.concatenate([each.actions.ravel() for each in tracks])
    ready = np.concatenate([each.ready.ravel() for each in tracks])
    card_levels = np.concatenate([each.levels.repeat(each.ready.shape[1]) for each in tracks])
    for action in range(count):
        seen = (cards == action) & np.isfinite(card_levels)
        lights_at = _boundary(card_levels[seen], ready[seen])
        own = (actions == action) & np.isfinite(before)
        if lights_at is not None:
            levels[action], is_exact[action] = lights_at, True
        elif own.sum() >= MIN_MOVES:
            # It cost no more than was there; a second move may add to the fall.
            levels[action] = min(np.median((before - after)[own]), np.percentile(before[own], 10))
    return Costs(levels, is_exact, per_s)


def _boundary(levels: Floats, ready: Bools) -> float | None:
    """Return the level that parts the unready ticks from the ready ones, if one does."""
    if min(ready.sum(), (~ready).sum()) < MIN_TICKS:
        return None
    order = np.argsort(levels)
    ready_below, unready_below = np.cumsum(ready[order]), np.cumsum(~ready[order])
    misread = ready_below / ready_below[-1] + 1 - unready_below / unready_below[-1]
    best = int(misread[:-1].argmin())
    return float(levels[order[best + 1]]) if misread[best] <= 2 * MAX_MISREAD else None
