"""The run that is in use, loaded in the background."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from kibitz.app.jobs.job import Job, Jobs
from kibitz.app.session.document import Document
from kibitz.core.project.project import Project
from kibitz.models.runs import store as runs
from kibitz.models.suggestions.advice import DisplayRule
from kibitz.models.suggestions.scorecard import Scorecard

if TYPE_CHECKING:
    from kibitz.models.runs.checkpoints import Run


class RunLoader(QObject):
    run_changed = Signal()

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._jobs = document, jobs
        self.run: Run | None = None
        self.scorecard: Scorecard | None = None
        self._loading: Job | None = None
        document.settings_changed.connect(self._follow_actions)

    @property
    def rule(self) -> DisplayRule:
        settings = self._document.project.settings
        return self.run.info.display_rule(settings) if self.run else DisplayRule(1.0, 0.0)

    def load(self, number: int | None = None) -> None:
        """Load the newest finished run, unless one is named."""
        project = self._document.project
        if runs.run_numbers(project):
            if self._loading:
                self._loading.cancel()
            use = partial(self._use, project)
            self._loading = self._jobs.start(
                "Loading the run", lambda _: _load(project, number), use
            )

    def _use(self, project: Project, loaded: tuple["Run", Scorecard | None]) -> None:
        (self.run, self.scorecard), self._loading = loaded, None
        self.run_changed.emit()
        if project is not self._document.project:
            self._follow_actions()

    def _follow_actions(self) -> None:
        """Load the run again if the actions have changed. One on its way is checked on arrival."""
        is_loading = self._loading and self._loading.running
        if self.run and not is_loading and not self.run.suits(self._document.project):
            self.load(self.run.number)


def _load(project: Project, number: int | None) -> tuple["Run", Scorecard | None]:
    from kibitz.models.runs.checkpoints import load_run

    run = load_run(project, number)
    return run, runs.read_scorecard(run.path.parent)
