"""The run's scan of the open recording, and its advice for the frame on screen."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from kibitz.app.jobs.job import Job, Jobs
from kibitz.app.jobs.latest import Latest
from kibitz.app.session.document import Document
from kibitz.app.session.playhead import Playhead
from kibitz.app.session.run_loader import RunLoader
from kibitz.core.arrays import Bools
from kibitz.core.geometry import Regions
from kibitz.core.media.state import State
from kibitz.core.project.coverage import Span
from kibitz.core.project.events import Event
from kibitz.core.project.locating import open_recording
from kibitz.core.project.settings import Recording
from kibitz.models.devices import use_threads
from kibitz.models.review.adviser import Adviser
from kibitz.models.review.comparison import Finding, Review, review
from kibitz.models.review.move_times import sample_times_in
from kibitz.models.review.scan import Scan, scan_recording
from kibitz.models.suggestions.advice import Advice

if TYPE_CHECKING:
    from kibitz.models.runs.checkpoints import Run

ADVISER_CACHE_BYTES = 100 << 20
FRESH_S = 0.5
"""While the video plays, advice trails the frame a little. Further off than this, it is hidden."""
SETTLE_MS, AFTER_PAINT_MS = 60, 5


class _ScanInput(NamedTuple):
    """What a scan and an adviser are made for. When it changes, both start again."""

    run: "Run"
    fingerprint: str
    regions: Regions


class RunReviewer(QObject):
    scan_changed = Signal()
    advice_changed = Signal()
    said = Signal(str)
    failed = Signal(str)

    def __init__(
        self, document: Document, playhead: Playhead, loader: RunLoader, jobs: Jobs
    ) -> None:
        super().__init__()
        self._document, self._playhead, self._jobs = document, playhead, jobs
        self._loader = loader
        self.scan: Scan | None = None
        self.act: Bools | None = None
        self.review: Review | None = None
        self._advised: tuple[Advice, State] | None = None
        self._scanning: Job | None = None
        self._looking: Job | None = None
        self._looked_at: set[Event] = set()
        self._on_board: list[Span] = []
        self._inputs: _ScanInput | None = None
        self._open_files = ExitStack()
        self._adviser: Callable[[], Adviser] | None = None
        """Called on the worker, which opens the video the first time."""
        self._worker = Latest("adviser")
        self._worker.failed.connect(self.failed)
        # Comparing a long recording takes a while, so an edit shows first and the lanes follow.
        self._compare_soon = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._compare_soon.timeout.connect(self._compare)
        # A new frame is painted first, rather than vying with torch for the interpreter.
        self._advise_soon = QTimer(self, singleShot=True, interval=AFTER_PAINT_MS)
        self._advise_soon.timeout.connect(self._advise)
        loader.run_changed.connect(self._follow_frame)
        playhead.frame_changed.connect(self._follow_frame)
        document.settings_changed.connect(self._follow_settings)
        document.changed.connect(self._compare_soon.start)

    @property
    def advice(self) -> Advice | None:
        frame = self._playhead.frame
        if (
            self._advised
            and frame
            and abs(self._advised[1].t - frame.t) <= FRESH_S * self._playhead.speed
        ):
            return self._advised[0]
        return None

    @property
    def state(self) -> State | None:
        """Return the exact input that `advice` came from."""
        return self._advised[1] if self._advised and self.advice else None

    def go_to(self, finding: Finding, direction: int) -> None:
        playhead = self._playhead
        times_s = self.review.times_of(finding)[::direction] if self.review else []
        ahead = [t for t in times_s if (t - playhead.t) * direction > 1e-3]
        if ahead:
            playhead.pause()
            playhead.seek(ahead[0])
        else:
            self.said.emit(f"No {finding.value} {'after' if direction > 0 else 'before'} this.")

    def close(self) -> None:
        self._compare_soon.stop()
        self._advise_soon.stop()
        self._worker.forget(self._open_files.close)
        self._worker.close()

    def _follow_settings(self) -> None:
        self.act = None
        self._follow_frame()

    def _follow_frame(self) -> None:
        recording, regions = self._playhead.recording, self._playhead.regions
        inputs = None
        if self._loader.run and recording and regions and self._playhead.frame:
            inputs = _ScanInput(self._loader.run, recording.fingerprint, regions)
        if inputs != self._inputs:
            self._inputs = inputs
            self._restart()
        if not self._advise_soon.isActive():
            self._advise_soon.start()

    def _advise(self) -> None:
        if (frame := self._playhead.frame) and (adviser := self._adviser):
            scan, rule = self.scan, self._loader.rule
            self._worker.submit(lambda: adviser().at(frame.t, scan, rule), self._show)

    def _restart(self) -> None:
        for job in filter(None, (self._scanning, self._looking)):
            job.cancel()
        self._looking, self._looked_at, self._on_board = None, set(), []
        self._worker.forget(self._open_files.close)
        self._advised = self._adviser = None
        self._take_scan(None)
        self.advice_changed.emit()
        if self._inputs and self._playhead.recording:
            self._start(self._inputs, self._playhead.recording)

    def _start(self, inputs: _ScanInput, recording: Recording) -> None:
        project, playhead, run = self._document.project, self._playhead, inputs.run

        def make_adviser() -> Adviser:
            use_threads(1)
            video = open_recording(project, recording, cache_bytes=ADVISER_CACHE_BYTES, threads=2)
            return Adviser(run.policy, self._open_files.enter_context(video), inputs.regions)

        def scan(job: Job) -> None:
            use_threads(1)
            scan_recording(
                project,
                run,
                recording,
                progress=job.progress,
                focus_s=lambda: playhead.t,
                on_update=job.relay(self._take_scan),
            )

        self._adviser = cache(make_adviser)
        self._scanning = self._jobs.start("Scanning", scan)

    def _take_scan(self, scan: Scan | None) -> None:
        self.scan, self.act = scan, None
        if scan is None:
            self._compare()
            return
        if not self._compare_soon.isActive():
            self._compare_soon.start()
        self._follow_frame()

    def _compare(self) -> None:
        scan, run, regions, events = (
            self.scan,
            self._loader.run,
            self._playhead.regions,
            self._playhead.events,
        )
        self.review = None
        if scan and run and regions and (recording := self._playhead.recording):
            covered = self._document.project.covered(recording)
            if self.act is None:
                self.act = self._loader.rule.idle.act_track(
                    scan.offers_for(anywhere=self._loader.rule.anywhere)
                )
            if run.info.cues:
                self._find_board_cues(run, recording, regions)
            self.review = review(
                scan, self.act, run, regions.board, events, covered, self._on_board
            )
        self.scan_changed.emit()

    def _find_board_cues(self, run: "Run", recording: Recording, regions: Regions) -> None:
        """Look at the board before each move that has not been looked at, then compare again."""
        project, events = self._document.project, self._playhead.events
        moves = [e for e in events if e.is_own_move and e not in self._looked_at]
        if not moves or (self._looking and self._looking.running):
            return

        def look(job: Job) -> Sequence[Span]:
            with open_recording(project, recording, cache_bytes=0) as video:
                return sample_times_in(run, video, regions, moves, job.progress).touches.on_board

        def take(spans: Sequence[Span]) -> None:
            self._on_board += spans
            self._compare_soon.start()

        self._looked_at.update(moves)
        self._looking = self._jobs.start("Finding held cards", look, take)

    def _show(self, advised: tuple[Advice, State]) -> None:
        self._advised = advised
        self.advice_changed.emit()
