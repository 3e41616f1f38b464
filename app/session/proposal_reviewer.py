"""Asking for proposals, and checking them one after another."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from kibitz.app.jobs.job import Job, Jobs
from kibitz.app.session.document import Document
from kibitz.app.session.playhead import Playhead
from kibitz.core.geometry import Point
from kibitz.core.project import edits, proposal_edits
from kibitz.core.project.coverage import Span
from kibitz.core.project.events import Event
from kibitz.core.project.locating import open_recording
from kibitz.core.project.proposals import Proposal
from kibitz.models.dataset.matches import find_matches

if TYPE_CHECKING:
    from kibitz.models.workflows.propose import ProposalBatch

CLICKS = 12
LOOP_S = (0.5, 1.4)
"""How long before and after a proposal's move its loop plays."""


class ProposalReviewer(QObject):
    changed = Signal()
    offered = Signal()
    said = Signal(str)

    def __init__(self, document: Document, playhead: Playhead, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._playhead, self._jobs = document, playhead, jobs
        self.pending: list[Proposal] = []
        """The open recording's unchecked proposals, in the order of checking."""
        self.waiting: dict[str, list[Proposal]] = {}
        """Each recording's likely unchecked proposals, by its name."""
        self._pending_by_name: dict[str, tuple[object, list[Proposal]]] = {}
        self.to_place: list[tuple[str, Proposal]] = []
        """The plays still to be clicked, with their recordings. The first is looping."""
        self.accuracy = ""
        self.has_asked_names = False
        self._clicks_at_offer = 0
        self.current: Proposal | None = None
        self.draft: Event | None = None
        """What accepting would save: the current proposal's event, with the user's corrections."""
        self.job: Job | None = None
        document.changed.connect(self._refresh)
        playhead.moved.connect(self._stop_if_left_behind)
        playhead.recording_changed.connect(self._refresh)
        self._refresh()

    @property
    def count(self) -> int:
        """Return the number of likely proposals in all recordings.

        The banner, the dock and the status bar all give this number.
        """
        return sum(map(len, self.waiting.values()))

    @property
    def clicks_wanted(self) -> int:
        """Return how many plays the user should place, for Kibitz to place the others."""
        return self._unplaced and min(max(CLICKS - self._clicks, 0), self._unplaced)

    @property
    def can_place_others(self) -> bool:
        """Return whether most proposals have no place, and the user has clicked since."""
        return 2 * self._unplaced > self.count and self._clicks != self._clicks_at_offer

    @property
    def _unplaced(self) -> int:
        return sum(not p.event.point_px for each in self.waiting.values() for p in each)

    @property
    def _clicks(self) -> int:
        events = (event for each in self._document.project.events.values() for event in each)
        return sum(event.is_placed_by_user for event in events)

    def propose(
        self, *, split: str | None = None, then: Callable[[], object] | None = None
    ) -> None:
        """Start a job that proposes moves for the open recording and all that await labels.

        With `split`, that card is first split in two.
        """
        project, recording = self._document.project, self._playhead.recording
        if self.job or not self._playhead.regions:
            return
        clicks = self._clicks

        def work(job: Job) -> "ProposalBatch":
            from kibitz.models.workflows.propose import propose_for_all
            from kibitz.models.workflows.split_card import split_card

            if split:
                split_card(project, split, job.progress)
            return propose_for_all(project, job.progress, recording)

        def take(offer: "ProposalBatch") -> None:
            self.accuracy, self._clicks_at_offer = offer.accuracy, clicks
            if self._document.apply("Propose", offer.add_to):
                self.said.emit(f"{self.count} proposal(s) to check.")
                self.offered.emit()
                if then:
                    then()

        self.job = self._jobs.start("Getting ready to propose", work, take)
        self.job.ended.connect(self._end_job)
        self.changed.emit()

    def start_placing(self) -> None:
        """Loop a dozen plays in turn for a click each. Kibitz then places the others."""
        self.to_place = proposal_edits.to_place(
            self._document.project, self.clicks_wanted or CLICKS
        )
        self._show_next_to_place()

    def click(self, point_px: Point) -> None:
        """Move the current proposal to a point. One that had no place is also accepted."""
        x, y = (round(value, 2) for value in point_px)
        if self.current and self.current.event.point_px is None:
            self.accept(x=x, y=y)
        else:
            self.correct(x=x, y=y)

    def stop(self) -> None:
        self.to_place = []
        self.show(None)

    def accept_confident(self) -> None:
        before = self.count
        if self._document.apply(
            "Accept", partial(proposal_edits.accept_confident, names=list(self.waiting))
        ):
            self.said.emit(f"Accepted {before - self.count} proposal(s). U undoes it.")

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
        """Show the next or previous proposal.

        If none is being checked, show the open recording's first, or else the first of the least
        sure recording.
        """
        if self.to_place and self.current:
            self._place_next()
        elif self.current in self.pending:
            place = self.pending.index(self.current) + direction
            self.show(self.pending[place % len(self.pending)])
        elif self.pending or not self.waiting:
            self.show(next(iter(self.pending), None))
        else:
            name = min(self.waiting, key=lambda name: self.waiting[name][0].confidence)
            self._show_in(name, self.waiting[name][0])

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
            self._decide("Accept", partial(proposal_edits.accept, accepted=accepted))
        else:
            self.go(1)

    def reject(self) -> None:
        if self.current:
            self.reject_all([self.current])

    def accept_all(self, proposals: Sequence[Proposal]) -> None:
        self._decide(
            "Accept",
            partial(proposal_edits.accept, accepted={each: each.event for each in proposals}),
        )

    def reject_all(self, proposals: Sequence[Proposal]) -> None:
        self._decide("Reject", partial(proposal_edits.reject, rejected=proposals))

    def _decide(self, title: str, edit: Any) -> None:
        place = self.pending.index(self.current) if self.current in self.pending else None
        recording, checked = self._playhead.recording, self.current
        if not (recording and self._document.apply(title, partial(edit, name=recording.name))):
            return
        if self.to_place and self.to_place[0][1] == checked:
            self._place_next()
        elif place is not None:
            self.show(self.pending[place % len(self.pending)] if self.pending else None)

    def _place_next(self) -> None:
        self.to_place = self.to_place[1:]
        self._show_next_to_place()
        if not self.to_place:
            self.propose()

    def _show_next_to_place(self) -> None:
        """Refresh the queue of plays to place, and show its first.

        Since the queue was made, a card may have been renamed or a recording removed.
        """
        self.to_place = [
            (name, now)
            for name, then in self.to_place
            for now in self.waiting.get(name, ())
            if now.event.t == then.event.t and not now.event.point_px
        ]
        self._show_in(*self.to_place[0]) if self.to_place else self.show(None)

    def _show_in(self, name: str, proposal: Proposal) -> None:
        if (recording := self._document.project.recording(name)) != self._playhead.recording:
            self._playhead.open(recording, max(proposal.event.t - LOOP_S[0], 0))
        self.show(proposal)

    def _stop_if_left_behind(self) -> None:
        """Stop checking once the playhead has left the current proposal.

        Otherwise a click and a key meant for a new label would change a proposal off screen.
        """
        if self.current and abs(self.current.event.t - self._playhead.t) > 2 * max(LOOP_S):
            self.stop()

    def _refresh(self) -> None:
        project, recording = self._document.project, self._playhead.recording
        before, known = (self.pending, self.waiting), self._pending_by_name
        self._pending_by_name = {}
        for name, proposals in project.proposals.items():
            key = proposals, project.events[name]  # an edit leaves the others' the same objects
            is_known = name in known and known[name][0] == key
            self._pending_by_name[name] = (
                known[name] if is_known else (key, proposal_edits.pending(project, name))
            )
        by_name = {name: its for name, (_, its) in self._pending_by_name.items()}
        self.pending = by_name.get(recording.name, []) if recording else []
        likely = {name: [p for p in its if p.is_likely] for name, its in by_name.items()}
        self.waiting = {name: its for name, its in likely.items() if its}
        if self.current and self.current not in self.pending:
            self.show(None)
        elif (self.pending, self.waiting) != before:
            self.changed.emit()

    def _end_job(self) -> None:
        self.job = None
        self.changed.emit()
