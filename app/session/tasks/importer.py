"""Bringing videos and label files into the open project."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from kibitz.app.jobs.job import Job, Jobs
from kibitz.app.session.document import Document
from kibitz.app.session.playhead import Playhead
from kibitz.core.formats.label_choices import AmbiguousError, Choices
from kibitz.core.formats.labels import Labels
from kibitz.core.project.locating import recording_of
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.models.workflows import importing, recordings
from kibitz.models.workflows.recordings import InspectedVideo

T = TypeVar("T")


@dataclass(frozen=True)
class Question:
    """A question about how to read a label file, with the callback for its answer."""

    text: str
    answers: Sequence[str]
    answer: Callable[[str], object]


class Importer(QObject):
    asked = Signal(Question)
    """A label file can be read in several ways. Nothing is added unless that is answered."""
    said = Signal(str)
    warned = Signal(str)

    def __init__(self, document: Document, playhead: Playhead, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._playhead, self._jobs = document, playhead, jobs

    def add_videos(
        self, paths: Sequence[Path], rate: float | None = None, label_files: Sequence[Path] = ()
    ) -> None:
        """Inspect videos in the background, and add them with the `label_files` they came with."""
        project = self._document.project

        def inspect(job: Job, choices: Choices) -> list[InspectedVideo]:
            return recordings.inspect_videos(
                paths, job.progress, rate, project=project, choices=choices
            )

        self._start("Reading videos", inspect, partial(self.add_inspected, label_files=label_files))

    def add_inspected(
        self,
        inspected_videos: Sequence[InspectedVideo],
        label_files: Sequence[Path] = (),
        *,
        show: bool = True,
    ) -> None:
        before = self._document.project
        if not self._document.apply(
            "Add videos", partial(recordings.add_videos, inspected_videos=inspected_videos)
        ):
            return
        project = self._document.project
        added = {a.video.path: r for a in inspected_videos if (r := recording_of(project, a.video))}
        first = next(iter(added.values()))
        if show and (first != self._playhead.recording or not self._playhead.frame):
            self._playhead.open(first)
        self._warn(recordings.import_warnings(before, project, inspected_videos))
        for file in label_files:
            for video in importing.videos_for(file, list(added)):
                is_shared = len(added) > 1 and not importing.is_named_for(file, video)
                self.import_labels(file, added[video], is_shared=is_shared)

    def import_labels(
        self, path: Path, recording: Recording | None = None, *, is_shared: bool = False
    ) -> None:
        """Import a label file into the open recording, unless another is given."""
        if not (recording := recording or self._playhead.recording):
            return
        project, name = self._document.project, recording.name

        def read(_: Job, choices: Choices) -> Labels:
            choices = replace(choices, must_name_video=is_shared)
            return importing.labels_for_recording(project, recording, path, choices)

        def add(labels: Labels) -> None:
            before = self._document.project
            edit = partial(importing.add_labels, name=name, labels=labels)
            if self._document.apply("Import", edit):
                after = self._document.project
                self.said.emit(importing.import_summary(before, after, name, labels))
                self._warn(labels.notes)

        self._start("Importing", read, add)

    def note_videos(self) -> None:
        """Note in the project where each video is now, and what its copies are known by."""
        project = self._document.project

        def note(found: list[InspectedVideo]) -> None:
            def edit(now: Project) -> Project:
                return recordings.add_videos(now, [a for a in found if recording_of(now, a.video)])

            if found and os.access(project.folder, os.W_OK):
                self._document.apply("Find the videos", edit, is_final=True)

        self._jobs.start("Looking for videos", lambda _: recordings.videos_to_note(project), note)

    def _start(
        self,
        title: str,
        work: Callable[[Job, Choices], T],
        on_done: Callable[[T], object],
        choices: Choices | None = None,
    ) -> None:
        def attempt(job: Job) -> T | AmbiguousError:
            try:
                return work(job, choices or Choices())
            except AmbiguousError as error:
                return error

        def finish(result: T | AmbiguousError) -> None:
            if isinstance(result, AmbiguousError):
                answers = result.answers

                def go_on(answer: str) -> None:
                    self._start(title, work, on_done, answers[answer])

                self.asked.emit(Question(result.question, list(answers), go_on))
            else:
                on_done(result)

        self._jobs.start(title, attempt, finish)

    def _warn(self, warnings: Sequence[str]) -> None:
        if warnings:
            self.warned.emit("\n".join(warnings))
