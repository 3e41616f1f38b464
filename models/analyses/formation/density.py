"""Each point's density ρ, exactly, in memory that grows only with the number of points."""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist

from kibitz.core.arrays import Floats
from kibitz.models.analyses.formation.options import Kernel

NEIGHBOUR_SHARE = 0.02
MIN_NEIGHBOURS = 15
"""With fewer, the density of a small set is mostly sampling noise."""
SAMPLE_POINTS = 700
REACH = 6.0
"""In cut-offs. Further away, a neighbour's weight e⁻³⁶ is lost to rounding."""
NODE_STEP = 0.25
MAX_NODES = 600
BLOCK_VALUES = 1 << 17
"""Work is cut into blocks of about this many numbers, which stay in the processor's cache."""


def automatic_cutoff(points: Floats) -> float:
    """Return the distance within which a point has, on average, 2% of the others."""
    sample = np.random.default_rng(0).permutation(points)[:SAMPLE_POINTS]
    distances = pdist(sample)
    if not (distances := distances[distances > 0]).size:
        return 1.0
    share = np.clip(MIN_NEIGHBOURS / len(points), NEIGHBOUR_SHARE, 0.1)
    return float(np.quantile(distances, share))


def density(points: Floats, cutoff: float, kernel: Kernel) -> Floats:
    """Return the density ρ, `[n]`, of each of the points, `[n, dimensions]`.

    By the kernel, ρᵢ = Σⱼ≠ᵢ [dᵢⱼ < cutoff], or Σⱼ≠ᵢ exp(−(dᵢⱼ / cutoff)²).
    """
    if kernel is Kernel.COUNTING:
        inside = cutoff * (1 - 1e-12)  # the tree counts those at the radius too
        counts = KDTree(points).query_ball_point(points, inside, return_length=True)
        return np.asarray(counts - 1, float)
    scaled = (points - points.min(axis=0)) / cutoff
    compact = scaled.shape[1] == 2 and scaled.max() < MAX_NODES * NODE_STEP
    sums = _sums_through_lattice(scaled) if compact else _sums_over_strips(scaled)
    # Equal densities must tie, in whatever order their terms were added.
    return np.abs(np.round(sums - 1, 9))


def blocks(rows: int, columns: int) -> list[slice]:
    step = max(BLOCK_VALUES // max(columns, 1), 16)
    return [slice(start, start + step) for start in range(0, rows, step)]


def _sums_through_lattice(points: Floats) -> Floats:
    """Return Σⱼ exp(−dᵢⱼ²) in the plane, in time linear in the number of points.

    On each axis, exp(−(a − b)²) = (2/√π) ∫ φ(a − u) φ(b − u) du, with φ(x) = exp(−2x²). A sum over
    nodes u that are h apart gives that integral to within 2·exp(−π²/4h²), which for h = ¼ is less
    than rounding. So the points are spread on a lattice and read back, by two matrix products.
    """
    nodes = [np.arange(-REACH / 2, end + REACH / 2, NODE_STEP) for end in points.max(axis=0)]

    def bumps(rows: slice, axis: int) -> Floats:
        exponents = -2 * np.square(points[rows, axis, None] - nodes[axis])
        values: Floats = np.exp(np.maximum(exponents, -60))  # denormal numbers are slow
        return values

    parts = blocks(len(points), 4 * max(map(len, nodes)))
    lattice = sum(bumps(rows, 0).T @ bumps(rows, 1) for rows in parts)
    sums = [np.vecdot(bumps(rows, 0) @ lattice, bumps(rows, 1)) for rows in parts]
    return np.asarray(np.concatenate(sums) * (4 * NODE_STEP**2 / np.pi))


def _sums_over_strips(points: Floats) -> Floats:
    """Return Σⱼ exp(−dᵢⱼ²) for any points, over the neighbours within reach on the first axis."""
    order = np.argsort(points[:, 0])
    points, sums = points[order], np.empty(len(points))
    for rows in blocks(len(points), len(points)):
        first, last = points[rows, 0][[0, -1]]
        start, stop = np.searchsorted(points[:, 0], [first - REACH, last + REACH])
        squares = cdist(points[rows], points[start:stop], "sqeuclidean")
        sums[order[rows]] = np.exp(-np.minimum(squares, 60)).sum(axis=1)
    return sums
