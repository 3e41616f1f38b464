"""Finding the matches between the menus of a long recording."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.geometry import Regions
from kibitz.core.media.frame_index import FrameIndex
from kibitz.core.media.state import tick_times, view_of
from kibitz.core.media.video import Video
from kibitz.core.progress import Progress, silent
from kibitz.core.project.coverage import Span, covered_spans, subtract, union, within
from kibitz.core.project.events import Event
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.suggestions.scene_filter import MIN_DISTANCE, colour_descriptor

EVERY_S = 1.0
MIN_MENU_S, MIN_MATCH_S = 4.0, 10.0
MAX_EXAMPLES = 150


class MatchFinder:
    """A finder of matches, for a pass over the video that also serves something else.

    Show it the frames in `numbers`.
    """

    def __init__(self, index: FrameIndex) -> None:
        self._duration_s, self._times_s = index.duration_s, tick_times(index.duration_s, EVERY_S)
        self.numbers = index.frames_at(self._times_s)
        self._descriptors: dict[int, Floats | None] = dict.fromkeys(self.numbers.tolist())

    def see(self, number: int, board: Pixels) -> None:
        if number in self._descriptors:
            self._descriptors[number] = colour_descriptor(board)

    def matches(self, events: Sequence[Event]) -> list[Span]:
        descriptors = np.array([self._descriptors[number] for number in self.numbers])
        moves_s = np.array([event.t for event in events if event.is_move])
        return _spans_of_play(self._times_s, descriptors, moves_s, self._duration_s)


def find_matches(
    video: Video, regions: Regions, events: Sequence[Event], progress: Progress = silent
) -> list[Span]:
    finder = MatchFinder(video.index)
    for number, frame in video.frames(finder.numbers):
        progress("Finding matches", number / len(video))
        finder.see(number, view_of(frame, regions).board)
    return finder.matches(events)


def in_matches(recording: CachedRecording) -> CachedRecording:
    """Return a fetched recording with its matches, looking for them if they were never found.

    A menu must not be taken for play, so the menus are cut from its covered spans.
    """
    times_s = recording.ticks_s[::5]
    if recording.matches or not times_s.size:
        return recording
    descriptors = np.array(
        [colour_descriptor(recording.thumbs(times_s[[n]])[0]) for n in range(len(times_s))]
    )
    matches = _spans_of_play(times_s, descriptors, recording.releases_s, recording.index.duration_s)
    if len(matches) < 2:
        return recording
    across_menus = subtract(
        covered_spans(recording.events), covered_spans(recording.events, matches=matches)
    )
    menus = [(before[1], after[0]) for before, after in pairwise(matches)]
    covered = subtract(recording.covered, [*across_menus, *menus])
    return replace(recording, matches=matches, covered=covered)


def _spans_of_play(
    times_s: Floats, descriptors: Floats, moves_s: Floats, duration_s: float
) -> list[Span]:
    """Return the spans of the video that show play.

    Play looks like the labelled moves do, or like the commonest picture that keeps changing.
    """
    examples = descriptors[np.unique((np.searchsorted(times_s, moves_s) - 1).clip(0))]
    moving = descriptors[1:][np.abs(np.diff(descriptors, axis=0)).sum(axis=1) > 0.05]
    if not len(examples) and len(moving):
        some = moving[:: len(moving) // (4 * MAX_EXAMPLES) + 1]
        examples = some[
            [
                np.argmax(
                    [(np.abs(some - each).sum(axis=1) < MIN_DISTANCE / 2).sum() for each in some]
                )
            ]
        ]
    playing = np.zeros(len(times_s), bool)
    for example in examples[:: len(examples) // MAX_EXAMPLES + 1]:
        playing |= np.abs(descriptors - example).sum(axis=1) <= MIN_DISTANCE
    reach_s = MIN_MENU_S / 2
    joined = union(
        (t - reach_s, t + EVERY_S + reach_s)
        for t in [*times_s[playing].tolist(), *moves_s.tolist()]
    )
    spans = [(max(a + reach_s - EVERY_S / 2, 0), min(b - reach_s, duration_s)) for a, b in joined]
    return [
        span for span in spans if span[1] - span[0] >= MIN_MATCH_S or within(moves_s, [span]).any()
    ]
