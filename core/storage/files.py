"""Writing files safely: a kill leaves the old one or the new one, and no other file is harmed."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from kibitz.core.errors import KibitzError

OWN_FILES = ("kibitz.json", "events/*", "notes/**/*", "runs/*/*", "*/*.safetensors")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        yield draft
        move_over(draft, path)
    except OSError as error:
        if error.errno and (error.filename is None or draft.name in str(error.filename)):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        with suppress(OSError):  # a read-only disk refuses even if there is nothing to delete
            draft.unlink()


def delete_drafts(folder: Path) -> None:
    """Delete the drafts that a killed process left. Nothing else may be writing in the folder."""
    for draft in folder.glob(".*.draft"):
        with suppress(OSError):
            draft.unlink()


def move_over(source: Path, target: Path) -> None:
    """Rename `source` over `target`, retrying for a moment if that is refused.

    Windows refuses while a virus scanner has the target open.
    """
    for wait_s in (0.01, 0.05, 0.2, 0.5):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(wait_s)
    source.replace(target)


def write_atomically(path: Path, data: bytes) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def inside(folder: Path, *parts: str) -> Path:
    """Return a path under `folder`. Projects get shared, so a link that leads out is refused."""
    path, root = folder.joinpath(*parts), Path(os.path.realpath(folder))
    # Writing follows a link at the end of a path; replacing and deleting do not.
    if not all(Path(os.path.realpath(each)).is_relative_to(root) for each in (path, path.parent)):
        raise KibitzError(f"{path}: leads outside the project")
    return path


@contextmanager
def locked(folder: Path, name: str, wait_s: float = 0) -> Iterator[None]:
    """Hold one of a project's locks. Raises filelock's `Timeout` if another has it."""
    lock = FileLock(inside(folder, name), timeout=wait_s, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise
    except OSError as error:
        raise OSError(error.errno, f"cannot be written: {error.strerror}", str(folder)) from None
    try:
        yield
    finally:
        lock.release()


def refuse_to_overwrite(source: Path, target: Path) -> None:
    """Refuse an export that would replace the file that was read, or one of a project's own."""
    inputs = [source]
    if source.is_dir():
        inputs = [each for pattern in OWN_FILES for each in source.glob(pattern)]
    if target.exists() and any(each.exists() and target.samefile(each) for each in inputs):
        raise KibitzError(f"{target}: is an input; save under another name")
