"""Training in the background, while labelling goes on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from kibitz.app.jobs.job import Job, Jobs
from kibitz.app.session.document import Document
from kibitz.app.session.run_loader import RunLoader
from kibitz.models.dataset.readiness import require_enough_labels
from kibitz.models.training.epoch import Epoch

if TYPE_CHECKING:
    from kibitz.models.runs.store import Outcome


class BackgroundTrainer(QObject):
    changed = Signal()
    epoch_ended = Signal()
    started = Signal()

    def __init__(self, document: Document, loader: RunLoader, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._loader, self._jobs = document, loader, jobs
        self.job: Job | None = None
        self.epochs: Sequence[Epoch] = ()

    def start(self, **options: Any) -> None:
        """Start training, unless it is running. `options` are those of `workflows.train.train`."""
        if self.job:
            return
        project = self._document.project

        def work(job: Job) -> "Outcome":
            require_enough_labels(project)  # at once, before torch takes its seconds to load
            from kibitz.models.workflows.train import train

            on_epoch = job.relay(self._note_epochs)
            return train(project, progress=job.progress, on_epoch=on_epoch, **options)

        self.job = self._jobs.start("Getting ready to train", work)
        self.job.progressed.connect(self.changed)
        self.job.ended.connect(self._end)
        self.started.emit()
        self._note_epochs(())
        self.changed.emit()

    def cancel(self) -> None:
        if self.job:
            self.job.cancel()

    def _note_epochs(self, epochs: Sequence[Epoch]) -> None:
        self.epochs = epochs
        self.epoch_ended.emit()

    def _end(self) -> None:
        self.job = None
        if self.epochs:
            self._loader.load()
        self.changed.emit()
