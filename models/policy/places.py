"""Where within the board, and within a cell, each action goes. Maps are made only on demand."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.project.geometry import Grid

HEATMAP_SIDE = 48
TINY = 1e-12


def heatmap_shape(grid: Grid) -> tuple[int, int]:
    """Return rows and columns: a whole number of bins to a cell, so that cells sum exactly."""
    rows, columns = (n * max(math.ceil(HEATMAP_SIDE / n), 2) for n in (grid.rows, grid.columns))
    return rows, columns


def by_cell(maps: Floats, grid: Grid) -> Floats:
    """View `[..., height, width]` as `[..., rows, bins down, columns, bins across]`."""
    *rest, height, width = maps.shape
    return maps.reshape(*rest, grid.rows, height // grid.rows, grid.columns, width // grid.columns)


def logistic_mixture(
    weights: Floats, centres: Floats, spreads: Floats, shape: tuple[int, int]
) -> Floats:
    """Return `[..., *shape]` masses, from `[..., K]` weights and `[..., K, 2]` centres.

    What falls outside the board joins the bins at its edge.
    """
    masses = []
    for axis, bins in enumerate(shape[::-1]):
        z = (_edges(bins) - centres[..., axis, None]) / (2 * spreads[..., axis, None])
        below = np.tanh(z)
        masses.append((below[..., 1:] - below[..., :-1]) / 2)
    across, down = masses
    return np.asarray((down * weights[..., None]).swapaxes(-1, -2) @ across)


@dataclass(frozen=True, eq=False)
class Aims:
    """The places of one state, more finely than by cell. Each array has a row for each action."""

    weights: Floats
    centres: Floats
    spreads: Floats
    """With the two above, the pointer's mixture."""
    usual: Floats
    """`[actions, *heatmap_shape]`: the prior's places."""
    pointer_share: float
    offsets: Floats
    """`[bins down, bins across]`: where in a cell moves land. Some games snap to its middle."""

    def within_cells(self, action: int, grid: Grid) -> Floats:
        """Return `[rows, bins down, columns, bins across]`, summing to 1 in each cell."""
        usual = self.usual[action]
        parts = self.weights[action], self.centres[action], self.spreads[action]
        aimed = logistic_mixture(*parts, (usual.shape[0], usual.shape[1]))
        mixed = self.pointer_share * aimed + (1 - self.pointer_share) * usual
        bins = by_cell(mixed + TINY, grid) * self.offsets[:, None]
        return np.asarray(bins / bins.sum(axis=(1, 3), keepdims=True))


@cache
def _edges(bins: int) -> Floats:
    return np.array([-math.inf, *(n / bins for n in range(1, bins)), math.inf], np.float32)
