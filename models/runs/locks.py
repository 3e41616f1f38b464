"""Work that a project can have only one of at a time."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import Timeout

from kibitz.core.errors import KibitzError
from kibitz.core.project.project import Project
from kibitz.core.storage.files import locked


@contextmanager
def training_lock(project: Project, name: str = "training") -> Iterator[None]:
    """Hold one of the project's locks, or raise `KibitzError` if it is taken.

    Training and scoring share the default one, since both add to the frame cache.
    """
    try:
        with locked(project.folder, f".{name}.lock"):
            yield
    except Timeout:
        raise KibitzError(f"{project.folder}: is being trained or scored already") from None
