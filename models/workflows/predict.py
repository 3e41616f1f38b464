"""Suggestions at chosen moments of a video."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.errors import KibitzError
from kibitz.core.media.state import states_at, tick_times
from kibitz.core.media.video import Video
from kibitz.core.project.coverage import within
from kibitz.core.project.events import Event
from kibitz.core.project.geometry import Regions
from kibitz.core.project.project import Project
from kibitz.models.policy.timing import REPLAY_S, Announcement, Gate
from kibitz.models.workflows.advice import Advice

if TYPE_CHECKING:
    from kibitz.models.workflows.trained import Run

MIN_EVERY_S = 0.001


def times_at(video: Video, t: float) -> Floats:
    video.require_time(t)
    return np.array([t])


def times_every(video: Video, every_s: float) -> Floats:
    if not MIN_EVERY_S <= every_s < np.inf:
        raise KibitzError(f"--every must be at least {MIN_EVERY_S} seconds, not {every_s}")
    return tick_times(video.duration_s, every_s)


def times_of_events(video: Video, events: Sequence[Event], lead_s: float) -> Floats:
    times_s = np.array([max(event.t - lead_s, 0) for event in events], float)
    video.require_time(times_s.max(initial=0))
    return times_s


def advise(
    project: Project, run: "Run", video: Video, regions: Regions, times_s: Floats
) -> Iterator[Advice]:
    """For times in order. `act` comes from replaying the ticks before each, and nothing after."""
    times_s = times_s.round(6)
    ticks_s = tick_times(video.duration_s)
    replayed_s = ticks_s[within(ticks_s, [(t - REPLAY_S, t + 1e-9) for t in times_s])]
    all_s = np.union1d(replayed_s, times_s)
    copies = np.searchsorted(times_s, all_s, side="right") - np.searchsorted(times_s, all_s)
    predictions = run.policy.predict_all(states_at(video, regions, all_s))

    idle = Announcement(Gate(run.info.threshold_for(project.settings.suggestions_per_min)))
    showing, last_s = idle, 0.0
    for prediction, is_tick, count in zip(
        predictions, np.isin(all_s, ticks_s), copies, strict=True
    ):
        now = (showing if prediction.t - last_s < 1 else idle).after(prediction)
        if is_tick:
            showing, last_s = now, prediction.t
        yield from [Advice(prediction, regions, now.move, now.gate.since_s)] * count
