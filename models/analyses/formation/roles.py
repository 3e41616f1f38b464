"""The places that a team keeps filled, whoever fills them and wherever the ball draws the team."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from kibitz.core.arrays import Floats

MAX_ROUNDS = 12
SETTLED_M = 0.1


def find_roles(xy: Floats) -> Floats:
    """Return positions by role, `[frames, roles, 2]`, each frame moved to the team's mean centre.

    `xy` is `[frames, players, 2]`, NaN where absent, with as many present in every frame.
    This is k-means in which each frame gives one player to each cluster, so two wingers who
    swap sides, or a substitute, leave the roles as they were.
    """
    frames = xy[~np.isnan(xy[..., 0])].reshape(len(xy), -1, 2)
    centres = frames.mean(axis=1, keepdims=True)
    frames = frames - centres
    means = frames.mean(axis=0)
    for _ in range(MAX_ROUNDS):
        # The least sum of squared distances is the greatest sum of dot products.
        gains = means @ frames.transpose(0, 2, 1)
        players = np.array([linear_sum_assignment(each, maximize=True)[1] for each in gains])
        frames = np.take_along_axis(frames, players[..., None], axis=1)
        before, means = means, frames.mean(axis=0)
        if np.abs(means - before).max() < SETTLED_M:
            break
    return np.asarray(frames + centres.mean(axis=0))
