"""Labelling by playing. The hand says what was played and when, and a click only says where."""

import math
from dataclasses import replace

import numpy as np

from kibitz.core.desktop.mouse import MouseWatcher
from kibitz.core.desktop.screen import Screenshot
from kibitz.core.formats.labels import Labels
from kibitz.core.geometry import Regions
from kibitz.core.media.video import Video
from kibitz.core.progress import Progress
from kibitz.core.project.events import BY_MOUSE, Event
from kibitz.core.project.jsonl import format_events
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import LIKELY
from kibitz.core.storage.files import inside, write_atomically
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.dataset.plays import cards_of, exact_time, plays_in
from kibitz.models.live.click_pairs import pair_clicks
from kibitz.models.live.recording import FinishedRecording, LiveRecording
from kibitz.models.spotter.hand_check import check_hand

BLIND_S = 1.0
"""After this long without a frame, as in a pause, a move may have been missed."""
MIN_CONFIRMED = 0.2
"""With a smaller share of the clicks confirmed, the hand may well have been misread."""
UNEXPLAINED_S = (3.0, 1.0)
"""How long is left uncovered before and after a play with no click."""


class ClickRecorder:
    """A recorder of each release of the mouse over the board during a live recording."""

    def __init__(self, recorded: LiveRecording, mouse: MouseWatcher, regions: Regions) -> None:
        """Set up the recorder, with `regions` given on the live recording's frames."""
        self._recorded, self._mouse, self._regions = recorded, mouse, regions
        self._seen_s = -math.inf

    def follow(self, shot: Screenshot) -> None:
        recorded, buttons = self._recorded, list(self._mouse.drain())
        t = round(shot.at_s - recorded.began_at_s, 3)
        if t - self._seen_s > BLIND_S:
            buttons = []
            if self._seen_s >= 0:
                recorded.uncover((self._seen_s, t))
        self._seen_s = t
        for button in buttons:
            # The middle of the pixel under the pointer, on the live recording's frame.
            across, down = shot.rect.to_unit((button.x + 0.5, button.y + 0.5))
            x, y = round(across * recorded.size[0], 2), round(down * recorded.size[1], 2)
            if not button.pressed and self._regions.board.contains((x, y)):
                recorded.add_click((round(button.at_s - recorded.began_at_s, 3), x, y))


def labelled(
    project: Project, recorded: FinishedRecording, progress: Progress
) -> FinishedRecording:
    """Return the recording with a label for each play that has a click, and no other."""
    if (clicks := recorded.clicks) is None or recorded.regions is None:
        return recorded
    with Video(recorded.inspected.video.path) as video:
        recording = CachedRecording.showing(project, video, recorded.regions)
        found = plays_in(recording, progress)
        plays = [each for each in found if each.confidence >= LIKELY]
        times_s = np.array([exact_time(video, recording, each) for each in plays]).round(3)
    paired, usual_s = pair_clicks(recording, project.settings.grid, plays, times_s, clicks)
    book = check_hand(project, progress).book
    cards, events = cards_of(recording, [plays[number] for number in paired], book), []
    for (play, ((clicked_s, x, y), is_sure)), card in zip(paired.items(), cards, strict=True):
        # With no bar to go by, a cooldown may show late, and a dragged card leaves early.
        t = times_s[play] if plays[play].is_paid else clicked_s + max(usual_s, 0)
        event = Event(round(float(t), 3), book.action_of(card), extra={"by": BY_MOUSE})
        events.append(replace(event, x=x, y=y) if is_sure else event)
    unclicked_s = np.delete(times_s, list(paired)).tolist()
    holes = ((t - UNEXPLAINED_S[0], t + UNEXPLAINED_S[1]) for t in unclicked_s)
    summary = (
        f"Saved {len(events)} play(s). {len(clicks) - len(events)} other click(s) played no card."
        f" {len(unclicked_s)} play(s) had no click, and are not labelled."
    )
    if unsure := sum(not each.is_sure for each in paired.values()):
        summary += f" {unsure} had two clicks at once, and are saved without a place."
    if len(events) < MIN_CONFIRMED * len(clicks):
        path = inside(
            project.folder, "notes", "clicks", f"{recorded.inspected.video.path.stem}.jsonl"
        )
        write_atomically(
            path, format_events(Event(t, "click", x, y) for t, x, y in clicks).encode()
        )
        summary += f" Check the hand's box and slots. All the clicks are kept in {path}."
    inspected, uncovered = (
        replace(recorded.inspected, labels=Labels(tuple(events))),
        (*recorded.uncovered, *holes),
    )
    return replace(recorded, inspected=inspected, uncovered=uncovered, clicks=None, summary=summary)
