"""Density peaks straight from the definitions, with the whole distance matrix."""

import numpy as np
from scipy.spatial.distance import cdist


def brute_rho(points, cutoff, kernel):
    distances = cdist(points, points)
    weights = distances < cutoff if kernel == "counting" else np.exp(-((distances / cutoff) ** 2))
    return weights.sum(axis=1) - 1


def brute_delta(points, rho):
    distances, numbers = cdist(points, points), np.arange(len(points))
    denser = (rho > rho[:, None]) | ((rho == rho[:, None]) & (numbers < numbers[:, None]))
    nearest = np.where(denser, distances, np.inf).min(axis=1)
    return np.where(denser.any(axis=1), nearest, distances.max(axis=1))


def brute_core(points, cutoff, rho, labels):
    across = (cdist(points, points) < cutoff) & (labels != labels[:, None])
    highest = np.where(across, (rho + rho[:, None]) / 2, 0).max(axis=1)
    return rho >= [highest[labels == label].max() for label in labels]
