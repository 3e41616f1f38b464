"""Finding a video again after it, or its project, has been moved."""

import contextlib
import os
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.media.video import fingerprint
from kibitz.core.project.cache import cache_path
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording

SUFFIXES = (".mp4", ".mov", ".mkv", ".webm", ".m4v", ".avi", ".flv", ".ts")
MAX_FOLDERS, MAX_VIDEOS, MAX_DEPTH = 300, 300, 2


def locate(project: Project, recording: Recording) -> Path | None:
    """By its fingerprint: where the project says, where it last was, or near either."""
    expected = project.video_path(recording)
    if _is_it(expected, recording):
        return expected
    hint = cache_path(project.folder, "place", recording.fingerprint)
    last = [Path(os.fsdecode(hint.read_bytes()))] if hint.exists() else []
    others = (project.video_path(each).parent for each in project.settings.recordings)
    roots = dict.fromkeys((project.folder, expected.parent, project.folder.parent, *others))
    nearby = islice(
        chain.from_iterable(_videos_under(root, expected.name) for root in roots), MAX_VIDEOS
    )
    found = next((path for path in chain(last, nearby) if _is_it(path, recording)), None)
    if found:
        note_place(project, recording.fingerprint, found)
    return found


def note_place(project: Project, video_fingerprint: str, path: Path) -> None:
    """In the cache, not the project file: a full path is private, and of use only here."""
    with contextlib.suppress(OSError):
        cache_path(project.folder, "place", video_fingerprint).write_bytes(os.fsencode(path))


def _is_it(path: Path, recording: Recording) -> bool:
    with contextlib.suppress(OSError, KibitzError):
        return (path.is_file() or path.is_dir()) and fingerprint(path) == recording.fingerprint
    return False


def _videos_under(root: Path, name: str) -> Iterator[Path]:
    for folder, folders, files in islice(os.walk(root), MAX_FOLDERS):
        too_deep = len(Path(folder).parts) - len(root.parts) >= MAX_DEPTH
        yield from (Path(folder, each) for each in folders if each == name)
        folders[:] = [] if too_deep else [each for each in folders if not each.startswith(".")]
        yield from (Path(folder, each) for each in files if each.lower().endswith(SUFFIXES))
