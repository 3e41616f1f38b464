"""What a table leaves unsaid: its units, which end each team defends, and who is in goal."""

import numpy as np

from kibitz.core.arrays import Bools, Floats

PITCH_M = (105.0, 68.0)
FULL_TEAM = 11
ENDS_OVER_S = 120.0


def without_parked(xy: Floats) -> Floats:
    """Return `xy`, `[frames, players, 2]`, with NaN for players who are parked.

    Trackers park an absent player at 0,0 or at -9999,-9999.
    """
    still = np.pad((np.diff(xy, axis=0) == 0).all(axis=2), ((1, 1), (0, 0)))
    parked = (xy[..., 0] == xy[..., 1]) & (still[1:] | still[:-1])
    return np.where(parked[..., None], np.nan, xy)


def to_metres(xy: Floats) -> tuple[Floats, Floats]:
    """Return the origin and scale, `[2]`, that make `xy`, `[..., 2]`, metres from the centre spot.

    The units are told by the players' extent. Any that are not known are stretched to the pitch.
    """
    low, high = np.nanquantile(xy.reshape(-1, 2), [0.001, 0.999], axis=0)
    pitch = np.array(PITCH_M)
    for size in (np.ones(2), pitch, np.full(2, 100.0), np.array([120.0, 80.0]), 100 * pitch):
        for origin in (np.zeros(2), size / 2):
            if (np.maximum(high - origin, origin - low) <= 0.6 * size).all():
                return origin, pitch / size
    return (low + high) / 2, pitch / np.maximum(high - low, 1e-9)


def defends_left(ours_x: Floats, theirs_x: Floats, times_s: Floats) -> Bools:
    """Return whether our team lies mostly to the left around each frame, `[frames]`.

    `ours_x` and `theirs_x` are `[frames, players]`.
    """
    ours, theirs = (
        np.fmin.reduce(x, axis=1) + np.fmax.reduce(x, axis=1) for x in (ours_x, theirs_x)
    )
    votes = np.r_[0, np.cumsum(np.sign(np.nan_to_num(theirs - ours)))]
    step_s = np.median(np.diff(times_s)) if len(times_s) > 1 else 1
    reach = int(min(ENDS_OVER_S / step_s, len(times_s)) // 2)
    frames = np.arange(len(times_s))
    left: Bools = (
        votes[np.minimum(frames + reach + 1, len(frames))] >= votes[(frames - reach).clip(0)]
    )
    return left


def goalkeepers(depths: Floats) -> Bools:
    """Return which players, `[players]`, are in goal: those who are mostly last.

    In a small team, which may have none, they must also be well behind.
    """
    present = ~np.isnan(depths)
    if depths.shape[1] < 3:
        return np.zeros(depths.shape[1], bool)
    ordered = np.sort(depths, axis=1)
    last, next_last, first = ordered[:, 0], ordered[:, 1], np.fmax.reduce(depths, axis=1)
    apart = (present.sum(axis=1) >= FULL_TEAM) | (next_last - last > 0.25 * (first - next_last))
    in_goal = (depths == last[:, None]) & apart[:, None]
    keepers: Bools = in_goal.sum(axis=0) > 0.6 * present.sum(axis=0)
    return keepers
