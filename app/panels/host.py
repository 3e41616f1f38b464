"""All that a plug-in panel sees of Kibitz."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFileDialog, QWidget

from kibitz.app.jobs.job import Job, failure_message
from kibitz.app.jobs.process import WorkerProcess
from kibitz.app.layers.lane import Lane, Strip
from kibitz.app.layers.scene import PaintLayer
from kibitz.app.session.project_session import ProjectSession
from kibitz.app.widgets.save_dialog import SaveDialog
from kibitz.core.arrays import Pixels
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Regions
from kibitz.core.progress import CancelledError, Progress
from kibitz.core.project.edits import Edit
from kibitz.core.project.panel_notes import read_notes, write_notes
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import Proposal
from kibitz.core.project.settings import Recording
from kibitz.models.suggestions.advice import Advice

T = TypeVar("T")


class Host(QObject):
    """A plug-in panel's handle on the project, the playhead, jobs and drawing.

    Use it on the GUI thread only. While live, it tells of the screen and not of a recording.
    """

    project_changed = Signal()
    recording_changed = Signal()
    """Another recording has opened, or Kibitz has gone live or come back."""
    playhead_moved = Signal()
    frame_changed = Signal()
    advice_changed = Signal()
    proposals_changed = Signal()
    on_screen_changed = Signal()
    retried = Signal()
    """A job that failed has been started again, so the dock drops its message."""
    failed = Signal(str)
    """The panel's dock shows the message."""

    def __init__(self, session: ProjectSession, panel_id: str, dock: QWidget) -> None:
        super().__init__(dock)
        self._session, self._id, self._dock = session, panel_id, dock
        self._live, self._playhead = session.live, session.playhead
        self._was_live, self._spotted = self.is_live, self.proposals
        self.on_screen = True
        """False behind another tab. The layer is then drawn only over the live game."""
        self._closed = False
        """Set by `close`. A timer or a job's end may still call the panel until it is deleted."""
        self._failed_title: str | None = None
        self._jobs: list[tuple[str, Job]] = []
        self._workers: dict[str, WorkerProcess] = defaultdict(WorkerProcess)
        self._connections = [
            session.document.changed.connect(self.project_changed),
            session.playhead.recording_changed.connect(self.recording_changed),
            session.playhead.moved.connect(self.playhead_moved),
            session.playhead.frame_changed.connect(self._follow_frame),
            session.run_reviewer.advice_changed.connect(self.advice_changed),
            session.proposal_reviewer.changed.connect(self.proposals_changed),
            session.live.result_changed.connect(self._follow_result),
        ]

    @property
    def project(self) -> Project:
        """Return a snapshot of the project, which a job may keep."""
        return self._session.project

    @property
    def is_live(self) -> bool:
        return self._live.watching

    @property
    def recording(self) -> Recording | None:
        return None if self.is_live else self._playhead.recording

    @property
    def regions(self) -> Regions | None:
        return self._live.result.regions if self.is_live else self._playhead.regions

    @property
    def t(self) -> float:
        """Return the playhead's time; live, the seconds since watching began."""
        return self._live.result.t if self.is_live else self._playhead.t

    @property
    def playing(self) -> bool:
        return self.is_live or self._playhead.playing

    @property
    def frame(self) -> Pixels | None:
        """Return the whole upright frame on show. It is shared, so copy it before changing it."""
        shown = self._live.result.shot if self.is_live else self._playhead.frame
        return shown.pixels if shown else None

    @property
    def advice(self) -> Advice | None:
        """Return the policy's suggestions for `frame`."""
        return self._live.advice if self.is_live else self._session.run_reviewer.advice

    @property
    def proposals(self) -> Sequence[Proposal]:
        """Return the recording's unchecked proposals; live, those spotted since `spot_live`."""
        return (
            self._live.result.proposals
            if self.is_live
            else tuple(self._session.proposal_reviewer.pending)
        )

    def spot_live(self) -> None:
        """Have the spotter look for moves whenever Kibitz is live, while this panel is open."""
        self._live.want_spotting(self._id, wanted=not self._closed)

    def seek(self, t: float) -> None:
        self._playhead.seek(t)

    def apply(self, title: str, edit: Edit) -> bool:
        """Apply an edit as one undo step, saved before this returns. Return False if refused."""
        return self._session.document.apply(title, edit)

    def load_data(self) -> dict[str, Any]:
        return read_notes(self.project.folder, self._id)

    def store_data(self, data: dict[str, Any]) -> bool:
        """Save the panel's data in the project, as JSON.

        Return False, with the reason in the dock, if it cannot be saved.
        """
        try:
            write_notes(self.project.folder, self._id, data)
        except (KibitzError, OSError) as error:
            self.failed.emit(failure_message(error))
            return False
        return True

    def say(self, message: str) -> None:
        self._session.messages.said.emit(message)

    def choose_file(self, title: str, patterns: str) -> Path | None:
        name = QFileDialog.getOpenFileName(self._dock, title, "", f"{patterns};;All files (*)")[0]
        return Path(name) if name else None

    def choose_target(self, name: str) -> Path | None:
        """Ask where to save a file. The path will have the suffix of the suggested `name`."""
        return SaveDialog(
            self._dock, self.project.folder, self._session.messages.failed.emit
        ).choose(name)

    def start_job(
        self,
        title: str,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object],
        *,
        in_process: bool = False,
    ) -> Job:
        """Run `work` in the background, cancelling this panel's earlier job of the same title.

        `on_done` runs on the GUI thread.
        """
        return self.start_stream(title, partial(_once, work), on_done, in_process=in_process)

    def start_stream(
        self,
        title: str,
        work: Callable[[Progress], Iterable[T]],
        on_value: Callable[[T], object],
        *,
        in_process: bool = False,
    ) -> Job:
        """Start a job, as `start_job` does, whose work yields results as it goes."""
        worker = self._workers[title] if in_process else None

        def run(job: Job) -> None:
            if self._closed:
                raise CancelledError
            if worker:
                worker.run(work, job.progress, job.relay(on_value), title)
            else:
                for value in work(job.progress):
                    job.relay(on_value)(value)

        self.cancel(title)
        self._jobs = [each for each in self._jobs if each[1].running]
        if title == self._failed_title:
            self._failed_title = None
            self.retried.emit()
        job = self._session.jobs.start(title, run, on_failure=partial(self._fail, title))
        self._jobs.append((title, job))
        return job

    def cancel(self, title: str) -> None:
        for name, job in self._jobs:
            if name == title:
                job.cancel()

    def show_layer(self, paint: PaintLayer | None) -> None:
        """Show the panel's layer over the video and the live game.

        Call it again to redraw, or with None to remove the layer.
        """
        guarded = partial(self._paint, paint, partial(self.show_layer, None)) if paint else None
        if not self._closed:
            self._session.plugin_layers.set_layer(self._id, guarded)

    def show_lane(
        self,
        paint: Callable[[QPainter, Strip], None] | None,
        title: str = "",
        tooltip: str = "",
        height: int = 18,
    ) -> None:
        """Show the panel's lane on the timeline. Call again to redraw, or with None to remove."""
        remove = partial(self.show_lane, None)
        lane = Lane(title, tooltip, partial(self._paint, paint, remove), height) if paint else None
        if not self._closed:
            self._session.plugin_layers.set_lane(self._id, lane)

    def set_on_screen(self, on_screen: bool) -> None:
        """Note whether the panel is on screen. The dock calls this."""
        if on_screen != self.on_screen:
            self.on_screen = on_screen
            self._session.plugin_layers.set_covered(self._id, covered=not on_screen)
            self.on_screen_changed.emit()

    def close(self) -> None:
        """Remove the panel's connections, jobs, layer and lane. The dock calls this."""
        for connection in self._connections:
            QObject.disconnect(connection)
        for _, job in self._jobs:
            job.cancel()
        for worker in self._workers.values():
            worker.close()
        self._live.want_spotting(self._id, wanted=False)
        self._session.plugin_layers.set_covered(self._id, covered=False)
        self.show_layer(None)
        self.show_lane(None)
        self._closed = True

    def _fail(self, title: str, message: str) -> None:
        self._failed_title = title
        self.failed.emit(message)

    def _paint(
        self, paint: Callable[..., None], remove: Callable[[], None], painter: QPainter, *rest: Any
    ) -> None:
        painter.save()
        try:
            paint(painter, *rest)
        except Exception as error:
            # Widgets must not change in the middle of a paint.
            QTimer.singleShot(0, self, remove)
            QTimer.singleShot(0, self, partial(self.failed.emit, failure_message(error)))
        finally:
            painter.restore()

    def _follow_frame(self) -> None:
        if not self.is_live:
            self.frame_changed.emit()

    def _follow_result(self) -> None:
        if self.is_live != self._was_live:
            self._was_live = self.is_live
            self.recording_changed.emit()
        if self.proposals != self._spotted:
            self._spotted = self.proposals
            self.proposals_changed.emit()
        for signal in (self.playhead_moved, self.frame_changed, self.advice_changed):
            signal.emit()


def _once(work: Callable[[Progress], T], progress: Progress) -> Iterator[T]:
    yield work(progress)
