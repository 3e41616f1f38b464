"""K-means and fuzzy c-means, to compare with. They see each row alone, and know nothing of time."""

import numpy as np

from kibitz.core.arrays import Floats, Ints

MAX_STEPS = 200
SILHOUETTE_ROWS = 2000


def k_means(rows: Floats, count: int, restarts: int, seed: int) -> Floats:
    """Return the k-means centres, `[K, n]`, of the rows, `[T, n]`."""
    from sklearn.cluster import KMeans

    count = min(count, len(np.unique(rows, axis=0)))
    return np.asarray(KMeans(count, n_init=restarts, random_state=seed).fit(rows).cluster_centers_)


def fuzzy_c_means(rows: Floats, count: int, restarts: int, seed: int) -> Floats:
    """Return the fuzzy c-means centres, starting from k-means.

    They minimise Σ u² d², with each row's memberships u ∝ 1 / d².
    """
    centres = k_means(rows, count, restarts, seed)
    for _ in range(MAX_STEPS):
        closeness = 1 / _squared_distances(rows, centres).clip(1e-12)
        weights = (closeness / closeness.sum(axis=1, keepdims=True)) ** 2
        centres, before = weights.T @ rows / weights.sum(axis=0)[:, None], centres
        if np.abs(centres - before).max() < 1e-4:
            break
    return centres


def nearest(rows: Floats, centres: Floats) -> Ints:
    return np.asarray(_squared_distances(rows, centres).argmin(axis=1))


def silhouette(rows: Floats, labels: Ints) -> float:
    """Return the silhouette score of an even sample of the rows; −1 where it has no meaning."""
    from sklearn.metrics import silhouette_score

    some = slice(None, None, len(rows) // SILHOUETTE_ROWS + 1)
    if not 1 < len(np.unique(labels[some])) < len(labels[some]):
        return -1
    return float(silhouette_score(rows[some], labels[some]))


def _squared_distances(rows: Floats, centres: Floats) -> Floats:
    return np.asarray((rows**2).sum(1)[:, None] - 2 * rows @ centres.T + (centres**2).sum(1))
