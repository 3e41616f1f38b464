"""Writing files safely: a kill leaves the old one or the new one, and no other file is harmed."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kibitz.core.errors import KibitzError

OWN_FILES = ("kibitz.json", "events/*", "notes/**/*", "runs/*/*")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        yield draft
        move_over(draft, path)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def move_over(source: Path, target: Path) -> None:
    """Windows refuses while a virus scanner has the target open, so wait a little."""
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
    """A path under `folder`. Projects get shared, so a link that leads out of one is refused."""
    path = folder.joinpath(*parts)
    if not path.resolve().is_relative_to(folder.resolve()):
        raise KibitzError(f"{path}: leads outside the project")
    return path


def refuse_to_overwrite(source: Path, target: Path) -> None:
    """An export may replace neither the file that was read, nor one of a project's own."""
    inputs = [source]
    if source.is_dir():
        inputs = [each for pattern in OWN_FILES for each in source.glob(pattern)]
    if target.exists() and any(each.exists() and target.samefile(each) for each in inputs):
        raise KibitzError(f"{target}: is an input; save under another name")
