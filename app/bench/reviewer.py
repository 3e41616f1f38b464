"""The chosen run, its scan of the open recording, and its advice for the frame on screen."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from kibitz.app.bench.document import Document
from kibitz.app.bench.playhead import Playhead
from kibitz.app.jobs.job import Job, Jobs
from kibitz.app.jobs.latest import Latest
from kibitz.core.arrays import Bools
from kibitz.core.media.state import State
from kibitz.core.project.geometry import Regions
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.models.policy.devices import use_threads
from kibitz.models.policy.scorecard import Scorecard
from kibitz.models.policy.timing import act_track
from kibitz.models.workflows import runs
from kibitz.models.workflows.advice import Advice
from kibitz.models.workflows.adviser import Adviser
from kibitz.models.workflows.recordings import open_recording
from kibitz.models.workflows.review import Finding, Review, review
from kibitz.models.workflows.scan import Scan, scan_recording

if TYPE_CHECKING:
    from kibitz.models.workflows.trained import Run

ADVISER_CACHE_BYTES = 100 << 20
FRESH_S = 0.5
"""While the video plays, advice trails the frame a little. Further off than this, it is hidden."""
SETTLE_MS, AFTER_PAINT_MS = 60, 5


class _Subject(NamedTuple):
    """What a scan and an adviser are made for. When it changes, both start again."""

    run: "Run"
    fingerprint: str
    regions: Regions


class Reviewer(QObject):
    run_changed = Signal()
    scan_changed = Signal()
    advice_changed = Signal()
    said = Signal(str)
    failed = Signal(str)

    def __init__(self, document: Document, playhead: Playhead, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._playhead, self._jobs = document, playhead, jobs
        self.run: Run | None = None
        self.scorecard: Scorecard | None = None
        self.scan: Scan | None = None
        self.act: Bools | None = None
        self.review: Review | None = None
        self._advised: tuple[Advice, State] | None = None
        self._loading: Job | None = None
        self._scanning: Job | None = None
        self._subject: _Subject | None = None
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
        playhead.frame_changed.connect(self._follow_frame)
        document.settings_changed.connect(self._follow_settings)
        document.changed.connect(self._compare_soon.start)

    @property
    def threshold(self) -> float:
        per_min = self._document.project.settings.suggestions_per_min
        return self.run.info.threshold_for(per_min) if self.run else 1.0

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
        """The very input that `advice` came from."""
        return self._advised[1] if self._advised and self.advice else None

    def load(self, number: int | None = None) -> None:
        """The newest run, unless one is named."""
        project = self._document.project
        if runs.run_numbers(project):
            if self._loading:
                self._loading.cancel()
            self._loading = self._jobs.start(
                "Loading the run", lambda _: _load(project, number), self._use
            )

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

    def _use(self, loaded: tuple["Run", Scorecard | None]) -> None:
        self.run, self.scorecard = loaded
        self.run_changed.emit()
        self._follow_frame()

    def _follow_settings(self) -> None:
        if run := self.run:
            actions = run.info.actions
            if runs.current_names(self._document.project, actions) != actions:
                self.load(run.number)
        self.act = None
        self._follow_frame()

    def _follow_frame(self) -> None:
        recording, regions = self._playhead.recording, self._playhead.regions
        subject = None
        if self.run and recording and regions and self._playhead.frame:
            subject = _Subject(self.run, recording.fingerprint, regions)
        if subject != self._subject:
            self._subject = subject
            self._restart()
        if not self._advise_soon.isActive():
            self._advise_soon.start()

    def _advise(self) -> None:
        if (frame := self._playhead.frame) and (adviser := self._adviser):
            scan, threshold = self.scan, self.threshold
            self._worker.submit(lambda: adviser().at(frame.t, scan, threshold), self._show)

    def _restart(self) -> None:
        if self._scanning:
            self._scanning.cancel()
        self._worker.forget(self._open_files.close)
        self._advised = self._adviser = None
        self._take_scan(None)
        self.advice_changed.emit()
        if self._subject and self._playhead.recording:
            self._start(self._subject, self._playhead.recording)

    def _start(self, subject: _Subject, recording: Recording) -> None:
        project, playhead, run = self._document.project, self._playhead, subject.run

        def make_adviser() -> Adviser:
            use_threads(1)
            video = open_recording(project, recording, cache_bytes=ADVISER_CACHE_BYTES, threads=2)
            return Adviser(run.policy, self._open_files.enter_context(video), subject.regions)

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
            self.run,
            self._playhead.regions,
            self._playhead.events,
        )
        self.review = None
        if scan and run and regions and (recording := self._playhead.recording):
            covered = self._document.project.covered(recording)
            if self.act is None:
                self.act = act_track(scan.times_s, scan.acting, self.threshold)
            self.review = review(scan, self.act, run.info, regions.board, events, covered)
        self.scan_changed.emit()

    def _show(self, advised: tuple[Advice, State]) -> None:
        self._advised = advised
        self.advice_changed.emit()


def _load(project: Project, number: int | None) -> tuple["Run", Scorecard | None]:
    from kibitz.models.workflows.trained import load_run

    run = load_run(project, number)
    return run, runs.read_scorecard(run.path.parent)
