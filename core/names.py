"""Names that look the same to a person, whatever their letter case and Unicode form."""

import unicodedata
from pathlib import Path


def folded(name: str) -> str:
    """Return what such names have in common. Half-width and full-width letters count as alike."""
    return unicodedata.normalize("NFKC", name).casefold()


def folded_file_name(name: str) -> str:
    """Return what the names have in common that macOS takes for one file's."""
    return unicodedata.normalize("NFC", name).casefold()


def as_on_disk(path: Path) -> Path:
    """Return the file's path as it is spelt here. A copy from another system may respell it."""
    if path.exists() or not path.parent.is_dir():
        return path
    wanted = folded_file_name(path.name)
    return next((p for p in path.parent.iterdir() if folded_file_name(p.name) == wanted), path)
