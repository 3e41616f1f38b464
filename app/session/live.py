"""Watching the screen for an open project: the options, the capture loop and its latest result."""

import threading
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from kibitz.app.jobs.job import Job, Jobs
from kibitz.app.session.document import Document
from kibitz.app.session.run_loader import RunLoader
from kibitz.core.desktop.screen import CaptureArea, ScreenGrabber
from kibitz.core.errors import KibitzError, describe
from kibitz.models.devices import use_threads
from kibitz.models.live.capture_loop import CaptureLoop, LiveOptions, LiveResult
from kibitz.models.live.clicks import labelled
from kibitz.models.live.recording import PENDING_FOLDER, FinishedRecording, finished_recordings
from kibitz.models.suggestions.advice import Advice

if TYPE_CHECKING:
    from kibitz.models.spotter.spotting import Spotter


class LiveController(QObject):
    """The owner of the capture loop's thread, which passes its results to the GUI thread."""

    result_changed = Signal()
    changed = Signal()
    """Watching has started or stopped, or the options have changed."""
    recording_added = Signal(str, str)
    """The new recording's fingerprint, and a summary of the labels made from clicks."""
    warned = Signal(str)
    failed = Signal(str)
    _arrived = Signal()
    _recording_ended = Signal(str)

    def __init__(self, document: Document, loader: RunLoader, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._loader, self._jobs = document, loader, jobs
        self.options = LiveOptions(document.project)
        self.result = LiveResult()
        self._job: Job | None = None
        self._newest: LiveResult | None = None
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._closed = False
        self._spotting_for: set[str] = set()
        self._learning: Job | None = None
        self._arrived.connect(self._take_newest)
        self._recording_ended.connect(self._after_recording)
        document.settings_changed.connect(self.adjust)
        loader.run_changed.connect(self.adjust)

    @property
    def watching(self) -> bool:
        return self._job is not None

    @property
    def advice(self) -> Advice | None:
        """Return the latest advice; None while the picture is unlike any the run trained on."""
        return self.result.advice if self.result.familiar else None

    def adjust(self, **changes: Any) -> None:
        """Change the live options from the next frame on.

        A new run, or a change to the project, takes effect in the same way.
        """
        self.options = replace(
            self.options, project=self._document.project, run=self._loader.run, **changes
        )
        self.changed.emit()

    def start(self, area: CaptureArea, *, from_window: bool = False) -> None:
        self.stop()
        stopped, shape = threading.Event(), self._document.project.frame_size

        def work(_: Job) -> None:
            with ScreenGrabber(area, shape, from_window=from_window) as grabber:
                loop = CaptureLoop(grabber, self._recording_ended.emit)
                loop.watch(lambda: None if stopped.is_set() else self.options, self._offer)

        self._stopped, self._job = stopped, Job("Watching")
        self._job.failed.connect(self._fail)
        self._job.start(work, lambda _: None)
        self.adjust(paused=False)
        self._prepare_spotter()

    def want_spotting(self, panel_id: str, *, wanted: bool) -> None:
        """Note whether a panel wants the spotter, which runs only while some panel does."""
        if wanted != (panel_id in self._spotting_for):
            self._spotting_for ^= {panel_id}
            self._prepare_spotter()

    def stop(self) -> None:
        if job := self._job:
            self._stopped.set()
            job.wait()
            self._job, self._newest, self.result = None, None, LiveResult()
            self.adjust(record=False, label=False, in_the_way=())
            self.result_changed.emit()

    def close(self) -> None:
        """Stop for good. A recording not yet in the project is added when that is next opened."""
        self._closed = True
        self.stop()

    def collect_recordings(self) -> None:
        """Add to the project whatever was recorded, in this session or in one that was killed."""
        project = self._document.project

        def work(job: Job) -> list[FinishedRecording]:
            ready = []
            for recorded in finished_recordings(project, self.warned.emit):
                try:
                    ready.append(labelled(project, recorded, job.progress))
                except (KibitzError, OSError) as error:  # it waits, and holds up no other
                    self.failed.emit(describe(error))
            return ready

        if not self._closed and any(project.folder.glob(f"{PENDING_FOLDER}/*.json")):
            self._jobs.start("Saving the recording", work, self._add)

    def _prepare_spotter(self) -> None:
        project = self._document.project

        def learn(job: Job) -> "Spotter":
            from kibitz.models.spotter.training import spotter_for

            use_threads(1)
            return spotter_for(project, job.progress)

        if not self._spotting_for:
            if self._learning:
                self._learning.cancel()
            self.adjust(spotter=None)
        elif self.watching and not (self._learning and self._learning.running):
            self._learning = self._jobs.start(
                "Getting ready to spot moves",
                learn,
                lambda spotter: self.adjust(spotter=spotter),
                on_failure=self.warned.emit,
            )

    def _add(self, finished: list[FinishedRecording]) -> None:
        for recorded in finished:
            if self._document.apply("Add a recording", recorded.add_to, is_final=True):
                recorded.forget()
                self.recording_added.emit(recorded.inspected.video.fingerprint, recorded.summary)

    def _offer(self, result: LiveResult) -> None:
        """Pass a result from the loop's thread to the GUI's, replacing one not yet collected."""
        with self._lock:
            waiting, self._newest = self._newest, result
        if waiting is None:
            self._arrived.emit()

    def _take_newest(self) -> None:
        with self._lock:
            result, self._newest = self._newest, None
        if result and self._job:
            self.result = result
            self.result_changed.emit()

    def _after_recording(self, problem: str) -> None:
        if problem:
            self.adjust(record=False, label=False)
            self.failed.emit(problem)
        self.collect_recordings()

    def _fail(self, message: str) -> None:
        self.failed.emit(message)
        self.stop()
