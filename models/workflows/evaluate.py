"""The scorecard of a run: on its held-out play as labelled now, or on other labelled videos."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.media.video_facts import VideoFacts
from kibitz.core.progress import Progress, silent
from kibitz.core.project.coverage import Span, covered_spans
from kibitz.core.project.locating import recording_of
from kibitz.core.project.project import Project
from kibitz.core.storage.cache import trim_cache
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.dataset.matches import in_matches
from kibitz.models.dataset.reading import fetch_states, fetch_whole
from kibitz.models.dataset.sample_times import SampleTimes
from kibitz.models.dataset.signature import changes_of
from kibitz.models.dataset.split import WHOLE
from kibitz.models.review.scoring import policy_passes, scorecard, trials
from kibitz.models.review.unlike import unlike_warning
from kibitz.models.runs.checkpoints import Run
from kibitz.models.runs.locks import training_lock
from kibitz.models.suggestions.scorecard import Scorecard
from kibitz.models.workflows.importing import file_beside, labels_for_video
from kibitz.models.workflows.recordings import rate_of


def evaluate(
    project: Project, run: Run, videos: Sequence[Path] = (), progress: Progress = silent
) -> Scorecard:
    info, policy = run.info, run.policy
    spans = _given(project, run, videos) if videos else _held_out(project, run)
    with training_lock(project):
        if not fetch_whole(list(spans), progress):
            guessed = {r: SampleTimes.untouched(r, info.lead_s).states_s for r in spans}
            fetch_states(guessed, progress)
        scored: dict[SampleTimes, Sequence[Span]] = {}
        warnings = []
        for done, (recording, own_spans) in enumerate(spans.items()):
            progress("Finding held cards", done / len(spans))
            if original := _trained_original(run, recording):
                copy = f"{recording.path}: is the same footage as {original}"
                if videos:
                    raise KibitzError(
                        f"{copy}, which the run trained on; a score would mean nothing"
                    )
                warnings.append(f"{copy}, which the run trained on, so it is left out")
                continue
            times = SampleTimes.of(
                in_matches(recording), info.lead_s, info.actions, policy.hand, info.cues
            )
            scored[times] = own_spans
            if not info.split_for(recording.fingerprint):
                with recording.open() as video:
                    warning = unlike_warning(video, recording.regions, policy.scenes, info.margins)
                warnings += [warning] if warning else []
        fetch_states(
            {t.recording: t.touches.boards.board_times(t.states_s) for t in scored}, progress
        )
        if not (tried := trials(policy, scored)):
            raise KibitzError(f"{project.folder}: the held-out play has no moves of your own")
        rule = info.display_rule(project.settings)
        tracks = [
            each.track(rule) for each in policy_passes(policy, rule, scored, progress, sys.maxsize)
        ]
        card = scorecard(policy, info, tried, tracks, scored)
        trim_cache(project.folder)
    return replace(card, warnings=tuple(warnings))


def _trained_original(run: Run, recording: CachedRecording) -> str | None:
    """Return the name of the training recording that this one is a copy of, in another file."""
    if run.info.split_for(recording.fingerprint):
        return None
    changes = changes_of(recording)
    copied = (
        each for each in run.info.recordings if each.trained and each.signature.is_in(changes)
    )
    return next((each.name for each in copied), None)


def _held_out(project: Project, run: Run) -> dict[CachedRecording, Sequence[Span]]:
    """Return the spans that the run held out, and all of any labelled recording it never saw."""
    spans: dict[CachedRecording, Sequence[Span]] = {}
    for recording in project.settings.recordings:
        part = run.info.split_for(recording.fingerprint)
        unseen = part.held_out if part else WHOLE
        if unseen and any(event.is_own_move for event in project.events[recording.name]):
            cached = CachedRecording.if_present(project, recording)
            spans |= {cached: unseen} if cached else {}
    if not spans:
        raise KibitzError(f"{run.path.parent}: held nothing out; name other labelled videos")
    return {cached: each for cached, each in spans.items() if cached.moves}


def _given(
    project: Project, run: Run, videos: Sequence[Path]
) -> dict[CachedRecording, Sequence[Span]]:
    spans: dict[CachedRecording, Sequence[Span]] = {}
    for path in videos:
        video = VideoFacts.at(path, rate_of(project, path))
        recording = recording_of(project, video)
        part = run.info.split_for(recording.fingerprint if recording else video.fingerprint)
        if part and not part.held_out:
            raise KibitzError(f"{path}: the run trained on it, so a score on it would mean nothing")
        if recording:
            cached = CachedRecording.of(project, recording)
        else:
            regions, file = project.require_regions(path, video.frame_size), file_beside(path)
            events = labels_for_video(project, video, file).events if file else ()
            facts = video.name, video.path, video.fingerprint
            cached = CachedRecording(project.folder, *facts, regions, events, covered_spans(events))
        if not cached.moves:
            raise KibitzError(
                f"{path}: has no labels of your own moves in {path.stem}.jsonl beside it"
            )
        if all(each.fingerprint != cached.fingerprint for each in spans):
            spans[cached] = part.held_out if part else WHOLE
    return spans
