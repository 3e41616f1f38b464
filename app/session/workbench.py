"""Everything about one open project, wired together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from kibitz.app.jobs.job import Job, Jobs
from kibitz.app.layers.scene import Layer, Scene, Style
from kibitz.app.session.checker import Checker
from kibitz.app.session.document import Document
from kibitz.app.session.extras import Extras
from kibitz.app.session.importer import Importer
from kibitz.app.session.labeller import Labeller
from kibitz.app.session.live import Live
from kibitz.app.session.playhead import Playhead
from kibitz.app.session.reviewer import Reviewer
from kibitz.app.session.side_reader import SideReader
from kibitz.app.session.snapper import Snapper
from kibitz.app.session.trainer import Trainer
from kibitz.core.project.project import Project
from kibitz.core.project.store import ProjectStore
from kibitz.models.live.shown import Shown, read_shown
from kibitz.models.runs import store as runs
from kibitz.models.workflows import demo
from kibitz.models.workflows.recordings import (
    Arrival,
)


class Workbench(QObject):
    style_changed = Signal()
    said = Signal(str)
    """In passing, for the status bar."""
    warned = Signal(str)
    failed = Signal(str)

    def __init__(self, store: ProjectStore) -> None:
        super().__init__()
        self.jobs = Jobs()
        self.document = Document(store)
        self.playhead = Playhead(self.document)
        self.checker = Checker(self.document, self.playhead, self.jobs)
        self.labeller = Labeller(self.document, self.playhead, self.checker)
        self.snapper = Snapper(self.document, self.playhead, self.jobs)
        self.labeller.clicked_late.connect(self.snapper.snap)
        self._readers: list[SideReader] = []
        self.reviewer = Reviewer(self.document, self.playhead, self.jobs)
        self.trainer = Trainer(self.document, self.reviewer, self.jobs)
        self.live = Live(self.document, self.reviewer, self.jobs)
        self.importer = Importer(self.document, self.playhead, self.jobs)
        self.extras = Extras()
        self.demo_job: Job | None = None
        self.style = Style()
        self.shown: Sequence[Shown] = ()
        self.playhead.recording_changed.connect(self._read_shown)
        for source in (self.jobs, self.document, self.playhead, self.reviewer, self.live):
            source.failed.connect(self.failed)
        for warner in (self.playhead, self.live, self.importer):
            warner.warned.connect(self.warned)
        speakers = self.labeller, self.checker, self.snapper, self.reviewer, self.importer
        for speaker in (*speakers, self.document):
            speaker.said.connect(self.said)

    @property
    def project(self) -> Project:
        return self.document.project

    def scene(self) -> Scene | None:
        """What to draw over the frame on screen."""
        frame, regions = self.playhead.frame, self.playhead.regions
        if not (frame and regions):
            return None
        run = self.reviewer.run
        lead_s = run.info.lead_s if run else None
        advice = self.live.advice if self.playhead.on_screen else self.reviewer.advice
        events, checker = self.playhead.events, self.checker
        proposals = (
            [checker.draft] if checker.draft else [p.event for p in checker.pending if p.is_likely]
        )
        return Scene(
            frame.t,
            self.project.settings,
            regions,
            events,
            advice,
            lead_s,
            self.style,
            self.shown,
            proposals,
            self.extras.uncovered_layers,
        )

    def own(self, reader: SideReader) -> SideReader:
        """So that it is closed with the project."""
        self._readers.append(reader)
        return reader

    def restyle(self, **changes: Any) -> None:
        self.style = replace(self.style, **changes)
        self.style_changed.emit()

    def show_layer(self, layer: Layer, shown: bool) -> None:
        layers = self.style.layers
        self.restyle(layers=layers | layer if shown else layers & ~layer)

    def run_demo(self, matches: int) -> None:
        project = self.project

        def add(arrival: Arrival) -> None:
            self.importer.take_in([arrival], show=False)

        def record(job: Job) -> None:
            demo.record_matches(project, matches, job.progress, job.relay(add))

        if not runs.run_numbers(project):
            self.demo_job = self.jobs.start(
                "Recording matches", record, lambda _: self.trainer.start()
            )
            self.reviewer.run_changed.connect(
                self._open_held_out, Qt.ConnectionType.SingleShotConnection
            )

    def _open_held_out(self) -> None:
        """There a run shows what it can really do. Not if the user is already looking round."""
        parts = self.reviewer.run.info.recordings if self.reviewer.run else ()
        unseen = (self.project.recording_with(p.fingerprint) for p in parts if not p.trained)
        if not self.playhead.t and (recording := next(unseen, None)):
            self.playhead.open(recording)

    def _read_shown(self) -> None:
        recording = self.playhead.recording
        self.shown = read_shown(self.project, recording.name) if recording else ()

    def close(self) -> None:
        self.live.close()
        self.trainer.epochs = ()  # so that its end loads no run
        self.jobs.stop_all()
        for reader in self._readers:
            reader.close()
        self.reviewer.close()
        self.playhead.close()
        self.document.close()
