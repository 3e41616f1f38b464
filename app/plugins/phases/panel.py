"""The Phases panel, which shows phases in the dock, on the timeline and over the game."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from kibitz.app.panels.api import Host, Job, widgets
from kibitz.app.plugins.phases.controls import FILE, OPEN, PhaseControls
from kibitz.app.plugins.phases.curves import FeatureCurves
from kibitz.app.plugins.phases.figure import save_figure
from kibitz.app.plugins.phases.legend import Legend
from kibitz.app.plugins.phases.painting import paint_lane, paint_name
from kibitz.core.errors import KibitzError, describe
from kibitz.models.analyses.phases import report as phase_report
from kibitz.models.analyses.phases.live import LivePhase
from kibitz.models.analyses.phases.notes import Notes
from kibitz.models.analyses.phases.workflow import PhaseResult, phases_in_file, phases_in_project

JOB = "Finding phases"
SIDE_BY_SIDE_PX = 760
FILES = "Logs and tables (*.rcg *.gz *.csv *.tsv *.txt *.dat)"
EMPTY = (
    "Cut play into phases that recur, such as building up, pushing and defending.\n\n"
    "Press Find phases to study this project's recordings, or open a RoboCup log or a table of"
    " numbers."
)


class PhasesPanel(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host, self._notes = host, Notes.of(host.load_data())
        self.result: PhaseResult | None = None
        self._job: Job | None = None
        self._live: LivePhase | None = None
        self._source: str | None = None
        """The open recording, as the result names it."""
        self._now: int | None = None

        self.controls, self.curves, self.legend = PhaseControls(), FeatureCurves(), Legend()
        self.status = widgets.label(role="quiet", wrap=True)
        self.warning = widgets.label(role="alert", wrap=True)
        self._results = QSplitter(childrenCollapsible=False)
        self._results.addWidget(self.curves)
        self._results.addWidget(self.legend)
        self._empty = widgets.label(EMPTY, "quiet", wrap=True)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self._results)
        layout = widgets.column(self.controls, self.status, self.warning, self._pages, margin=6)
        layout.setStretchFactor(self._pages, 1)
        self.setLayout(layout)

        self.controls.find_asked.connect(self._find_or_stop)
        self.controls.file_asked.connect(self._open_file)
        self.controls.export_asked.connect(self._export)
        self.curves.clicked.connect(self._seek)
        self.legend.chosen.connect(self._jump)
        self.legend.named.connect(self._rename)
        host.recording_changed.connect(self._show)
        host.playhead_moved.connect(self._follow)
        host.frame_changed.connect(self._see_live)
        self._show()
        self._resume()

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide = self.width() >= SIDE_BY_SIDE_PX
        self._results.setOrientation(Qt.Orientation.Horizontal if wide else Qt.Orientation.Vertical)
        self._results.setSizes([self.width() - 360, 360] if wide else [4000, 5000])

    def _resume(self) -> None:
        notes, project = self._notes, self._host.project
        if notes.options and project.events:
            recording = notes.recording if notes.recording in project.events else None
            self.controls.show_options(notes.options)
            self.controls.source.setCurrentIndex(OPEN * bool(recording))
            self._start(partial(phases_in_project, project, recording, notes.options))

    def _find_or_stop(self) -> None:
        if self._job and self._job.running:
            self._job.cancel()
        else:
            self._find()

    def _open_file(self) -> None:
        if path := self._host.choose_file("Open a log or a table", FILES):
            self.controls.show_file(path)
            self._find()

    def _find(self) -> None:
        controls, project, recording = self.controls, self._host.project, self._host.recording
        source, options = controls.source.currentIndex(), controls.options
        if source == FILE and controls.file:
            decisions = controls.decisions.text()
            self._drop_unless_of(controls.file, None)
            self._start(partial(phases_in_file, controls.file, options, decisions=decisions))
        elif source == OPEN and not recording:
            self._host.failed.emit("Open a recording first, or choose All recordings.")
        else:
            name = recording.name if recording and source == OPEN else None
            self._drop_unless_of(project.folder, name)
            self._start(partial(phases_in_project, project, name, options))

    def _drop_unless_of(self, path: Path, recording: str | None) -> None:
        """Drop the result on show, unless it is of this source.

        It would otherwise pass for the new source's, should that job fail or be stopped.
        """
        if self.result and (self.result.path, self.result.recording) != (path, recording):
            self.legend.name.clearFocus()
            self.result = None
            self._show()

    def _start(self, work: partial[PhaseResult]) -> None:
        self._job = self._host.start_job(JOB, work, self._take, in_process=True)
        self._job.ended.connect(self._show_busy)
        self._show_busy()

    def _show_busy(self) -> None:
        busy = bool(self._job and self._job.running)
        self.controls.go.setText("Stop" if busy else "Find phases")
        self._empty.setText(f"{JOB}…" if busy else EMPTY)

    def _take(self, result: PhaseResult) -> None:
        self.legend.name.clearFocus()  # a half-typed name belongs to a phase of the last result
        self.result = replace(result, given_names=self._notes.names)
        self._remember()
        self._show()

    def _rename(self, phase: int, text: str) -> None:
        if self.result:
            self.result = self.result.renamed(phase, text)
            self._remember()
            self._show_names(self.result)

    def _remember(self) -> None:
        if self.result and (notes := self._notes.after(self.result)) != self._notes:
            self._notes = notes
            self._host.store_data(notes.data())

    def _show(self) -> None:
        result, recording = self.result, self._host.recording
        self.controls.export.setEnabled(result is not None)
        self._pages.setCurrentWidget(self._results if result else self._empty)
        if result is None:
            self._source = self._live = self._now = None
            self.status.clear()
            self.warning.hide()
            self._host.show_lane(None)
            self._host.show_layer(None)
            return
        self._source = result.source_with(recording.fingerprint) if recording else None
        board = result.board if self._host.is_live else None
        self._live = LivePhase(result.fit.assigner, board) if board else None
        self.curves.draw(result, [self._source] if self._source else list(result.identities))
        self._show_names(result)

    def _show_names(self, result: PhaseResult) -> None:
        self.legend.show_result(result)
        self.warning.setText("\n".join(result.warnings))
        self.warning.setVisible(bool(result.warnings))
        lane = partial(paint_lane, result, self._source) if self._source else None
        self._host.show_lane(lane, "Phases", "The phases of play; click to jump")
        self._show_now(result, self._phase_now(result))

    def _see_live(self) -> None:
        host = self._host
        if self._live and host.regions and (frame := host.frame) is not None:
            self._live.see(host.t, frame, host.regions)
            self._follow()

    def _follow(self) -> None:
        self.curves.show_playhead(self._host.t if self._source else None)
        if self.result and (phase := self._phase_now(self.result)) != self._now:
            self._show_now(self.result, phase)
            if phase is not None:
                self.legend.follow(phase)

    def _phase_now(self, result: PhaseResult) -> int | None:
        if self._live:
            return self._live.phase
        segment = result.segment_at(self._source, self._host.t) if self._source else None
        return segment.phase if segment else None

    def _show_now(self, result: PhaseResult, phase: int | None) -> None:
        self._now, words = phase, phase_report.headline(result)
        self.curves.show_playhead(self._host.t if self._source else None)
        if self._live:
            words = f"Live: {'watching…' if phase is None else result.names[phase]}"
        elif result.board and self._host.recording and not self._source:
            words += ". The open recording is not in it: find phases again."
        self.status.setText(words)
        self._host.show_layer(
            None if phase is None else partial(paint_name, result.names[phase], phase)
        )

    def _seek(self, t: float) -> None:
        if self._source:
            self._host.seek(t)

    def _jump(self, phase: int) -> None:
        if self.result and self._source:
            if visit := self.result.next_visit(phase, self._source, self._host.t):
                # A row's own time may fall just after its frame's, which is in the phase before.
                self._host.seek(min(visit.start_t + 0.05, visit.end_t))
            else:
                self._host.say(f"{self.result.names[phase]} does not occur in this recording")

    def _export(self, suffix: str) -> None:
        host, result = self._host, self.result
        if not (result and (target := host.choose_target(f"phases{suffix}"))):
            return
        saved = f"Saved {target}"
        if suffix != ".png":
            title = f"Saving {target.name}"
            host.start_job(
                title, lambda _: phase_report.export(result, target), lambda _: host.say(saved)
            )
            return
        try:
            save_figure(result, target)  # it is made of widgets, so it needs this thread
            host.say(saved)
        except (KibitzError, OSError) as error:
            host.failed.emit(describe(error))
