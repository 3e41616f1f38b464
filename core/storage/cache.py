"""A `.cache/` folder, of a project or of the user: safe to delete, and bounded in size."""

import contextlib
import hashlib
import os
import zlib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile, ZipFile

import numpy as np

from kibitz.core.storage.files import inside, replacing

T = TypeVar("T")

MAX_CACHE_BYTES = 8 << 30


def cache_path(project_folder: Path, kind: str, *key: object) -> Path:
    """Return the path of a cache file.

    `key` is everything that the contents depend on, so a stale file is simply never found.
    """
    digest = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
    path = inside(project_folder, ".cache", f"{digest}.{kind}")
    with contextlib.suppress(OSError):  # a read-only project can still be looked at
        path.parent.mkdir(exist_ok=True)
    return path


def read_arrays(path: Path, build: Callable[..., T]) -> T | None:
    """Return `build(**arrays)` from a cache file; None if it is missing or fails its checksums."""
    damaged = OSError, ValueError, TypeError, EOFError, RuntimeError, BadZipFile, zlib.error
    with contextlib.suppress(*damaged), path.open("rb") as file:
        # Numpy believes an array's header, and may stop reading before the checksum is reached.
        if ZipFile(file).testzip() is None:
            file.seek(0)
            return build(**np.load(file))
    return None


def write_arrays(path: Path, **arrays: Any) -> None:
    """Save arrays to a cache file, if it can be written.

    The work is done whether or not it can be kept, so a full disk is no error here.
    """
    with contextlib.suppress(OSError), replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)


def is_full(project_folder: Path) -> bool:
    return sum(stat.st_size for stat in _stats(project_folder).values()) >= MAX_CACHE_BYTES


def trim_cache(
    project_folder: Path, keep: Collection[Path] = (), max_bytes: int | None = None
) -> None:
    """Delete the oldest files, other than `keep`, until the rest are within the bound."""
    stats = _stats(project_folder)
    excess = sum(stat.st_size for stat in stats.values()) - (max_bytes or MAX_CACHE_BYTES)
    for path in sorted(stats.keys() - set(keep), key=lambda path: stats[path].st_mtime):
        if excess <= 0:
            return
        with contextlib.suppress(OSError):  # Windows will not delete what another job has open
            path.unlink()
            excess -= stats[path].st_size


def _stats(project_folder: Path) -> dict[Path, os.stat_result]:
    stats = {}
    for path in inside(project_folder, ".cache").glob("*"):
        with contextlib.suppress(FileNotFoundError):  # another job's draft, just renamed
            stats[path] = path.lstat()
    return stats
