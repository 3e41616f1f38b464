"""The one place where a project is read, changed and saved."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout

from kibitz.core.errors import KibitzError
from kibitz.core.project import edits, files
from kibitz.core.project.files import SETTINGS_FILE
from kibitz.core.project.project import Project
from kibitz.core.project.settings import FORMAT_VERSION, Settings
from kibitz.core.storage import journal
from kibitz.core.storage.files import locked

MAX_UNDO_STEPS = 1000
LOCK_WAIT_S = 5


def is_project(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).is_file()


def open_project(folder: Path) -> Project:
    """Read a project, for a caller that will not edit it."""
    return ProjectStore(folder).project


@dataclass(frozen=True)
class _Step:
    title: str
    project: Project
    """What taking the step leads to."""


class ProjectStore:
    """An open project, which saves each edit and can undo and redo it.

    Every edit is on disk before `apply` returns, and a failed one changes nothing.

    An edit is applied to what is on disk at that moment, under a lock, so that the work of another
    Kibitz or of a text editor is built on and never overwritten.
    """

    def __init__(self, folder: Path) -> None:
        if not is_project(folder):
            raise KibitzError(f"{folder}: not a Kibitz project (it has no {SETTINGS_FILE})")
        self.project = Project(folder.resolve())
        self._on_disk = self.project
        """It differs from `project` only until one in an older format is first saved."""
        self._stamps: files.Stamps = {}
        self._undo: list[_Step] = []
        self._redo: list[_Step] = []
        self.refresh()

    @classmethod
    def create(cls, folder: Path, settings: Settings | None = None) -> "ProjectStore":
        if is_project(folder):
            raise KibitzError(f"{folder}: is a project already")
        journal.commit(
            folder, {SETTINGS_FILE: files.settings_bytes(folder, settings or Settings())}
        )
        return cls(folder)

    @property
    def undo_title(self) -> str | None:
        return self._undo[-1].title if self._undo else None

    @property
    def redo_title(self) -> str | None:
        return self._redo[-1].title if self._redo else None

    def apply(self, title: str, edit: edits.Edit, *, is_final: bool = False) -> None:
        """Apply an edit and save the result, as an undo step called `title`.

        No undo goes back past a final edit, such as one whose labels are nowhere else.
        """
        with self._locked():
            before = self.project
            if self._save(edit(before)):
                steps = [*self._undo[1 - MAX_UNDO_STEPS :], _Step(title, before)]
                self._undo = [] if is_final else steps
                self._redo.clear()

    def undo(self) -> bool:
        """Return whether there was anything to undo."""
        return self._undo_or_redo(self._undo, self._redo)

    def redo(self) -> bool:
        return self._undo_or_redo(self._redo, self._undo)

    def refresh(self) -> None:
        """Take in changes made from outside."""
        folder = self.project.folder
        if files.stamp(folder) == self._stamps and not (folder / journal.PENDING).exists():
            return
        if os.access(folder, os.W_OK):
            with suppress(OSError), self._locked():
                return
        # A read-only project, or one on a disk too full for a lock, can still be read.
        if journal.is_unfinished(folder):
            raise KibitzError(
                f"{folder}: its last edit was interrupted, and cannot be finished"
                " while the folder is read-only or the disk is full"
            )
        self._reload()

    def _undo_or_redo(self, source: list[_Step], target: list[_Step]) -> bool:
        with self._locked():
            if not source:
                return False
            back = _Step(source[-1].title, self.project)
            self._save(source[-1].project)
            source.pop()
            target.append(back)
            return True

    @contextmanager
    def _locked(self) -> Iterator[None]:
        folder = self.project.folder
        try:
            with locked(folder, ".lock", LOCK_WAIT_S):
                journal.recover(folder)
                self._reload()
                yield
        except Timeout:
            raise KibitzError(f"{folder}: another Kibitz is saving it; try again") from None

    def _reload(self) -> None:
        if (stamps := files.stamp(self.project.folder)) == self._stamps:
            return
        read, old = files.read(self.project.folder), self._on_disk
        if read != old or not all(
            map(files.same_labels, read.events.values(), old.events.values())
        ):
            self.project, self._on_disk = _upgraded(read), read
            # An undo would bring back files from before the outside change, and so lose it.
            self._undo.clear()
            self._redo.clear()
        self._stamps = stamps

    def _save(self, new: Project) -> bool:
        if changed := files.changes(self.project, new):
            if self._on_disk is not self.project:
                changed = files.changes(self._on_disk, new)
            journal.commit(new.folder, changed)
            self.project = self._on_disk = new
            self._stamps = files.stamp(new.folder)
        return bool(changed)


def _upgraded(project: Project) -> Project:
    settings = project.settings
    if settings.format == FORMAT_VERSION and not any(r.awaits_upgrade for r in settings.recordings):
        return project
    from kibitz.core.project import format_1  # it loads the codecs, which a start need not wait for

    return format_1.upgraded(project)
