"""Remembering videos' indexes: finding one means reading the whole file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from kibitz.core.media.frame_index import PacketIndex, read_index
from kibitz.core.storage.cache import cache_path, read_arrays, trim_cache, write_arrays
from kibitz.core.storage.home import home

VERSION = 3
MIN_STORED_FRAMES = 10_000
"""A shorter video's index is not stored, since it is found in a moment."""
MAX_STORED_BYTES = 256 << 20

_known: dict[tuple[Path, int, int], PacketIndex] = {}
"""Several threads read one video, each with its own decoder, and share its index."""


def index_frames(path: Path, report: Callable[[float], None] = lambda _: None) -> PacketIndex:
    """Return a video's index, from the cache if it is there.

    A long video's index is kept in the user's folder, since the video may be in no project.
    """
    stat = path.stat()
    key = path.resolve(), stat.st_mtime_ns, stat.st_size
    if key not in _known:
        stored = cache_path(home(), "index", VERSION, *key)
        if (index := read_arrays(stored, _from_arrays)) is None:
            index = read_index(path, report)
            if len(index) >= MIN_STORED_FRAMES:
                headers = [header.hex() for header in index.key_headers]
                write_arrays(stored, **vars(index) | {"key_headers": headers})
                trim_cache(home(), max_bytes=MAX_STORED_BYTES)
        _known[key] = index
    return _known[key]


def _from_arrays(key_headers: Any, **arrays: Any) -> PacketIndex:
    values = {name: each if each.ndim else each.item() for name, each in arrays.items()}
    return PacketIndex(key_headers=tuple(map(bytes.fromhex, key_headers.tolist())), **values)
