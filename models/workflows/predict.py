"""Suggestions at chosen moments of a video."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Regions
from kibitz.core.media.state import tick_times
from kibitz.core.media.video import Video
from kibitz.core.project.coverage import within
from kibitz.core.project.events import Event
from kibitz.core.project.project import Project
from kibitz.models.dataset.reading import states_in
from kibitz.models.hand.tracker import BLIND_S
from kibitz.models.review.move_times import sample_times_in
from kibitz.models.review.unlike import unlike_warning
from kibitz.models.suggestions.advice import UNFAMILIAR, Advice
from kibitz.models.suggestions.display import REPLAY_S

if TYPE_CHECKING:
    from kibitz.models.runs.checkpoints import Run

MIN_EVERY_S = 0.001


def times_at(video: Video, t: float) -> Floats:
    video.require_time(t)
    return np.array([t])


def times_every(video: Video, every_s: float) -> Floats:
    if not MIN_EVERY_S <= every_s < np.inf:
        raise KibitzError(f"--every must be at least {MIN_EVERY_S} seconds, not {every_s}")
    return tick_times(video.duration_s, every_s)


def times_of_events(run: "Run", video: Video, regions: Regions, events: Sequence[Event]) -> Floats:
    """Return each own move's state's time, and one lead before any other event."""
    times_s = np.array([max(event.t - run.info.lead_s, 0) for event in events], float)
    video.require_time(times_s.max(initial=0))
    own = [n for n, event in enumerate(events) if event.is_own_move and event.t <= video.duration_s]
    if own and (run.info.cues or (regions.hand and len(run.policy.hand.cards))):
        times_s[own] = sample_times_in(run, video, regions, [events[n] for n in own]).states_s
    return times_s


def advise(
    project: Project, run: "Run", video: Video, regions: Regions, times_s: Floats
) -> Iterator[Advice]:
    """Yield advice for each time, in the order given, from the ticks before it and none after."""
    times_s = times_s.round(6)
    ticks_s = tick_times(video.duration_s)
    replayed_s = ticks_s[within(ticks_s, [(t - REPLAY_S, t + 1e-9) for t in times_s])]
    all_s = np.union1d(replayed_s, times_s)
    is_tick = np.isin(all_s, ticks_s).tolist()
    seen = run.policy.observer().observe_all(states_in(project, video, regions, all_s), is_tick)

    rule, wanted_s = run.info.display_rule(project.settings), times_s.tolist()
    last_asked = {t: number for number, t in enumerate(wanted_s)}
    showing, last_s, done = rule.idle, 0.0, 0
    waiting: dict[float, Advice] = {}
    for prediction, on_tick in zip(run.policy.predict_all(seen), is_tick, strict=True):
        t = prediction.t
        advice = rule.advise(prediction, regions, showing if t - last_s < BLIND_S else rule.idle)
        if on_tick:
            showing, last_s = advice.showing, t
        if t in last_asked:
            waiting[t] = advice
        while done < len(wanted_s) and (due_s := wanted_s[done]) in waiting:
            yield waiting.pop(due_s) if last_asked[due_s] == done else waiting[due_s]
            done += 1


def footage_warnings(
    run: "Run", video: Video, regions: Regions, silenced: int, total: int
) -> list[str]:
    """Return how the video differs from the training's, and why some moments had no advice."""
    found = [unlike_warning(video, regions, run.policy.scenes, run.info.margins)]
    if silenced:
        found.append(
            f"{video.path}: no suggestion at {silenced} of {total} moments, where {UNFAMILIAR};"
            ' --anywhere or "Suggest on any picture" overrules that'
        )
    return [each for each in found if each]
