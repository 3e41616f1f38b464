"""What a plug-in panel keeps in a project."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kibitz.core.errors import KibitzError
from kibitz.core.storage.files import inside, write_atomically
from kibitz.core.storage.typed_json import dump_typed, parse_typed, read_typed

FORMAT_VERSION = 1


@dataclass(frozen=True)
class _Notes:
    format: int
    data: dict[str, Any]


def read_notes(folder: Path, panel_id: str) -> dict[str, Any]:
    path = _path(folder, panel_id)
    return read_typed(path, _Notes, FORMAT_VERSION).data if path.exists() else {}


def write_notes(folder: Path, panel_id: str, data: dict[str, Any]) -> None:
    read_notes(folder, panel_id)  # a damaged or newer file is refused, and so left as it is
    path = _path(folder, panel_id)
    try:
        text = dump_typed(_Notes(FORMAT_VERSION, data))
    except ValueError as error:
        raise KibitzError(f"{path}: the data is not JSON: {error}") from None
    parse_typed(path, text, _Notes, FORMAT_VERSION)  # what could not be read back is refused
    write_atomically(path, text)


def _path(folder: Path, panel_id: str) -> Path:
    return inside(folder, "notes", "panels", f"{panel_id}.json")
