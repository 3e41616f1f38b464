"""The open project. Widgets read it here and change it only through `apply`."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from kibitz.core.errors import KibitzError, describe
from kibitz.core.project.edits import Edit
from kibitz.core.project.project import Project
from kibitz.core.project.store import ProjectStore

WATCH_EVERY_MS = 1500


class Document(QObject):
    changed = Signal()
    """Only ever after the change is on disk."""
    settings_changed = Signal()
    """Just before `changed`, if more than events has changed."""
    failed = Signal(str)

    def __init__(self, store: ProjectStore) -> None:
        super().__init__()
        self.store = store
        self._outside_problem = ""
        self._watch = QTimer(self, interval=WATCH_EVERY_MS)
        self._watch.timeout.connect(self._look_for_outside_changes)
        self._watch.start()

    @property
    def project(self) -> Project:
        return self.store.project

    def apply(self, title: str, edit: Edit) -> bool:
        """One undo step. False, with `failed` sent, if it was refused."""
        return self._report(self._attempt(partial(self.store.apply, title, edit)))

    def undo(self) -> None:
        self._report(self._attempt(self.store.undo))

    def redo(self) -> None:
        self._report(self._attempt(self.store.redo))

    def close(self) -> None:
        self._watch.stop()

    def _look_for_outside_changes(self) -> None:
        problem = self._attempt(self.store.refresh)
        if problem != self._outside_problem:
            self._report(problem)
        self._outside_problem = problem

    def _attempt(self, change: Callable[[], None]) -> str:
        before, problem = self.project, ""
        try:
            change()
        except (KibitzError, OSError) as error:
            problem = describe(error)
        if self.project.settings != before.settings:
            self.settings_changed.emit()
        if self.project is not before:
            self.changed.emit()
        return problem

    def _report(self, problem: str) -> bool:
        if problem:
            self.failed.emit(problem)
        return not problem
