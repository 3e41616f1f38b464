"""An open project with its run and its live loop, which is all that `kibitz live` needs."""

from kibitz.app.jobs.job import Jobs
from kibitz.app.session.document import Document
from kibitz.app.session.live import LiveController
from kibitz.app.session.messages import Messages
from kibitz.app.session.plugin_layers import PluginLayers
from kibitz.app.session.run_loader import RunLoader
from kibitz.core.project.project import Project
from kibitz.core.project.store import ProjectStore


class LiveSession:
    def __init__(self, store: ProjectStore) -> None:
        self.messages, self.jobs, self.document = Messages(), Jobs(), Document(store)
        self.loader = RunLoader(self.document, self.jobs)
        self.live = LiveController(self.document, self.loader, self.jobs)
        self.plugin_layers = PluginLayers()
        for source in (self.jobs, self.document, self.live):
            source.failed.connect(self.messages.failed)
        self.live.warned.connect(self.messages.warned)
        self.document.said.connect(self.messages.said)

    @property
    def project(self) -> Project:
        return self.document.project

    def close(self) -> None:
        self.live.close()
        self.jobs.stop_all()
        self.document.close()
