"""The scorecard of a run: on its held-out play as labelled now, or on other labelled videos."""

import sys
from collections.abc import Sequence
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.progress import Progress, silent
from kibitz.core.project.cache import trim_cache
from kibitz.core.project.coverage import Span, covered_spans
from kibitz.core.project.project import Project
from kibitz.models.policy.scorecard import Scorecard
from kibitz.models.workflows.footage import Footage, fetch_all
from kibitz.models.workflows.locks import training_lock
from kibitz.models.workflows.matches import in_matches
from kibitz.models.workflows.moments import Moments
from kibitz.models.workflows.pickups import find_pickups
from kibitz.models.workflows.recordings import inspect_video
from kibitz.models.workflows.scoring import scorecard, sweeps, trials
from kibitz.models.workflows.split import END_S
from kibitz.models.workflows.trained import Run


def evaluate(
    project: Project, run: Run, videos: Sequence[Path] = (), progress: Progress = silent
) -> Scorecard:
    info, policy = run.info, run.policy
    spans = _given(project, run, videos) if videos else _held_out(project, run)
    with training_lock(project):
        fetch_all({each: Moments.unheld(each, info.lead_s).states_s for each in spans}, progress)
        spans = {in_matches(footage): each for footage, each in spans.items()}
        pickups = find_pickups(list(spans), policy.hand, info.actions, progress)
        moments = {Moments(each, info.lead_s, pickups[each]): spans[each] for each in spans}
        fetch_all({each.footage: each.states_s for each in moments}, progress)
        tried = trials(policy, moments)
        if not tried:
            raise KibitzError(f"{project.folder}: the held-out play has no moves of your own")
        threshold = info.threshold_for(project.settings.suggestions_per_min)
        tracks = [each.track(threshold) for each in sweeps(policy, moments, progress, sys.maxsize)]
        card = scorecard(policy, info, tried, tracks, moments)
        trim_cache(project.folder)
    return card


def _held_out(project: Project, run: Run) -> dict[Footage, Sequence[Span]]:
    """What the run held out, and any labelled recording that it never saw."""
    spans: dict[Footage, Sequence[Span]] = {}
    for recording in project.settings.recordings:
        part = run.info.part_for(recording.fingerprint)
        unseen = part.held_out if part else ((0.0, END_S),)
        if unseen and any(event.is_own_move for event in project.events[recording.name]):
            footage = Footage.if_present(project, recording)
            spans |= {footage: unseen} if footage else {}
    if not spans:
        raise KibitzError(f"{run.path.parent}: held nothing out; name other labelled videos")
    return {footage: each for footage, each in spans.items() if footage.moves}


def _given(project: Project, run: Run, videos: Sequence[Path]) -> dict[Footage, Sequence[Span]]:
    spans: dict[Footage, Sequence[Span]] = {}
    for path in videos:
        video = inspect_video(path)
        part = run.info.part_for(video.fingerprint)
        if part and not part.held_out:
            raise KibitzError(f"{path}: the run trained on it, so a score on it would mean nothing")
        if recording := project.recording_with(video.fingerprint):
            footage = Footage.of(project, recording)
        else:
            regions = project.require_regions(path, video.frame_size)
            covered = covered_spans(video.events)
            footage = Footage(
                project.folder,
                path.stem,
                video.path,
                video.fingerprint,
                regions,
                video.events,
                covered,
            )
        if not footage.moves:
            raise KibitzError(
                f"{path}: has no labels of your own moves in {path.stem}.jsonl beside it"
            )
        if all(each.fingerprint != footage.fingerprint for each in spans):
            spans[footage] = part.held_out if part else ((0.0, END_S),)
    return spans
