"""When a card was under the player's finger.

A held card shows on the board and leaves its slot. A policy that saw those frames would learn to
echo the player, so a move's state is taken from before its pickup.
"""

from collections.abc import Sequence

import numpy as np

from kibitz.core.arrays import Floats, Ints, Pixels
from kibitz.core.project.coverage import Span
from kibitz.core.project.geometry import Point
from kibitz.models.hand.cards import EMPTY

MAX_HOLD_S = 8.0
LEAVES_BY_S = 1.0
"""A card that stays in its slot until the release has gone this long after it."""
TRAVEL_S = 0.6
"""Allowed for the drag from the hand to the target, where only the board is watched."""
PATCH_RADIUS_PX = 2
STANDS_OUT = 18.0
"""Mean difference from the empty board, in levels of 255, of a patch with something on it."""
HOVER_SHARE = 0.7
"""Something hovers over this share of targets, or more, in a game that shows held cards."""


def pickups_from_hand(times_s: Floats, hands: Ints, moves_s: Floats, actions: Ints) -> Floats:
    """For each move, the last tick that its card was still in `hands` (`[ticks, slots]`).

    NaN if the card stayed there until the release, or was not seen to leave.
    """
    first, last = (np.searchsorted(times_s, moves_s - s) for s in (MAX_HOLD_S, 1e-3))
    if not (longest := (last - first).max(initial=0)):
        return np.full(len(moves_s), np.nan)
    ticks = last[:, None] - 1 - np.arange(longest)  # [moves, ticks], going back from the release
    is_recent, ticks = ticks >= first[:, None], ticks.clip(0)
    copies = (hands[ticks] == actions[:, None, None]).sum(axis=2) * is_recent
    # Where its look is not known, go by any slot that has emptied since the move before.
    settled_s = np.append(0, moves_s[:-1] + LEAVES_BY_S)[:, None]
    filled = (hands[ticks] != EMPTY).sum(axis=2) * (is_recent & (times_s[ticks] >= settled_s))
    copies = np.where(copies.any(axis=1, keepdims=True), copies, filled)
    seen = copies > copies[:, :1]
    latest = np.take_along_axis(ticks, seen.argmax(axis=1, keepdims=True), axis=1)[:, 0]
    return np.where(seen.any(axis=1), times_s[latest], np.nan)


def cancelled_holds(times_s: Floats, hands: Ints) -> list[Span]:
    """Where a card left its slot and came back to it."""
    spans: list[Span] = []
    for slot in hands.T:
        filled = np.flatnonzero(slot >= 0)
        left, back = filled[:-1], filled[1:]
        returned = (back > left + 1) & (slot[left] == slot[back])
        returned &= times_s[back] - times_s[left] <= MAX_HOLD_S
        spans += zip(times_s[left[returned] + 1], times_s[back[returned]], strict=True)
    return spans


def patch_at(boards: Pixels | Floats, board_xy: Point) -> Floats:
    """`[N, side, side, 3]` thumbnails to `[N, pixels]` round a point."""
    side = boards.shape[1]
    x, y = (int(np.clip(value * side, 0, side - 1)) for value in board_xy)
    radius = PATCH_RADIUS_PX
    patch = boards[:, max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1]
    return patch.reshape(len(boards), -1).astype(np.float32)


def hover_time(times_s: Floats, boards: Pixels, empty: Floats, t: float, board_xy: Point) -> float:
    """How long something had stood on a move's target before its release.

    0 if nothing had; NaN if it was there for too long to tell a held card from a fight.
    """
    first, last = np.searchsorted(times_s, [t - MAX_HOLD_S / 2, t - 1e-3])
    if first == last:
        return 0.0
    difference = np.abs(patch_at(boards[first:last], board_xy) - patch_at(empty[None], board_xy))
    clear = first + np.flatnonzero(difference.mean(axis=1) < STANDS_OUT)
    if not clear.size:
        return np.nan
    return 0.0 if clear[-1] == last - 1 else float(t - times_s[clear[-1]])


def holds_from_hovers(hovers_s: Sequence[float]) -> Floats:
    """How long each card was held, from every move's `hover_time`; NaN in a game without drags."""
    hovers = np.array(hovers_s, float)
    seen = hovers[hovers > 0]
    if not seen.size or seen.size < HOVER_SHARE * np.isfinite(hovers).sum():
        return np.full(len(hovers), np.nan)
    return np.where(np.isnan(hovers), np.percentile(seen, 90), hovers) + TRAVEL_S
