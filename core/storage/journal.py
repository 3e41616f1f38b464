"""Changing several files of a project at once, all or nothing across a kill.

New contents are first written under `.pending/`. Writing the journal there is the moment at which
the change happens: from then on only renames remain, and whoever opens the project finishes them.
If a rename is refused, a second journal under `.pending/back/` takes the others back.
"""

import os
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from kibitz.core.errors import KibitzError
from kibitz.core.storage.files import inside, move_over, write_atomically
from kibitz.core.storage.text import read_bytes

PENDING, BACK = ".pending", "back"
JOURNAL = "journal.json"
PROJECT_FILE = re.compile(r"kibitz\.json|(events|notes/proposals)/[^/\\\0]+\.(?i:jsonl)")

_Steps = TypeAdapter(list[tuple[str, bool]])
"""Each file, and whether it is written or deleted. Step N's contents are in `.pending/N`."""


def commit(folder: Path, files: Mapping[str, bytes | None]) -> None:
    """Write each file, by its path within the project; None deletes it. An error changes none."""
    if len(files) == 1:
        ((name, data),) = files.items()
        if data is not None:
            write_atomically(inside(folder, name), data)
            return
    pending = inside(folder, PENDING)
    targets = {name: inside(folder, name) for name in files}  # what can be refused is refused first
    before = {name: _contents(path) for name, path in targets.items()}
    try:
        _stage(folder, pending, files)
        try:
            _carry_out(folder, pending)
        except OSError:  # another program has one of the files open
            done = (name for name, path in targets.items() if _contents(path) != before[name])
            _stage(folder, pending / BACK, {name: before[name] for name in done})
            _carry_out(folder, pending / BACK)
            raise
    finally:
        with suppress(OSError):  # the next edit tries again, before it changes anything
            recover(folder)


def is_unfinished(folder: Path) -> bool:
    return any((folder / PENDING / each / JOURNAL).exists() for each in ("", BACK))


def recover(folder: Path) -> None:
    """Finish a change that was committed but not carried out, and drop one that was not."""
    if (folder / PENDING).exists():
        pending = inside(folder, PENDING)
        is_taken_back = (pending / BACK / JOURNAL).exists()
        _carry_out(folder, inside(folder, PENDING, BACK) if is_taken_back else pending)
        (pending / JOURNAL).unlink(missing_ok=True)  # first, or a kill now could revive it
        shutil.rmtree(pending)


def _contents(path: Path) -> bytes | None:
    return read_bytes(path) if path.exists() else None


def _stage(folder: Path, pending: Path, files: Mapping[str, bytes | None]) -> None:
    try:
        for number, (name, data) in enumerate(files.items()):
            if data is not None:
                (parent := (folder / name).parent).mkdir(parents=True, exist_ok=True)
                if not os.access(parent, os.W_OK):
                    raise KibitzError(f"{parent}: cannot be written: it is read-only")
                write_atomically(pending / str(number), data)
        steps = [(name, data is not None) for name, data in files.items()]
        write_atomically(pending / JOURNAL, _Steps.dump_json(steps))
    except OSError as error:
        raise OSError(error.errno, f"cannot be written: {error.strerror}", str(folder)) from None


def _carry_out(folder: Path, pending: Path) -> None:
    journal = pending / JOURNAL
    try:
        steps = _Steps.validate_json(read_bytes(journal)) if journal.exists() else []
    except ValidationError:
        raise KibitzError(f"{journal}: damaged; delete it to drop the last edit") from None
    if not all(PROJECT_FILE.fullmatch(name) for name, _ in steps):
        raise KibitzError(f"{journal}: names a file that is not the project's")
    for number, (name, written) in enumerate(steps):
        target, staged = inside(folder, name), pending / str(number)
        if not written:
            target.unlink(missing_ok=True)
        elif staged.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            try:
                move_over(staged, target)
            except OSError as error:
                cause = f"cannot be replaced, so nothing was changed: {error.strerror}"
                raise OSError(error.errno, cause, str(target)) from None
