"""The block-Toeplitz graphical lasso, by ADMM, for all phases at once.

    minimise  −log det Θ + tr(SΘ) + λ Σ_{i≠j} |Θ_ij|

Θ is `w × w` blocks of `n × n`, and a block depends only on its lag: how two features are tied
does not depend on where in the window they are.
"""

from collections.abc import Callable

import numpy as np

from kibitz.core.arrays import Floats, Ints

MAX_STEPS = 200
RELAXATION = 1.6
MIN_EIGENVALUE = 1e-3


class ToeplitzLasso:
    """A solver of the block-Toeplitz lasso that starts each solve from its last solution."""

    def __init__(self, phases: int, features: int, window: int) -> None:
        size = features * window
        self._ties = _ties(features, window)
        self._off_diagonal = 1 - np.eye(size)
        self._z: Floats = np.tile(np.eye(size), (phases, 1, 1))
        self._u: Floats = np.zeros_like(self._z)
        self._rho: Floats = np.full((phases, 1, 1), 0.1)

    def solve(
        self,
        covariances: Floats,
        sparsity: Floats,
        tolerance: float = 3e-3,
        tick: Callable[[], None] = lambda: None,
    ) -> Floats:
        """Return the precisions Θ, `[K, nw, nw]`.

        `covariances` is S, `[K, nw, nw]` with a diagonal near 1, and `sparsity` is λ, `[K]`.
        """
        active = np.arange(len(covariances))
        for _ in range(MAX_STEPS):
            tick()
            active = active[self._step(active, covariances[active], sparsity[active]) > tolerance]
            if not active.size:
                break
        # Z has the structure exactly, but is positive definite only in the limit.
        lift = (MIN_EIGENVALUE - np.linalg.eigvalsh(self._z)[:, :1, None]).clip(0)
        return np.asarray(self._z + lift * (1 - self._off_diagonal))

    def _step(self, phases: Ints, covariances: Floats, sparsity: Floats) -> Floats:
        """Take one ADMM step, and return each phase's larger relative residual."""
        z, u, rho = self._z[phases], self._u[phases], self._rho[phases]
        values, vectors = np.linalg.eigh(rho * (z - u) - covariances)
        roots = (values[:, None] + np.sqrt(values[:, None] ** 2 + 4 * rho)) / (2 * rho)
        theta = (vectors * roots) @ vectors.mT

        target = RELAXATION * theta + (1 - RELAXATION) * z + u
        tied = np.array([self._tie(each) for each in target])
        threshold = sparsity[:, None, None] / rho * self._off_diagonal
        new_z = tied - tied.clip(-threshold, threshold)

        primal = _norm(theta - new_z) / _norm(theta)
        dual = rho * _norm(new_z - z) / _norm(covariances)
        change = np.where(primal > 5 * dual, 2, np.where(dual > 5 * primal, 0.5, 1))
        self._z[phases], self._u[phases] = new_z, (target - new_z) / change
        self._rho[phases] = rho * change
        return np.asarray(np.maximum(primal, dual).ravel())

    def _tie(self, matrix: Floats) -> Floats:
        """Return the nearest block-Toeplitz matrix: entries that must be equal get their mean."""
        ties = self._ties.ravel()
        return np.asarray((np.bincount(ties, matrix.ravel()) / np.bincount(ties))[self._ties])


def _ties(features: int, window: int) -> Ints:
    """Return a number for each entry, `[nw, nw]`, the same for entries that must be equal."""
    time, feature = np.divmod(np.arange(features * window), features)
    keys = ((time[:, None] - time) * features + feature[:, None]) * features + feature
    return np.unique(np.maximum(keys, keys.T), return_inverse=True)[1].reshape(keys.shape)


def _norm(matrices: Floats) -> Floats:
    return np.asarray(np.linalg.norm(matrices, axis=(1, 2), keepdims=True))
