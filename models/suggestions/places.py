"""Where within the board, and within a cell, each action goes. Maps are made only on demand."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.geometry import Grid

HEATMAP_SIDE = 48
TINY = 1e-12


def heatmap_shape(grid: Grid) -> tuple[int, int]:
    """Return rows and columns: a whole number of bins to a cell, so that cells sum exactly."""
    rows, columns = (n * max(math.ceil(HEATMAP_SIDE / n), 2) for n in (grid.rows, grid.columns))
    return rows, columns


class Mixture(NamedTuple):
    """The pointer's places: for each action, K logistic distributions."""

    weights: Floats
    """`[..., actions, K]`"""
    centres: Floats
    """`[..., actions, K, 2]`"""
    spreads: Floats
    """`[actions, 1, 2]`"""

    def of_state(self, number: int) -> "Mixture":
        return Mixture(self.weights[number], self.centres[number], self.spreads)

    def masses(
        self, shape: tuple[int, int], actions: Sequence[int] | slice = slice(None)
    ) -> Floats:
        """Return each action's probability in each bin of a map, as `[..., actions, *shape]`.

        What falls outside joins the bins at the edge.
        """
        centres, spreads = self.centres[..., actions, :, :], self.spreads[actions]
        masses = []
        for axis, bins in enumerate(shape[::-1]):
            below = np.tanh(
                (_edges(bins) - centres[..., axis, None]) / (2 * spreads[..., axis, None])
            )
            masses.append(below[..., 1:] - below[..., :-1])
        across, down = masses
        return np.asarray(
            (down * self.weights[..., actions, :, None] / 4).swapaxes(-1, -2) @ across
        )


@dataclass(frozen=True, eq=False)
class Aims:
    """The places of one state, more finely than by cell."""

    pointer: Mixture | None
    usual: Floats
    """`[actions, *heatmap_shape]`: the prior's places."""
    pointer_share: float
    offsets: Floats
    """`[bins down, bins across]`: where in a cell moves land. Some games snap to its middle."""

    def by_cell(self, actions: Sequence[int], grid: Grid) -> Floats:
        """Return the weight of each bin of each cell, which is to scale only within a cell.

        The shape is `[actions, rows, bins down, columns, bins across]`.
        """
        mixed = self.usual[actions]
        if self.pointer:
            aimed = self.pointer.masses((mixed.shape[1], mixed.shape[2]), actions)
            mixed = self.pointer_share * aimed + (1 - self.pointer_share) * mixed + TINY
        down, across = self.offsets.shape
        return mixed.reshape(-1, grid.rows, down, grid.columns, across) * self.offsets[:, None]


@cache
def _edges(bins: int) -> Floats:
    return np.array([-math.inf, *(n / bins for n in range(1, bins)), math.inf], np.float32)
