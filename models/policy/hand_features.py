"""The hand and gauge as the policy's input. Whether a card is selected or held is no part of it."""

from typing import TYPE_CHECKING

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.models.hand.cards import EMPTY
from kibitz.models.hand.tracker import Hands

if TYPE_CHECKING:
    from torch import Tensor

PER_ACTION = 6
GAUGE_KNOTS = np.linspace(0, 1, 11)
SINCE_PLAY_KNOTS_S = np.array([0, 1, 2, 4])
SINCE_PLAY_WIDTHS_S = np.array([1, 1, 1.5, 3])
REFILL_KNOTS = np.arange(-7, -1)
"""Of log2 of the gauge's gain in a second: from filling in 128 s to filling in 4."""
SHARED = len(GAUGE_KNOTS) + 1 + len(SINCE_PLAY_KNOTS_S) + 4 + len(REFILL_KNOTS)
FRESH_S = 2.0


def count(action_count: int) -> int:
    return PER_ACTION * action_count + SHARED


def own_blocks(hands: "Tensor", action_count: int) -> "Tensor":
    """Return what `features` says of each action's own card, as `[N, actions, PER_ACTION]`."""
    return hands[:, : PER_ACTION * action_count].reshape(-1, PER_ACTION, action_count).mT


def features(hands: Hands, has_card: Bools) -> Floats:
    """Return the hand and gauge as the policy's `[N, features]` input.

    `PER_ACTION` blocks with a column for each action come first, then the rest. The blocks say
    whether its card is missing; is there but not ready; is missing while a slot is open; how dim it
    is; how new; and whether it was just played. `has_card` says which actions' cards are known. For
    the others, and wherever nothing was read, the features are zero.
    """
    actions = np.arange(len(has_card))
    holds = hands.actions[:, None, :] == actions[:, None]
    present = holds.any(axis=2)
    ready = (holds & hands.ready[:, None]).any(axis=2)
    missing = ~present & has_card & bool(hands.actions.shape[1])
    has_gap = (hands.actions < 0).any(axis=1, keepdims=True)
    dimness = np.where(hands.ready, 0, 2 * (1 - hands.brightness).clip(0, 1))
    by_slot = np.stack([dimness, np.exp(-hands.ages_s / FRESH_S)], axis=2)
    dim, fresh = (holds @ by_slot).transpose(2, 0, 1)
    just_played = (hands.played[:, None, :] == actions[:, None]).any(axis=2)

    levels, since_s = hands.levels[:, None], hands.played_ago_s[:, :1]
    gauge = np.hstack([1 - np.abs(levels - GAUGE_KNOTS) / GAUGE_KNOTS[1], 4 * levels - 2])
    gauge[:, :-1] = gauge[:, :-1].clip(0)
    since = (1 - np.abs(since_s - SINCE_PLAY_KNOTS_S) / SINCE_PLAY_WIDTHS_S).clip(0)
    refill = np.log2(hands.refills_per_s[:, None].clip(*2.0 ** REFILL_KNOTS[[0, -1]]))
    pace = np.nan_to_num(2 * (1 - np.abs(refill - REFILL_KNOTS)).clip(0))
    own = missing, present & ~ready, missing & has_gap, dim, fresh, just_played
    is_short = (hands.actions == EMPTY).any(axis=1, keepdims=True)
    counts = (np.stack([ready / 2, (present & ~ready) / 2, fresh], axis=1)).sum(axis=2)
    shared = np.where(np.isnan(gauge), 0, gauge), since, counts, is_short, pace
    return np.concatenate([*own, *shared], axis=1, dtype=np.float32)
