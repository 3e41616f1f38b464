"""Asking for proposals, and checking them one after another."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from kibitz.app.bench.document import Document
from kibitz.app.bench.playhead import Playhead
from kibitz.app.jobs.job import Job, Jobs
from kibitz.core.project import checking, edits
from kibitz.core.project.coverage import Span
from kibitz.core.project.events import Event
from kibitz.core.project.proposals import Proposal
from kibitz.models.dataset.matches import find_matches
from kibitz.models.policy.devices import use_threads
from kibitz.models.workflows.recordings import open_recording

LOOP_S = (0.5, 1.0)
"""Before and after the move."""


class Checker(QObject):
    changed = Signal()
    said = Signal(str)

    def __init__(self, document: Document, playhead: Playhead, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._playhead, self._jobs = document, playhead, jobs
        self.pending: list[Proposal] = []
        self.current: Proposal | None = None
        self.draft: Event | None = None
        """What accepting the current one would save: it, with the user's corrections."""
        self.job: Job | None = None
        document.changed.connect(self._refresh)
        playhead.moved.connect(self._stop_if_left_behind)
        playhead.recording_changed.connect(self._refresh)

    def propose(self) -> None:
        project, recording, regions = (
            self._document.project,
            self._playhead.recording,
            self._playhead.regions,
        )
        if self.job or not (recording and regions):
            return

        def work(job: Job) -> list[Proposal]:
            from kibitz.models.workflows.propose import propose
            from kibitz.models.workflows.spotter_lessons import spotter_for

            use_threads(1)
            spotter = spotter_for(project, job.progress)
            with open_recording(project, recording, cache_bytes=0) as video:
                return propose(spotter, video, regions, job.progress)

        def offer(found: list[Proposal]) -> None:
            if self._document.apply(
                "Propose", partial(checking.offer, name=recording.name, found=found)
            ):
                count = len(checking.pending(self._document.project, recording.name))
                self.said.emit(f"{recording.name}: {count} proposal(s) to check.")

        self.job = self._jobs.start("Getting ready to propose", work, offer)
        self.job.ended.connect(self._end_job)
        self.changed.emit()

    def find_matches(self) -> None:
        project, recording, regions = (
            self._document.project,
            self._playhead.recording,
            self._playhead.regions,
        )
        if not (recording and regions):
            return

        def work(job: Job) -> list[Span]:
            with open_recording(project, recording, cache_bytes=0) as video:
                return find_matches(video, regions, project.events[recording.name], job.progress)

        def mark(matches: list[Span]) -> None:
            edit = partial(edits.change_recording, name=recording.name, matches=tuple(matches))
            if self._document.apply("Find matches", edit):
                self.said.emit(f"{recording.name}: {len(matches)} match(es).")

        self._jobs.start("Finding matches", work, mark)

    def go(self, direction: int) -> None:
        """From outside the loop, to the first one."""
        if self.current in self.pending:
            self.show(
                self.pending[(self.pending.index(self.current) + direction) % len(self.pending)]
            )
        else:
            self.show(next(iter(self.pending), None))

    def show(self, proposal: Proposal | None) -> None:
        was_checking, self.current = self.current is not None, proposal
        self.draft = proposal.event if proposal else None
        if proposal:
            self._playhead.loop((proposal.event.t - LOOP_S[0], proposal.event.t + LOOP_S[1]))
        elif was_checking:
            self._playhead.pause()
        self.changed.emit()

    def correct(self, **changes: Any) -> None:
        if self.draft:
            self.draft = replace(self.draft, **changes)
            self.changed.emit()

    def accept(self, **changes: Any) -> None:
        if self.current and self.draft:
            accepted = {self.current: replace(self.draft, **changes)}
            self._decide("Accept", partial(checking.accept, accepted=accepted))
        else:
            self.go(1)

    def reject(self) -> None:
        if self.current:
            self.reject_all([self.current])

    def accept_all(self, proposals: Sequence[Proposal]) -> None:
        self._decide(
            "Accept", partial(checking.accept, accepted={each: each.event for each in proposals})
        )

    def reject_all(self, proposals: Sequence[Proposal]) -> None:
        self._decide("Reject", partial(checking.reject, rejected=proposals))

    def _decide(self, title: str, edit: Any) -> None:
        place = self.pending.index(self.current) if self.current in self.pending else None
        recording = self._playhead.recording
        if (
            recording
            and self._document.apply(title, partial(edit, name=recording.name))
            and place is not None
        ):
            self.show(self.pending[place % len(self.pending)] if self.pending else None)

    def _stop_if_left_behind(self) -> None:
        """Or a click and a key meant for a new label would change a proposal out of sight."""
        if self.current and abs(self.current.event.t - self._playhead.t) > 2 * max(LOOP_S):
            self.show(None)

    def _refresh(self) -> None:
        recording, before = self._playhead.recording, self.pending
        self.pending = checking.pending(self._document.project, recording.name) if recording else []
        if self.current and self.current not in self.pending:
            self.show(None)
        elif self.pending != before:
            self.changed.emit()

    def _end_job(self) -> None:
        self.job = None
        self.changed.emit()
