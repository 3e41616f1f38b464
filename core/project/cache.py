"""The project's `.cache/` folder: safe to delete, and bounded in size."""

import contextlib
import hashlib
from collections.abc import Collection
from pathlib import Path

from kibitz.core.files import inside

MAX_CACHE_BYTES = 8 << 30


def cache_path(project_folder: Path, kind: str, *key: object) -> Path:
    """`key` is everything that the contents depend on, so a stale file is simply never found."""
    digest = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
    path = inside(project_folder, ".cache", f"{digest}.{kind}")
    path.parent.mkdir(exist_ok=True)
    return path


def trim_cache(project_folder: Path, keep: Collection[Path] = ()) -> None:
    """Delete the oldest files, other than `keep`, until the rest are within the bound."""
    stats = {}
    for path in inside(project_folder, ".cache").glob("*"):
        with contextlib.suppress(FileNotFoundError):  # another job's draft, just renamed
            stats[path] = path.lstat()
    excess = sum(stat.st_size for stat in stats.values()) - MAX_CACHE_BYTES
    for path in sorted(stats.keys() - set(keep), key=lambda path: stats[path].st_mtime):
        if excess <= 0:
            return
        with contextlib.suppress(OSError):  # Windows will not delete what another job has open
            path.unlink()
            excess -= stats[path].st_size
