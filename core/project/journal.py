"""Changing several files of a project at once, all or nothing across a kill.

New contents are first written under `.pending/`. Writing the journal there is the moment at which
the change happens: from then on only renames remain, and whoever opens the project finishes them.
"""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from kibitz.core.errors import KibitzError
from kibitz.core.files import inside, move_over, write_atomically

PENDING = ".pending"
JOURNAL = "journal.json"
PROJECT_FILE = re.compile(r"kibitz\.json|(events|notes/proposals)/[^/\\]+\.jsonl")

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
    for number, data in enumerate(files.values()):
        if data is not None:
            write_atomically(pending / str(number), data)
    steps = [(name, data is not None) for name, data in files.items()]
    write_atomically(pending / JOURNAL, _Steps.dump_json(steps))
    recover(folder)


def recover(folder: Path) -> None:
    """Finish a change that was committed but not carried out."""
    journal = folder / PENDING / JOURNAL
    if not journal.exists():
        return
    pending = inside(folder, PENDING)
    try:
        steps = _Steps.validate_json(journal.read_bytes())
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
