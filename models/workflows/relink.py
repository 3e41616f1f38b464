"""Finding a video again after it, or its project, has been moved."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.media.fingerprint import fingerprint
from kibitz.core.project.cache import cache_path
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording

SUFFIXES = (".mp4", ".mov", ".mkv", ".webm", ".m4v", ".avi", ".flv", ".ts")
MAX_FOLDERS, MAX_VIDEOS, MAX_DEPTH = 300, 300, 2


def locate(project: Project, recording: Recording) -> Path | None:
    """By its fingerprint: where the project says, where it last was, or near either."""
    expected, last = project.video_path(recording), _last_place(project, recording)
    others = (project.video_path(each).parent for each in project.settings.recordings)
    roots = chain((project.folder, expected.parent, project.folder.parent), others)
    places = chain(
        [expected], [last] if last else [], islice(_videos_under(roots, expected.name), MAX_VIDEOS)
    )
    found = next((path for path in places if _is_it(path, recording)), None)
    if found and found != last:
        # In the cache, not the project file: a full path is private, and of use only here.
        with contextlib.suppress(OSError):
            cache_path(project.folder, "place", recording.fingerprint).write_bytes(
                os.fsencode(found)
            )
    return found


def _last_place(project: Project, recording: Recording) -> Path | None:
    with contextlib.suppress(OSError, ValueError):
        return Path(
            os.fsdecode(cache_path(project.folder, "place", recording.fingerprint).read_bytes())
        )
    return None


def _is_it(path: Path, recording: Recording) -> bool:
    with contextlib.suppress(OSError, ValueError, KibitzError):
        return (path.is_file() or path.is_dir()) and fingerprint(path) == recording.fingerprint
    return False


def _videos_under(roots: Iterable[Path], name: str) -> Iterator[Path]:
    """`name` is for a folder of frames, which has no ending to go by."""
    for root in dict.fromkeys(roots):
        for folder, folders, files in islice(os.walk(root), MAX_FOLDERS):
            too_deep = len(Path(folder).parts) - len(root.parts) >= MAX_DEPTH
            yield from (Path(folder, each) for each in folders if each == name)
            folders[:] = [] if too_deep else [each for each in folders if not each.startswith(".")]
            yield from (Path(folder, each) for each in files if each.lower().endswith(SUFFIXES))
