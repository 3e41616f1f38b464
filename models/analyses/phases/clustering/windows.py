"""From raw columns to what is clustered: one scale, and each row with its neighbours."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kibitz.core.arrays import Floats, Ints
from kibitz.models.analyses.phases.clustering.gaussians import Gaussians, moments_of, unstructured

REACH = 3.0
"""A value further than this many ranges of its column beyond the rest is a glitch."""
STRANGE = 3.0
"""A window counts for less once its squared Mahalanobis distance is this many times the mean."""


@dataclass(frozen=True, eq=False)
class Scale:
    """The limits, mean and spread that standardise the columns. Each is `[features]`."""

    low: Floats
    high: Floats
    mean: Floats
    spread: Floats
    """0 for a column that never changes, or has no value at all."""

    @classmethod
    def of(cls, values: Floats) -> "Scale":
        values = np.where(np.isnan(values).all(axis=0), 0, values).clip(-1e100, 1e100)
        low, high = np.nanpercentile(values, [0.5, 99.5], axis=0)
        margin = np.where(high > low, REACH * (high - low), np.inf)
        low, high = (low - margin).clip(-1e100), (high + margin).clip(max=1e100)
        values = values.clip(low, high)
        mean, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
        return cls(low, high, mean, np.where(spread > 1e-12 * np.abs(mean), spread, 0))

    def apply(self, values: Floats) -> Floats:
        """Return the values, `[..., features]`, in standard deviations from the mean."""
        centred = values.clip(self.low, self.high) - self.mean
        return np.asarray(centred / np.where(self.spread > 0, self.spread, np.inf))


@dataclass(frozen=True, eq=False)
class RowWindows:
    """The window round each row of several sequences, end to end.

    A window is centred on its row, so that a boundary is not found late, and never reaches into
    another sequence.
    """

    rows: Floats
    """`[T, nw]`, oldest first."""
    width: int
    weights: Floats
    """`[T]`: 1, but less for a flash or a jump, which would otherwise be a phase of its own."""
    continues: Floats
    """`[T]`: 0 where a sequence starts, and so may switch for free; 1 elsewhere."""

    @classmethod
    def of(cls, sequences: Sequence[Floats], width: int) -> "RowWindows":
        """Return the windows of the sequences, which are `[T, n]` each."""
        around = ((width // 2, (width - 1) // 2), (0, 0))
        padded = (np.pad(each.astype(np.float32), around, "reflect") for each in sequences)
        views = (sliding_window_view(each, width, axis=0).mT for each in padded)
        rows = np.concatenate([view.reshape(len(view), -1) for view in views])
        weights = np.ones(len(rows))
        for _ in range(2):  # the first covariance is widened by what it is meant to show up
            whole = moments_of(rows, weights)
            distances = unstructured(whole[None], whole).distances(rows)[:, 0] + 1e-9
            weights = np.minimum(STRANGE * np.average(distances, None, weights) / distances, 1) ** 2
        continues = np.concatenate([np.arange(len(each)) > 0 for each in sequences])
        return cls(rows, width, weights, continues.astype(float))

    @property
    def features(self) -> int:
        return int(self.rows.shape[1] // self.width)

    def moments(self, which: Ints) -> Floats:
        return moments_of(self.rows[which], self.weights[which])

    def moments_by_phase(self, labels: Ints) -> Floats:
        members = (np.flatnonzero(labels == phase) for phase in range(labels.max() + 1))
        return np.array(list(map(self.moments, members)))

    def costs(self, model: Gaussians) -> Floats:
        return model.costs(self.rows) * self.weights[:, None]
