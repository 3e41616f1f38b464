"""Reading each recording once: into the cache, and from there for whatever needs its frames."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.geometry import Regions
from kibitz.core.media.state import TICK_S, State, states_at, tick_times
from kibitz.core.media.video import Video
from kibitz.core.media.video_facts import VideoFacts
from kibitz.core.progress import Progress, part_of
from kibitz.core.project.locating import recording_of
from kibitz.core.project.project import Project
from kibitz.core.storage.cache import is_full
from kibitz.core.threads import side_by_side
from kibitz.models.dataset.cached_recording import MAX_BOARDS, CachedRecording

MAX_DECODERS = 4
MAX_OFF_LATTICE = 0.05
"""With a greater share of its times between ticks, a job gains nothing from the cache."""


def read_ahead(project: Project, progress: Progress) -> None:
    """Decode the marked recordings, the newest first, for as long as they fit in the cache.

    It deletes nothing to make room, since another job may be reading that.
    """
    marked = [each for each in project.settings.recordings[::-1] if project.regions_of(each)]
    ticks = np.cumsum([each.duration_s / TICK_S for each in marked])
    chosen = marked[: np.searchsorted(ticks, MAX_BOARDS)]
    for done, each in enumerate(chosen):
        if not is_full(project.folder) and (recording := CachedRecording.if_present(project, each)):
            report = part_of(progress, "Reading ahead", done, len(chosen))
            recording.fetch_ticks(recording.all_ticks_s, report, max((os.cpu_count() or 1) // 2, 1))


def states_in(project: Project, video: Video, regions: Regions, times_s: Floats) -> Iterator[State]:
    """Yield the states of any video at times in order; by way of the cache if it is a recording."""
    recording = recording_of(project, VideoFacts.of(video))
    is_off_lattice = ~np.isin(times_s.round(6), tick_times(video.duration_s))
    if not recording or recording.rate != video.rate or is_off_lattice.mean() > MAX_OFF_LATTICE:
        return states_at(video, regions, times_s)
    shown = CachedRecording.showing(project, video, regions)
    return replace(shown, fingerprint=recording.fingerprint).states(times_s)


def fetch_whole(recordings: Sequence[CachedRecording], progress: Progress) -> bool:
    """Fetch every tick of the recordings, if that fits in the cache. Return whether it does."""
    if fits := sum(len(each.all_ticks_s) for each in recordings) <= MAX_BOARDS:
        _fetch_all([partial(r.fetch_ticks, r.all_ticks_s) for r in recordings], progress)
    return fits


def fetch_states(states_s: Mapping[CachedRecording, Floats], progress: Progress) -> None:
    """Fetch each recording's states at its times, with `CachedRecording.fetch`."""
    _fetch_all([partial(each.fetch, times_s) for each, times_s in states_s.items()], progress)


def _fetch_all(
    fetches: Sequence[Callable[[Callable[[float], None], int], None]], progress: Progress
) -> None:
    """Run several fetches at once, which keeps the cores busier than one threaded codec does."""
    cores = os.cpu_count() or 1
    workers = max(min(cores, len(fetches), MAX_DECODERS), 1)
    threads = max(cores // workers, 1)

    def fetch(number: int, report: Callable[[float], None]) -> None:
        fetches[number](report, threads)

    tasks = [partial(fetch, number) for number in range(len(fetches))]
    side_by_side(tasks, workers, partial(progress, "Reading frames"))
