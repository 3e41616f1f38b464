"""What a plug-in panel keeps in a project."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kibitz.core.storage.files import inside, write_atomically
from kibitz.core.storage.typed_json import dump_typed, read_typed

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
    write_atomically(_path(folder, panel_id), dump_typed(_Notes(FORMAT_VERSION, data)))


def _path(folder: Path, panel_id: str) -> Path:
    return inside(folder, "notes", "panels", f"{panel_id}.json")
