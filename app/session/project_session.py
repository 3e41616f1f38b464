"""Everything about one open project, wired together."""

from PySide6.QtCore import Qt

from kibitz.app.jobs.job import Job
from kibitz.app.session.labeller import Labeller
from kibitz.app.session.live_session import LiveSession
from kibitz.app.session.playhead import Playhead
from kibitz.app.session.proposal_reviewer import ProposalReviewer
from kibitz.app.session.run_reviewer import RunReviewer
from kibitz.app.session.scenes import Scenes
from kibitz.app.session.side_reader import SideReader
from kibitz.app.session.tasks.importer import Importer
from kibitz.app.session.tasks.snapper import Snapper
from kibitz.app.session.tasks.trainer import BackgroundTrainer
from kibitz.core.project.store import ProjectStore
from kibitz.models.runs import store as runs
from kibitz.models.workflows import demo
from kibitz.models.workflows.recordings import (
    InspectedVideo,
)


class ProjectSession(LiveSession):
    def __init__(self, store: ProjectStore) -> None:
        super().__init__(store)
        document, jobs = self.document, self.jobs
        self.playhead = playhead = Playhead(document)
        self.proposal_reviewer = ProposalReviewer(document, playhead, jobs)
        self.labeller = Labeller(document, playhead, self.proposal_reviewer)
        self.snapper = Snapper(document, playhead, jobs)
        self.run_reviewer = RunReviewer(document, playhead, self.loader, jobs)
        self.trainer = BackgroundTrainer(document, self.loader, jobs)
        self.importer = Importer(document, playhead, jobs)
        self.scenes = Scenes(self, playhead, self.run_reviewer, self.proposal_reviewer)
        self.thumbnails = SideReader("thumbnails", document, playhead)
        self.crops = SideReader("crops", document, playhead)
        self.demo_job: Job | None = None
        self.labeller.clicked_late.connect(self.snapper.snap)
        for source in (playhead, self.run_reviewer):
            source.failed.connect(self.messages.failed)
        for warner in (playhead, self.importer):
            warner.warned.connect(self.messages.warned)
        for speaker in (
            self.labeller,
            self.proposal_reviewer,
            self.snapper,
            self.run_reviewer,
            self.importer,
        ):
            speaker.said.connect(self.messages.said)

    def run_demo(self, matches: int) -> None:
        project = self.project

        def add(inspected: InspectedVideo) -> None:
            self.importer.add_inspected([inspected], show=False)

        def record(job: Job) -> None:
            demo.record_matches(project, matches, job.progress, job.relay(add))

        if not runs.run_numbers(project):
            self.demo_job = self.jobs.start(
                "Recording matches", record, lambda _: self.trainer.start()
            )
            once = Qt.ConnectionType.SingleShotConnection
            self.loader.run_changed.connect(self._open_held_out, once)

    def _open_held_out(self) -> None:
        """Open a recording that the run did not train on, where it shows what it can really do.

        Nothing is opened if the user is already looking round.
        """
        parts = self.loader.run.info.recordings if self.loader.run else ()
        unseen = (self.project.recording_with(p.fingerprint) for p in parts if not p.trained)
        if not self.playhead.t and (recording := next(unseen, None)):
            self.playhead.open(recording)

    def close(self) -> None:
        self.trainer.epochs = ()  # so that its end loads no run
        super().close()
        for part in (self.thumbnails, self.crops, self.run_reviewer, self.playhead):
            part.close()
