"""Moving a late click back to the frame of the move's release."""

import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.media.state import GAUGE_SIZE, TICK_S, patch_round, shrink
from kibitz.core.media.video import Video
from kibitz.core.project.events import Event, Side
from kibitz.core.project.geometry import Regions
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import LIKELY
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.dataset.plays import exact_time, plays_in
from kibitz.models.hand.card_book import CardBook, is_unnamed

LOOK_BACK_S = 0.85
NEAR, AROUND = 0.05, 0.16
"""Radii round the click, as shares of the board's shorter side."""
MIN_CHANGE = 9.0
STANDS_OUT = 1.8
MIN_SPEND = 4.0
FLASH_S = 0.45
SPEND_LAGS_S, HAND_LAGS_S = 0.25, 0.3


def snapped_time(project: Project, recording: CachedRecording, event: Event) -> float | None:
    """Return the time of a late label's release; None unless hand, gauge or board is clear."""
    with recording.open() as video:
        by_hand = _play_time(project, recording, video, event) if event.side is Side.OWN else None
        return release_time(video, recording.regions, event) if by_hand is None else by_hand


def _play_time(
    project: Project, recording: CachedRecording, video: Video, event: Event
) -> float | None:
    """Of the latest play before the label, unless its card is known to be another."""
    if recording.regions.hand is None:
        return None
    first, end = np.searchsorted(
        recording.all_ticks_s, [event.t - LOOK_BACK_S, event.t + 2 * TICK_S]
    )
    book = CardBook(project)
    for play in reversed(plays_in(recording, ticks=range(first, end))):
        card = (
            book.action_of(int(book.likeness(play.look).argmax())) if book.knows(play.look) else ""
        )
        is_another = card and not is_unnamed(card) and card != event.action_id
        t, lag_s = exact_time(video, recording, play), 0 if play.is_paid else HAND_LAGS_S
        if play.confidence >= LIKELY and t <= event.t + max(lag_s, TICK_S / 2) and not is_another:
            changed_s = _change_before(video, recording.regions, event, t, lag_s)
            if changed_s is not None:
                return min(changed_s, event.t)
    return None


def _change_before(
    video: Video, regions: Regions, event: Event, shown_s: float, lag_s: float
) -> float | None:
    """Return the last change at a label's place when the hand shows a play, or `lag_s` before.

    A cooldown may show a moment late. With no change there, the play is another label's.
    """
    if event.point_px is None:
        return shown_s
    numbers = range(max(video.number_at(shown_s - lag_s) - 1, 0), video.number_at(shown_s) + 1)
    radius_px = NEAR * min(regions.board.size)
    here = _changes(
        [patch_round(f, event.point_px, radius_px, 12) for _, f in video.frames(numbers)]
    )
    sudden = np.flatnonzero(here >= max(MIN_CHANGE / 2, here.max(initial=0) / 2))
    return float(video.times_s[numbers[sudden[-1] + 1]]) if sudden.size else None


def release_time(video: Video, regions: Regions, event: Event) -> float | None:
    """Return the time of the change at a label's place that came with the gauge's drop, or else
    of the one clear onset there.

    A release is a sudden change at the place. A dragged card's arrival is one too, but movement
    nearby goes before it; a flash is one too, but it goes again.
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

    least = max(MIN_CHANGE, STANDS_OUT * float(np.median(here)))
    steps = [
        n for n, change in enumerate(here) if first < numbers[n + 1] <= last and change >= least
    ]
    sudden = _greatest(steps, here)
    if spent.max() > max(MIN_SPEND, 4 * np.median(spent)):
        paid_s = times_s[spent.argmax()]
        if paid := [n for n in sudden if -SPEND_LAGS_S <= times_s[n] - paid_s <= 1e-6]:
            return float(
                times_s[
                    paid[-1] if times_s[paid[-1]] == paid_s else max(paid, key=here.__getitem__)
                ]
            )
    sudden = _greatest([n for n in steps if not _is_flash(near, video.times_s[numbers], n)], here)
    # The totals over each patch: a card on its way changes about as many pixels as on arriving.
    calm_before = [
        n for n in sudden if (nearby[n - 1] - nearby.min()) * 38**2 < 0.4 * here[n] * 12**2
    ]
    calm_after = [n for n in sudden if here[n] >= STANDS_OUT * here[n + 1 : n + 3].max(initial=0)]
    chosen = [n for n in calm_before if n - 1 not in calm_before] or calm_after
    return float(times_s[chosen[0]]) if len(chosen) == 1 else None


def _greatest(steps: list[int], changes: Floats) -> list[int]:
    return [step for step in steps if changes[step] >= changes[steps].max() / 4]


def _is_flash(patches: list[Pixels], times_s: Floats, step: int) -> bool:
    """Return whether a step is soon undone, or undoes one just before it."""
    first, end = np.searchsorted(times_s, times_s[step : step + 2] + np.array([-FLASH_S, FLASH_S]))
    before, after = patches[step], patches[step + 1]
    pairs = [[before, later] for later in patches[step + 2 : end]]
    pairs += [[earlier, after] for earlier in patches[first:step]]
    return any(_changes(each)[0] < _changes([before, after])[0] / 4 for each in pairs)


def _changes(pictures: list[Pixels]) -> Floats:
    return np.asarray(np.abs(np.diff(np.array(pictures, np.float32), axis=0)).mean(axis=(1, 2, 3)))
