"""Training and scoring both add to the frame cache, so a project has one at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from kibitz.core.errors import KibitzError
from kibitz.core.files import inside
from kibitz.core.project.project import Project


@contextmanager
def cache_lock(project: Project) -> Iterator[None]:
    try:
        with FileLock(inside(project.folder, ".training.lock"), blocking=False):
            yield
    except Timeout:
        raise KibitzError(f"{project.folder}: is being trained or scored already") from None
