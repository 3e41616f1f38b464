"""Finding out whether the game is the same in a mirror.

If it is, a policy that has never seen reflections does as well on reflected held-out moves as on
the moves themselves. A mirror is used only when the data show that; in doubt, it is not.
"""

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.geometry import Grid
from kibitz.models.policy.policy import Policy
from kibitz.models.policy.prior import LinearPrior
from kibitz.models.policy.samples import Mirror, Samples

MIN_MOVES = 10
TOLERATED_LOSS, MAX_ERROR = 0.35, 0.3
"""In nats a move: about what a favourite side costs, and how well that must be known."""


def fit_prior(
    action_count: int, grid: Grid, training: Samples, held_out: Samples | None
) -> LinearPrior:
    """Return the prior fitted to the training samples, with the mirror, if any, that suits best.

    A prior is quick to fit, so each mirror is simply tried on held-out play.
    """
    judged = held_out and held_out.move_count >= MIN_MOVES and held_out.is_placed.any()
    priors = []
    for mirror in (None, *Mirror) if judged else (None,):
        priors.append(LinearPrior(action_count, grid))
        priors[-1].fit_places(training, mirror)
    best = (
        min(priors, key=lambda each: each.place_loss(held_out))
        if held_out and judged
        else priors[0]
    )
    best.fit_actions(training)
    return best.requires_grad_(False)


def find_mirrors(policy: Policy, held_out: Samples) -> tuple[Mirror, ...]:
    moves = held_out.subset(held_out.is_move)
    if moves.move_count < MIN_MOVES:
        return ()
    plain = _loss_by_move(policy, moves)
    found = []
    for mirror in Mirror:
        extra = _loss_by_move(policy, moves.mirrored(mirror)) - plain
        if extra.mean() < TOLERATED_LOSS and extra.std() / np.sqrt(len(extra)) < MAX_ERROR:
            found.append(mirror)
    return tuple(found)


def _loss_by_move(policy: Policy, moves: Samples) -> Floats:
    losses = policy.weights.losses(*policy.outputs_on(moves))
    _, move, counts = np.unique(moves.moves, return_inverse=True, return_counts=True)
    return np.bincount(move, (losses.action + losses.place).numpy()) / counts
