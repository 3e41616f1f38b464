"""Moving a late click back to the frame of the move's release."""

import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.media.state import GAUGE_SIZE, patch_round, shrink
from kibitz.core.media.video import Video
from kibitz.core.project.events import Event, Side
from kibitz.core.project.geometry import Regions

LOOK_BACK_S = 0.85
NEAR, AROUND = 0.05, 0.16
"""Radii round the click, as shares of the board's shorter side."""
MIN_CHANGE = 9.0
STANDS_OUT = 1.8
MIN_SPEND = 4.0
SPEND_LAGS_S = 0.25


def release_time(video: Video, regions: Regions, event: Event) -> float | None:
    """None if no onset is clear.

    A release is a sudden change at the place. A dragged card's arrival is one too, but movement
    nearby goes before it; a spell's impact is one too, but the release goes before that.
    """
    if event.point_px is None:
        return None
    first, last = video.number_at(event.t - LOOK_BACK_S), video.number_at(event.t)
    numbers = range(max(first - 1, 0), min(last + 3, len(video)))
    side_px, gauge = min(regions.board.size), regions.gauge if event.side is Side.OWN else None
    near, around, gauges = [], [], []
    for _, frame in video.frames(numbers):
        near.append(patch_round(frame, event.point_px, NEAR * side_px, 12))
        around.append(patch_round(frame, event.point_px, AROUND * side_px, 38))
        gauges.append(
            shrink(frame[gauge.y : gauge.bottom, gauge.x : gauge.right], GAUGE_SIZE)
            if gauge
            else near[0]
        )
    times_s = video.times_s[numbers][1:]
    here, nearby, spent = (_changes(each) for each in (near, around, gauges))
    if not times_s.size:
        return None

    usual = np.median(here)
    sudden = [
        n
        for n, change in enumerate(here)
        if first < numbers[n + 1] <= last
        and change >= max(MIN_CHANGE, STANDS_OUT * usual, here.max() / 4)
    ]
    if spent.max() > max(MIN_SPEND, 4 * np.median(spent)):
        paid_s = times_s[spent.argmax()]
        if paid := [n for n in sudden if -SPEND_LAGS_S <= times_s[n] - paid_s <= 1e-6]:
            return float(
                times_s[
                    paid[-1] if times_s[paid[-1]] == paid_s else max(paid, key=here.__getitem__)
                ]
            )
    # The totals over each patch: a card on its way changes about as many pixels as on arriving.
    calm_before = [
        n for n in sudden if (nearby[n - 1] - nearby.min()) * 38**2 < 0.4 * here[n] * 12**2
    ]
    calm_after = [n for n in sudden if here[n] >= STANDS_OUT * here[n + 1 : n + 3].max(initial=0)]
    chosen = calm_before[:1] or calm_after[-1:]
    return float(times_s[chosen[0]]) if chosen else None


def _changes(pictures: list[Pixels]) -> Floats:
    return np.asarray(np.abs(np.diff(np.array(pictures, np.float32), axis=0)).mean(axis=(1, 2, 3)))
