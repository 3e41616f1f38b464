"""Telling videos apart, whatever they are called and wherever they are."""

import hashlib
from pathlib import Path

from kibitz.core.media.frame_folder import contents_digest, numbered_pictures

END_BYTES = 1 << 18
DIGITS = 32


def fingerprint(path: Path) -> str:
    """Return a hash that identifies a video file or a folder of frames.

    A file's comes from its size and both ends. A folder's goes on with all its pictures.
    """
    if path.is_dir():
        pictures = numbered_pictures(path)
        first, *_, last = [*pictures.values()] * 2
        ends = f"{list(pictures)}{fingerprint(first)}{fingerprint(last)}"
        return hashlib.sha256(ends.encode()).hexdigest()[:DIGITS] + contents_digest(path)[:DIGITS]
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(END_BYTES)
        file.seek(max(size - END_BYTES, 0))
        return hashlib.sha256(b"%d" % size + head + file.read()).hexdigest()[:DIGITS]
