"""Decoding the recordings into the cache in the background, once their regions are marked."""

from PySide6.QtCore import QObject, QTimer

from kibitz.app.jobs.job import Job, Jobs
from kibitz.app.session.document import Document
from kibitz.app.session.live import LiveController
from kibitz.models.dataset.reading import read_ahead

SETTLE_MS = 2000
"""How long to wait for the user to finish marking."""


class ReadAhead(QObject):
    """A background job that decodes the marked recordings into the cache.

    It shows no progress and no error: whatever needs the frames reads those still missing.
    """

    def __init__(self, document: Document, live: LiveController) -> None:
        super().__init__()
        self._document, self._live, self._jobs = document, live, Jobs()
        self._reading: object = None
        self._timer = QTimer(self, interval=SETTLE_MS, singleShot=True)
        self._timer.timeout.connect(self._start)
        document.settings_changed.connect(self._follow)
        live.changed.connect(self._follow)
        self._follow()

    def close(self) -> None:
        self._document.settings_changed.disconnect(self._follow)
        self._live.changed.disconnect(self._follow)
        self._timer.stop()
        self._jobs.stop_all()

    def _follow(self) -> None:
        """Restart if the recordings or regions change. Stop while live, to spare the game."""
        project = self._document.project
        marked = [
            (each.fingerprint, project.regions_of(each)) for each in project.settings.recordings
        ]
        if (wanted := [] if self._live.watching else marked) != self._reading:
            self._reading = wanted
            for job in self._jobs.running:
                job.cancel()
            self._timer.start() if wanted else self._timer.stop()

    def _start(self) -> None:
        project = self._document.project

        def work(job: Job) -> None:
            read_ahead(project, job.progress)

        self._jobs.start("Reading ahead", work)
