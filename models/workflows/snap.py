"""Moving a late click back to the frame of the move's release."""

import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.geometry import Regions
from kibitz.core.media.state import GAUGE_SIZE, TICK_S, changes_between, patch_round, shrink
from kibitz.core.media.video import Video
from kibitz.core.project.events import Event, Side
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import LIKELY
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.dataset.plays import exact_time, plays_in
from kibitz.models.hand.card_book import CardBook, is_unnamed
from kibitz.models.hand.gauge import is_sudden_drop

LOOK_BACK_S = 0.85
NEAR, AROUND = 0.05, 0.16
"""Radii round the click, as shares of the board's shorter side."""
NEAR_PX, AROUND_PX = 12, 38
MIN_CHANGE = 9.0
STANDS_OUT, DIES_AWAY, APPROACH = 2.0, 0.75, 0.1
"""An onset is so many times the change before it, and those after it are under this share."""
FLASH_S = 0.45
HAND_LAGS_S = 0.3
SAME_FRAME_S = 1e-3


def snapped_time(project: Project, recording: CachedRecording, event: Event) -> float | None:
    """Return the time of a late label's release; None unless hand, gauge or board is clear."""
    with recording.open() as video:
        by_hand = _play_time(project, recording, video, event) if event.side is Side.OWN else None
        by_board = release_time(video, recording.regions, event)
    # In a burst of plays, the sign of an earlier one must not draw this label to it as well.
    earlier_s = (e.t for e in recording.events if e.side is event.side and e.t < event.t)
    taken_s = max(earlier_s, default=-1.0) + SAME_FRAME_S
    by_hand, by_board = (None if t is None or t <= taken_s else t for t in (by_hand, by_board))
    # Where the two disagree, the place had begun to change before the hand or the gauge did.
    trails = by_hand is not None and by_board is not None and by_hand - by_board > HAND_LAGS_S
    return by_board if by_hand is None or trails else by_hand


def _play_time(
    project: Project, recording: CachedRecording, video: Video, event: Event
) -> float | None:
    """Return the time of the latest play before the label, unless it is of another known card."""
    if recording.regions.hand is None:
        return None
    first, end = np.searchsorted(
        recording.all_ticks_s, [event.t - LOOK_BACK_S, event.t + 2 * TICK_S]
    )
    book = CardBook(project)
    for play in reversed(plays_in(recording, ticks=range(first, end))):
        card = "" if (number := book.find(play.look)) is None else book.action_of(number)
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
    here = changes_between(
        [patch_round(f, event.point_px, radius_px, NEAR_PX) for _, f in video.frames(numbers)]
    )
    sudden = np.flatnonzero(here >= max(MIN_CHANGE / 2, here.max(initial=0) / 2))
    return float(video.times_s[numbers[sudden[-1] + 1]]) if sudden.size else None


def release_time(video: Video, regions: Regions, event: Event) -> float | None:
    """Return the time of a label's release as the board shows it, or None.

    That is the change at its place that came with the gauge's drop, or else the last onset there,
    if that is clear.
    """
    if event.point_px is None:
        return None
    first, last = video.number_at(event.t - LOOK_BACK_S), video.number_at(event.t)
    numbers = range(max(first - 1, 0), min(last + 3, len(video)))
    side_px, gauge = min(regions.board.size), regions.gauge if event.side is Side.OWN else None
    near, around, gauges = [], [], []
    for _, frame in video.frames(numbers):
        near.append(patch_round(frame, event.point_px, NEAR * side_px, NEAR_PX))
        around.append(patch_round(frame, event.point_px, AROUND * side_px, AROUND_PX))
        if gauge:
            gauges.append(shrink(gauge.crop(frame), GAUGE_SIZE))
    # Step n leads from frame n of these to the next.
    times_s, here = video.times_s[numbers], changes_between(near)
    steps = [
        n
        for n, change in enumerate(here)
        if first < numbers[n + 1] <= last
        and change >= MIN_CHANGE
        and not _is_flash(near, times_s, n)
    ]
    large = [n for n in steps if here[n] >= here[steps].max() / 2]
    onsets = [n for n in large if _is_onset(here, n)]
    step = _paid_step(large, onsets, changes_between(gauges)) if gauges else None
    if step is None and onsets and _is_clear(onsets[-1], steps, here, changes_between(around)):
        step = onsets[-1]
    return None if step is None else float(times_s[step + 1])


def _is_onset(here: Floats, step: int) -> bool:
    """Return whether a step stands out from the calm before it, or crowns a drag and ends it."""
    before, after = here[step - 1], here[step + 1 : step + 3].max(initial=0)
    return bool(here[step] >= STANDS_OUT * before or here[step] >= max(before, 4 * after))


def _paid_step(large: list[int], onsets: list[int], spent: Floats) -> int | None:
    """Return the last large step that came with a drop of the gauge, unless an onset follows."""
    paid = [
        n
        for n in large
        if n >= max(onsets, default=0)
        and is_sudden_drop(spent, n)
        and (n in onsets or spent[n] >= spent[:n].max(initial=0))
    ]
    return paid[-1] if paid else None


def _is_clear(onset: int, steps: list[int], here: Floats, nearby: Floats) -> bool:
    """Return whether an onset dies away, and each earlier one is a dragged card coming in.

    Movement nearby goes before such a card. On its way it changes about as many pixels as it does
    on reaching the place, so the totals over the two patches are compared.
    """
    earlier = [n for n in steps if n < onset and here[n] >= STANDS_OUT * here[n - 1]]
    approach = (nearby - nearby.min()) * (AROUND_PX / NEAR_PX) ** 2
    return bool((here[onset + 1 : steps[-1] + 1] < DIES_AWAY * here[onset]).all()) and all(
        approach[n - 1] >= APPROACH * here[n] or here[n + 1] >= here[n] for n in earlier
    )


def _is_flash(patches: list[Pixels], times_s: Floats, step: int) -> bool:
    """Return whether a step is soon undone, or undoes a single step just before it."""
    first, end = np.searchsorted(times_s, times_s[step : step + 2] + np.array([-FLASH_S, FLASH_S]))
    before, after = patches[step], patches[step + 1]

    def is_same(one: Pixels, other: Pixels) -> bool:
        return bool(changes_between([one, other])[0] < changes_between([before, after])[0] / 4)

    return any(is_same(before, later) for later in patches[step + 2 : end]) or any(
        is_same(patches[n], after) and is_same(patches[n + 1], before) for n in range(first, step)
    )
