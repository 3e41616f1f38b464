"""What is missing from a series. It must not look like a phase of its own.

A gap is filled in. No filling can pass for long, so the rows of a long gap take no part in finding
the phases, and are then scored by the columns that they have.
"""

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.models.analyses.phases.clustering.gaussians import RIDGE, Gaussians
from kibitz.models.analyses.phases.clustering.windows import RowWindows

SHORT_GAP_ROWS, LONG_GAP_ROWS = 5, 20
COLLINEAR = 0.05
"""The share of a column's variance that the other columns may leave unexplained."""


def fill_gaps(scaled: Floats) -> Floats:
    """Return `scaled`, `[T, n]` in standard deviations from the mean, with its gaps filled in."""
    missing = np.isnan(scaled) & ~np.isnan(scaled).all(axis=0)
    filled = np.nan_to_num(scaled)
    for column in np.flatnonzero(missing.any(axis=0)):
        _bridge(filled[:, column], missing[:, column])
    if missing.any():
        _restore_collinear(filled, missing)
    return filled


def long_gaps(values: Floats) -> Bools:
    """Return which of the values, `[T, n]`, lie in a long gap of their column."""
    gaps = np.zeros(values.shape, bool)
    for column, missing in enumerate(np.isnan(values).T):
        for start, end in _runs(missing, min(LONG_GAP_ROWS, len(values) - 1)):
            gaps[start:end, column] = True
    return gaps


def mostly_present(columns: Ints, gaps: Bools) -> Ints:
    """Return the columns, less the emptiest ones, so that half of the rows have them all."""
    while len(columns) > 1 and gaps[:, columns].any(axis=1).mean() > 0.5:
        columns = np.delete(columns, gaps[:, columns].sum(axis=0).argmax())
    return columns


def between_gaps(values: Floats, gaps: Bools) -> list[Floats]:
    return [values[start:end] for start, end in _runs(~np.asarray(gaps.any(axis=1)))]


def costs_without(gaps: Bools, windows: RowWindows, model: Gaussians) -> Floats:
    """Return `windows.costs`, with each row scored by the columns that it has."""
    costs = np.empty((len(gaps), len(model.means)))
    covariances = np.linalg.inv(model.precisions)
    patterns, pattern_of_row = np.unique(gaps, axis=0, return_inverse=True)
    for number, pattern in enumerate(patterns):
        rows, kept = pattern_of_row == number, np.tile(~pattern, windows.width)
        marginal = Gaussians(model.means[:, kept], np.linalg.inv(covariances[:, kept][..., kept]))
        costs[rows] = marginal.costs(windows.rows[rows][:, kept])
    return costs * windows.weights[:, None]


def _runs(flags: Bools, longer_than: int = 0) -> Ints:
    """Return the start and end of each run of True, `[runs, 2]`."""
    runs = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
    return runs[runs[:, 1] - runs[:, 0] > longer_than]


def _bridge(column: Floats, missing: Bools) -> None:
    """Fill a column's gaps in place.

    A short gap gets a line. A longer one mirrors the rows beside it, which keeps their level and
    their roughness.
    """
    rows = np.arange(len(column))
    column[missing] = np.interp(rows[missing], rows[~missing], column[~missing])
    for start, end in _runs(missing, SHORT_GAP_ROWS):
        length = end - start
        if start:
            before = column[max(start - length - 1, 0) : start]
            column[start:end] = np.pad(before, (0, length), "reflect")[-length:]
        else:
            column[:end] = np.pad(column[end:], (length, 0), "reflect")[:length]


def _restore_collinear(filled: Floats, missing: Bools) -> None:
    """Replace, in place, each filled value that the other columns all but fix with their estimate.

    Any other guess would stand out.
    """
    complete = filled[~missing.any(axis=1)]
    if len(complete) < 5 * filled.shape[1]:
        return
    mean, covariance = complete.mean(axis=0), np.atleast_2d(np.cov(complete.T))
    precision = np.linalg.inv(covariance + RIDGE * np.eye(len(mean)))
    for column in np.flatnonzero(precision.diagonal() * covariance.diagonal() > 1 / COLLINEAR):
        rows = missing[:, column]
        filled[rows, column] -= (
            (filled[rows] - mean) @ precision[column] / precision[column, column]
        )
