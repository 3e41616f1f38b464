"""Filling in what is missing, so that the filling does not look like a phase of its own."""

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.models.phases.gaussians import RIDGE

SHORT_GAP_ROWS = 5
COLLINEAR = 0.05
"""The share of a column's variance that the other columns may leave unexplained."""


def fill_gaps(scaled: Floats) -> Floats:
    """`[T, n]`, in standard deviations from the mean."""
    missing = np.isnan(scaled) & ~np.isnan(scaled).all(axis=0)
    filled = np.nan_to_num(scaled)
    for column in np.flatnonzero(missing.any(axis=0)):
        _bridge(filled[:, column], missing[:, column])
    if missing.any():
        _restore_collinear(filled, missing)
    return filled


def _bridge(column: Floats, missing: Bools) -> None:
    """A short gap gets a line. A long one mirrors the rows beside it, which keeps their level and
    their roughness."""
    rows = np.arange(len(column))
    column[missing] = np.interp(rows[missing], rows[~missing], column[~missing])
    gaps = np.flatnonzero(np.diff(missing, prepend=False, append=False)).reshape(-1, 2)
    for start, end in gaps[gaps[:, 1] - gaps[:, 0] > SHORT_GAP_ROWS]:
        length = end - start
        if start:
            before = column[max(start - length - 1, 0) : start]
            column[start:end] = np.pad(before, (0, length), "reflect")[-length:]
        else:
            column[:end] = np.pad(column[end:], (length, 0), "reflect")[:length]


def _restore_collinear(filled: Floats, missing: Bools) -> None:
    """Where the other columns all but fix a value, any other guess would stand out."""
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
