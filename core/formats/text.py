"""Reading a file of labels as text."""

import json
from pathlib import Path

from kibitz.core.errors import KibitzError

MAX_FILE_BYTES = 64 << 20


def read_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise KibitzError(f"{path}: is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
    return path.read_bytes()


def read_text(path: Path) -> str:
    """Any Unicode encoding, with or without a byte-order mark."""
    data = read_bytes(path)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise KibitzError(f"{path}: byte {error.start} is not UTF-8; save it as UTF-8") from None
