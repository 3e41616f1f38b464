"""Labelling by playing. The hand says what was played and when, and a click only says where."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.desktop.mouse import MouseWatcher
from kibitz.core.files import inside, write_atomically
from kibitz.core.formats.jsonl import format_events
from kibitz.core.media.screen import Shot
from kibitz.core.media.state import TICK_S, ticks_at
from kibitz.core.media.video import Video
from kibitz.core.progress import Progress
from kibitz.core.project.events import BY_MOUSE, Event
from kibitz.core.project.geometry import Regions
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import LIKELY
from kibitz.models.dataset.board_cues import patch_at
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.dataset.plays import cards_of, exact_time, plays_in
from kibitz.models.hand.plays import Play
from kibitz.models.live.take import Click, FinishedTake, Take
from kibitz.models.spotter.hand_check import check_hand

BLIND_S = 1.0
"""After this long without a frame, as in a pause, a move may have been missed."""
SHOWS_WITHIN_S = (-0.1, 0.7)
"""When a play shows, from its click. A phone's mirror is slow."""
ROUGH_S = 0.4
"""How early a play's time may be, where no bar gives it."""
ROUND_A_CLICK_S = np.array([-2.4, -1.8, -1.2, 0.5, 0.7, 0.9])
MIN_CONFIRMED = 0.2
"""With a smaller share of the clicks confirmed, the hand may well have been misread."""
UNEXPLAINED_S = (3.0, 1.0)
"""Not covered, before and after a play with no click."""


class ClickRecorder:
    """Notes each release of the mouse over the board in a take."""

    def __init__(self, take: Take, mouse: MouseWatcher, regions: Regions) -> None:
        """`regions` are on the take's frames."""
        self._take, self._mouse, self._regions = take, mouse, regions
        self._seen_s = -math.inf

    def follow(self, shot: Shot) -> None:
        take, buttons = self._take, list(self._mouse.drain())
        t = round(shot.at_s - take.began_at_s, 3)
        if t - self._seen_s > BLIND_S:
            buttons = []
            if self._seen_s >= 0:
                take.uncover((self._seen_s, t))
        self._seen_s = t
        for button in buttons:
            # The middle of the pixel under the pointer, on the take's frame.
            across, down = shot.rect.to_unit((button.x + 0.5, button.y + 0.5))
            x, y = round(across * take.size[0], 2), round(down * take.size[1], 2)
            if not button.pressed and self._regions.board.contains((x, y)):
                take.add_click((round(button.at_s - take.began_at_s, 3), x, y))


def labelled(project: Project, take: FinishedTake, progress: Progress) -> FinishedTake:
    """Return the take with a label for each play that has a click, and no other."""
    if (clicks := take.clicks) is None or take.regions is None:
        return take
    with Video(take.arrival.path) as video:
        recording = CachedRecording.showing(project, video, take.regions)
        found = plays_in(recording, progress)
        plays = [each for each in found if each.confidence >= LIKELY]
        times_s = np.array([exact_time(video, recording, each) for each in plays]).round(3)
    paired, usual_s = _pairs(recording, plays, times_s, clicks)
    for play, click in paired.items():
        if not plays[play].is_paid:  # a cooldown may show late, and a dragged card leaves early
            times_s[play] = round(clicks[click][0] + max(usual_s, 0), 3)
    book = check_hand(project, progress).book
    cards = cards_of(recording, [plays[number] for number in paired], book)
    events = tuple(
        Event(
            float(times_s[play]), book.action_of(card), *clicks[click][1:], extra={"by": BY_MOUSE}
        )
        for (play, click), card in zip(paired.items(), cards, strict=True)
    )
    unclicked_s = np.delete(times_s, list(paired)).tolist()
    holes = ((t - UNEXPLAINED_S[0], t + UNEXPLAINED_S[1]) for t in unclicked_s)
    summary = (
        f"Saved {len(events)} play(s). {len(clicks) - len(events)} other click(s) played no card."
        f" {len(unclicked_s)} play(s) had no click, and are not labelled."
    )
    if len(events) < MIN_CONFIRMED * len(clicks):
        path = inside(project.folder, "notes", "clicks", f"{take.arrival.path.stem}.jsonl")
        write_atomically(
            path, format_events(Event(t, "click", x, y) for t, x, y in clicks).encode()
        )
        summary += f" Check the hand's box and slots. All the clicks are kept in {path}."
    arrival, uncovered = replace(take.arrival, events=events), (*take.uncovered, *holes)
    return replace(take, arrival=arrival, uncovered=uncovered, clicks=None, summary=summary)


def _pairs(
    recording: CachedRecording, plays: Sequence[Play], times_s: Floats, clicks: Sequence[Click]
) -> tuple[dict[int, int], float]:
    """Return each play's click, and the usual delay from one to the other.

    Of several clicks, it is one where the board changed, and then the one that suits that delay.
    """
    lags_s = np.subtract.outer(times_s, [t for t, _, _ in clicks])
    away_s = np.array([max(TICK_S * p.away_ticks, ROUGH_S * (not p.is_paid)) for p in plays])[
        :, None
    ]
    near = np.argwhere((lags_s >= SHOWS_WITHIN_S[0] - away_s) & (lags_s <= SHOWS_WITHIN_S[1]))
    if not near.size:
        return {}, 0.0
    lags_s, paired = lags_s[*near.T], dict[int, int]()
    usual_s = lags_s[(np.abs(np.subtract.outer(lags_s, lags_s)) < 0.05).sum(axis=1).argmax()]
    changes = np.array([_change_at(recording, clicks[click]) for click in near[:, 1].tolist()])
    is_faint = changes < np.array([changes[near[:, 0] == play].max() for play in near[:, 0]]) / 2
    for play, click in near[np.lexsort((np.abs(lags_s - usual_s), is_faint))].tolist():
        if play not in paired and click not in paired.values():
            paired[play] = click
    return dict(sorted(paired.items())), float(usual_s)


def _change_at(recording: CachedRecording, click: Click) -> float:
    """Return how unlike the seconds before the board is at a click's place, for a while after."""
    t, x, y = click
    ticks_s = recording.all_ticks_s[ticks_at(recording.all_ticks_s, t + ROUND_A_CLICK_S)]
    recording.fetch_ticks(ticks_s, lambda _: None)
    patches = patch_at(recording.thumbs(ticks_s), recording.regions.board.to_unit((x, y)))
    before, after = patches[ROUND_A_CLICK_S < 0], patches[ROUND_A_CLICK_S > 0]
    novelty = np.median(np.abs(after[:, None] - before).mean(axis=2).min(axis=1))
    # What walks by changes the place all the time, and before the click as well.
    return max(float(novelty - np.abs(np.diff(before, axis=0)).mean(axis=1).min()), 0)
