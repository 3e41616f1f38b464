"""Cutting a team's roles into three or four lines, and how likely each cut is.

With depth and width each scaled to unit spread, the k roles of a line, from one wing to the
other, are modelled as

    depthᵢ = d + bow · qᵢ + noise,      widthᵢ = spacing · (i − (k + 1) / 2) + noise,

where q is a parabola, one higher on the wings than in the middle. The line's depth d, its bow and
its spacing have Gaussian priors and are integrated out, which charges each extra line its price.
Width matters since depth alone cannot tell advanced full-backs from a line of their own.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import softmax

from kibitz.core.arrays import Floats, Ints

DEPTH_NOISE, WIDTH_NOISE = 0.2, 0.25
DEPTH_SPREAD = 1.2
BOW, BOW_SPREAD = 0.15, 0.3
SPACING, SPACING_SPREAD = 1.0, 0.3
UNUSUAL = 4.0
"""A formation's penalty, in nats, for each player by whom it is unlike those that teams play."""


@dataclass(frozen=True, eq=False)
class Lines:
    """A team's roles cut into lines, with the formation's name."""

    name: str
    labels: Ints
    """`[roles]`, each one's line, from the back."""
    chances: dict[str, float]
    """The probability of each formation, likeliest first."""


def name_of(counts: Iterable[int]) -> str:
    return "-".join(map(str, counts))


def fit_lines(depth_width: Floats) -> Lines:
    """Return the likeliest cut of the roles into lines.

    `depth_width` is `[roles, 2]`, where depth grows towards the goal that the team attacks.
    """
    order, total = np.argsort(depth_width[:, 0]), len(depth_width)
    roles = (depth_width - depth_width.mean(axis=0))[order] / (depth_width.std(axis=0) + 1e-9)
    line_costs = {size: _line_costs(roles, size).tolist() for size in range(1, total + 1)}
    costs = {
        counts: prior + sum(line_costs[size][at] for size, at in zip(counts, starts, strict=True))
        for counts, starts, prior in _formations(total)
    }
    ranked = sorted(costs, key=costs.__getitem__)
    chances = softmax([-costs[counts] for counts in ranked]).tolist()
    labels = np.repeat(np.arange(len(ranked[0])), ranked[0])[np.argsort(order)]
    return Lines(name_of(ranked[0]), labels, dict(zip(map(name_of, ranked), chances, strict=True)))


def counts_by_share(sizes: Ints, players: int) -> Ints:
    """Share the players out by cluster size, largest remainders first, as the paper does."""
    exact = sizes * players / sizes.sum()
    counts: Ints = exact.astype(int)
    counts[np.argsort(counts - exact, kind="stable")[: players - counts.sum()]] += 1
    return counts


@cache
def _formations(players: int) -> list[tuple[tuple[int, ...], tuple[int, ...], float]]:
    """Return each formation's line sizes, the first role of each line, and its prior cost."""
    found = []
    for lines in (3, 4) if players > 6 else (2, 3) if players > 2 else (1,):
        for cuts in combinations(range(1, players), lines - 1):
            counts = tuple(end - start for start, end in pairwise((0, *cuts, players)))
            thin_defence = max(players // 3 - counts[0], 0)
            crowding = sum(max(size - 5, 0) for size in counts) + max(counts[-1] - 3, 0) / 2
            found.append((counts, (0, *cuts), UNUSUAL * (thin_defence + crowding)))
    return found


def _line_costs(roles: Floats, size: int) -> Floats:
    """Return −log p of every run of `size` roles as one line."""
    depths, widths = sliding_window_view(roles, size, axis=0).transpose(1, 0, 2)
    across = np.argsort(widths, axis=1)
    lines = np.hstack([np.take_along_axis(each, across, axis=1) for each in (depths, widths)])
    mean, precision, log_volume = _line_model(size)
    costs: Floats = (np.vecdot((lines - mean) @ precision, lines - mean) + log_volume) / 2
    return costs


@cache
def _line_model(size: int) -> tuple[Floats, Floats, float]:
    """Return the mean, precision and log-determinant of a line's depths followed by its widths."""
    slots, none = np.arange(size) - (size - 1) / 2, np.zeros(size)
    parabola = (slots**2 - np.mean(slots**2)) / (np.ptp(slots**2) or 1)
    level, bow, spacing = np.r_[none + 1, none], np.r_[parabola, none], np.r_[none, slots]
    factors = np.array([DEPTH_SPREAD * level, BOW_SPREAD * bow, SPACING_SPREAD * spacing])
    covariance = factors.T @ factors + np.diag(np.repeat([DEPTH_NOISE, WIDTH_NOISE], size) ** 2)
    log_volume = float(np.linalg.slogdet(covariance).logabsdet)
    return BOW * bow + SPACING * spacing, np.linalg.inv(covariance), log_volume
