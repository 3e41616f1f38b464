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
    """The open project, with undo, and a watch for changes that other programs make to it."""

    changed = Signal()
    """The project has changed. It is emitted only after the change is on disk."""
    settings_changed = Signal()
    """The settings have changed. It is emitted just before `changed`."""
    said = Signal(str)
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

    def apply(self, title: str, edit: Edit, *, is_final: bool = False) -> bool:
        """Apply and save an edit, as one undo step unless it is final.

        Return False, and emit `failed`, if it was refused.
        """
        return self._report(
            self._attempt(partial(self.store.apply, title, edit, is_final=is_final))
        )

    def undo(self) -> None:
        self._undo_or_redo("Undid", self.store.undo_title, self.store.undo)

    def redo(self) -> None:
        self._undo_or_redo("Redid", self.store.redo_title, self.store.redo)

    def close(self) -> None:
        self._watch.stop()

    def _undo_or_redo(self, verb: str, title: str | None, step: Callable[[], bool]) -> None:
        """Undo or redo, and say what changed, since that may be off screen."""
        before, is_taken = self.project.events, list[bool]()
        if self._report(self._attempt(lambda: is_taken.append(step()))) and is_taken == [True]:
            after = self.project.events
            counts = {
                n: len(after.get(n, ())) - len(before.get(n, ())) for n in {**before, **after}
            }
            changes = [
                f"{name} {'gained' if count > 0 else 'lost'} {abs(count)} label(s)"
                for name, count in counts.items()
                if count
            ]
            self.said.emit(f"{verb} “{title}”{': ' * bool(changes)}{', '.join(changes)}.")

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
