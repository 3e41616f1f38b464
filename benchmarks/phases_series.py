"""Series with known phases, and the score of a guess at them."""

import numpy as np
from scipy.optimize import linear_sum_assignment

FEATURES, WINDOW = 5, 5
SEQUENCES = ("121", "12321", "12341234", "12213331")


def precision(rng):
    """Block-Toeplitz, with a fifth of its entries of size 0.3 to 0.6, and eigenvalues from 0.1."""
    shape = WINDOW, FEATURES, FEATURES
    blocks = (rng.random(shape) < 0.2) * rng.uniform(0.3, 0.6, shape) * rng.choice([-1, 1], shape)
    blocks[0] = np.triu(blocks[0], 1) + np.triu(blocks[0], 1).T
    lags = range(WINDOW)
    theta = np.block([[blocks[i - j] if i >= j else blocks[j - i].T for j in lags] for i in lags])
    return theta + (0.1 - np.linalg.eigvalsh(theta)[0]) * np.eye(len(theta))


def recipe(sequence, seed):
    """After the TICC paper: zero means, and each row drawn given the four before it."""
    rng, count = np.random.default_rng(seed), len(set(sequence))
    truth = np.repeat([int(phase) - 1 for phase in sequence], 100 * count)
    last_rows = [precision(rng)[-FEATURES:] for _ in range(count)]
    spreads = [np.linalg.inv(each[:, -FEATURES:]) for each in last_rows]
    roots = np.linalg.cholesky(spreads)
    values = np.zeros((len(truth) + WINDOW - 1, FEATURES))
    for t, phase in enumerate(truth):
        pull = last_rows[phase][:, :-FEATURES] @ values[t : t + WINDOW - 1].ravel()
        values[t + WINDOW - 1] = roots[phase] @ rng.normal(size=FEATURES) - spreads[phase] @ pull
    return values[WINDOW - 1 :], truth


def macro_f1(truth, labels):
    """The mean F1 of the true phases, each matched with a different found one."""
    truth, labels = (np.unique(each, return_inverse=True)[1] for each in (truth, labels))
    shared = np.zeros((truth.max() + 1, labels.max() + 1))
    np.add.at(shared, (truth, labels), 1)
    f1 = 2 * shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0))
    return f1[linear_sum_assignment(f1, maximize=True)].sum() / len(f1)
