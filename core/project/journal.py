"""Changing several files of a project at once, all or nothing across a kill.

New contents are first written under `.pending/`. Writing the journal there is the moment at which
the change happens: from then on only renames remain, and whoever opens the project finishes them.
"""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from kibitz.core.errors import KibitzError
from kibitz.core.files import inside, move_over, write_atomically
from kibitz.core.formats.text import read_bytes

PENDING = ".pending"
JOURNAL = "journal.json"
PROJECT_FILE = re.compile(r"kibitz\.json|(events|notes/proposals)/[^/\\\0]+\.jsonl")

_Steps = TypeAdapter(list[tuple[str, bool]])
"""Each file, and whether it is written or deleted. Step N's contents are in `.pending/N`."""


def commit(folder: Path, files: Mapping[str, bytes | None]) -> None:
    """Write each file, by its path within the project; None deletes it."""
    if len(files) == 1:
        ((name, data),) = files.items()
        if data is not None:
            write_atomically(inside(folder, name), data)
            return
    pending = inside(folder, PENDING)
    targets = [inside(folder, name) for name in files]  # all that can be refused is refused first
    steps = [(name, data is not None) for name, data in files.items()]
    try:
        for number, (target, data) in enumerate(zip(targets, files.values(), strict=True)):
            if data is not None:
                target.parent.mkdir(parents=True, exist_ok=True)
                if not os.access(target.parent, os.W_OK):
                    raise KibitzError(f"{target.parent}: cannot be written: it is read-only")
                write_atomically(pending / str(number), data)
        write_atomically(pending / JOURNAL, _Steps.dump_json(steps))
    except OSError as error:
        raise OSError(error.errno, f"cannot be written: {error.strerror}", str(folder)) from None
    finally:
        recover(folder)


def is_unfinished(folder: Path) -> bool:
    return (folder / PENDING / JOURNAL).exists()


def recover(folder: Path) -> None:
    """Finish a change that was committed but not carried out, and drop one that was not."""
    if not (folder / PENDING).exists():
        return
    pending = inside(folder, PENDING)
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
            move_over(staged, target)
    shutil.rmtree(pending)
