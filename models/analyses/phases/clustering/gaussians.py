"""A Gaussian for each phase, and the sums that it is estimated from.

The *moments* of some rows are Σ [1, x][1, x]ᵀ, `[1 + p, 1 + p]`: their count, sum and products.
Those of two sets of rows add, so phases can be merged without reading the rows again.
"""

from dataclasses import dataclass

import numpy as np

from kibitz.core.arrays import Floats

RIDGE = 1e-3
"""Added to every variance, so that a constant or collinear feature leaves a finite density."""
PRIOR_ROWS = 0.5
"""For each dimension: how many rows like the whole series every phase is taken to hold."""


@dataclass(frozen=True, eq=False)
class Gaussians:
    means: Floats
    """`[K, p]`"""
    precisions: Floats
    """`[K, p, p]`"""

    def distances(self, rows: Floats) -> Floats:
        """Return (x − μ)ᵀ Θ (x − μ), `[T, K]`, for each phase and each of the rows, `[T, p]`."""
        rows, distances = rows.astype(np.float32, copy=False), []
        for mean, root in zip(self.means, np.linalg.cholesky(self.precisions), strict=True):
            white = rows @ root.astype(np.float32)
            white -= (mean @ root).astype(np.float32)
            distances.append(np.einsum("tp,tp->t", white, white))
        return np.array(distances, float).T

    def costs(self, rows: Floats) -> Floats:
        """Return minus the log density of each row in each phase, `[T, K]`, but for a constant."""
        return np.asarray((self.distances(rows) - np.linalg.slogdet(self.precisions)[1]) / 2)

    def summed_costs(self, moments: Floats) -> Floats:
        """Return `costs` summed over each set of rows, `[B, K]`.

        `moments` is `[B, 1 + p, 1 + p]`.
        """
        centring = np.concatenate(
            [-self.means[..., None], np.broadcast_to(np.eye(self.size), self.precisions.shape)], 2
        )
        forms = centring.mT @ self.precisions @ centring
        forms[:, 0, 0] -= np.linalg.slogdet(self.precisions)[1]
        return np.asarray(moments.reshape(len(moments), -1) @ forms.reshape(len(forms), -1).T / 2)

    @property
    def size(self) -> int:
        return int(self.means.shape[1])


def moments_of(rows: Floats, weights: Floats | None = None) -> Floats:
    """Return the moments, `[1 + p, 1 + p]`, of rows `[T, p]` with weights `[T]`."""
    extended = np.column_stack([np.ones(len(rows)), rows])
    if weights is not None:
        extended *= np.sqrt(weights)[:, None]
    return np.asarray(extended.T @ extended)


def estimate(moments: Floats, whole: Floats) -> tuple[Floats, Floats]:
    """Return each phase's mean, `[K, p]`, and covariance, `[K, p, p]`.

    Each covariance is drawn towards that of `whole`, the moments of all rows, so that a phase of a
    few rows cannot fit them perfectly.
    """
    size = moments.shape[-1] - 1
    counts, prior = moments[:, :1, :1], PRIOR_ROWS * size
    scatter = _scatter(moments) + prior * _scatter(whole[None]) / whole[0, 0]
    return moments[:, 0, 1:] / counts[:, 0], scatter / (counts + prior) + RIDGE * np.eye(size)


def unstructured(moments: Floats, whole: Floats) -> Gaussians:
    """Return Gaussians with no sparsity or Toeplitz ties: one inversion, where those take ADMM."""
    means, covariances = estimate(moments, whole)
    return Gaussians(means, np.linalg.inv(covariances))


def _scatter(moments: Floats) -> Floats:
    sums = moments[:, :1, 1:]
    return np.asarray(moments[:, 1:, 1:] - sums.mT * sums / moments[:, :1, :1])
