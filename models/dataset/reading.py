"""Reading each recording once: into the cache, and from there for whatever needs its frames."""

import os
from collections.abc import Iterator

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.media.state import TICK_S, State, states_at, tick_times
from kibitz.core.media.video import Video, fingerprint
from kibitz.core.progress import Progress, part_of
from kibitz.core.project.cache import is_full
from kibitz.core.project.geometry import Regions
from kibitz.core.project.project import Project
from kibitz.models.dataset.cached_recording import MAX_BOARDS, CachedRecording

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
    recording = project.recording_with(fingerprint(video.path))
    is_off_lattice = ~np.isin(times_s.round(6), tick_times(video.duration_s))
    if not recording or recording.rate != video.rate or is_off_lattice.mean() > MAX_OFF_LATTICE:
        return states_at(video, regions, times_s)
    return CachedRecording.showing(project, video, regions).states(times_s)
