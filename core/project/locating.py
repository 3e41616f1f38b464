"""Finding a recording's video, though it was moved, renamed or copied into another container."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.media.fingerprint import fingerprint
from kibitz.core.media.video import Video
from kibitz.core.media.video_facts import VideoFacts
from kibitz.core.media.video_files import VIDEO_SUFFIXES
from kibitz.core.names import folded_file_name
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.core.storage.cache import cache_path

MAX_FOLDERS, MAX_VIDEOS, MAX_DEPTH = 300, 300, 2
SAME_DURATION_S = 0.25
"""Containers round times, and end the last frame, in their own ways."""


def locate(project: Project, recording: Recording) -> Path | None:
    """Return a recording's video: where the project says, where it last was, or near either."""
    expected, last = project.video_path(recording), _last_place(project, recording)
    others = (project.video_path(each).parent for each in project.settings.recordings)
    roots = chain((project.folder, expected.parent, project.folder.parent), others)
    places = chain(
        [expected], [last] if last else [], islice(_videos_under(roots, expected.name), MAX_VIDEOS)
    )
    found = next((path for path in places if _is_it(path, recording, last)), None)
    if found and found != last:
        # In the cache, not the project file: a full path is private, and of use only here.
        with contextlib.suppress(OSError):
            cache_path(project.folder, "place", recording.fingerprint).write_bytes(
                os.fsencode(found)
            )
    return found


def open_recording(project: Project, recording: Recording, **options: int) -> Video:
    """Open a recording's video, wherever it is now.

    It never opens another file in its place: the labels would not fit.
    """
    if path := locate(project, recording):
        video = Video(path, recording.rate, **options)
        is_same = video.size == recording.frame_size and _lasts_as_long(video, recording)
        if recording.awaits_upgrade and (video.orientation.mirrors or not is_same):
            video.close()
            raise KibitzError(
                f"{path}: has turned up since the project was opened; open that again"
            )
        return video
    path = project.video_path(recording)
    if path.exists():
        raise KibitzError(f"{path}: is no longer the video that {recording.name!r} was labelled on")
    raise KibitzError(
        f"{path}: the video of {recording.name!r} is missing; add it again from where it is now"
    )


def recording_of(project: Project, video: VideoFacts) -> Recording | None:
    """Return the recording that a video is, or is a copy of."""
    copied = (each for each in project.settings.recordings if _is_copy(video, each, project))
    return project.recording_with(video.fingerprint) or next(copied, None)


def _is_copy(video: VideoFacts, recording: Recording, project: Project | None = None) -> bool:
    """Return whether a video is a copy of the recording's, in any container.

    Format 1 has no digest. If its video is gone too, the name must do.
    """
    if recording.rate or not _lasts_as_long(video, recording):
        return False
    if recording.digest or video.frame_size != recording.frame_size:
        return video.digest == recording.digest
    if project and (original := locate(project, recording)):
        return video.digest == VideoFacts.at(original).digest
    return _has_name(video.path, recording) and video.path.suffix != Path(recording.path).suffix


def _lasts_as_long(video: Video | VideoFacts, recording: Recording) -> bool:
    return abs(video.duration_s - recording.duration_s) <= SAME_DURATION_S


def _has_name(path: Path, recording: Recording) -> bool:
    return folded_file_name(path.stem) == folded_file_name(Path(recording.path).stem)


def _last_place(project: Project, recording: Recording) -> Path | None:
    with contextlib.suppress(OSError, ValueError):
        return Path(
            os.fsdecode(cache_path(project.folder, "place", recording.fingerprint).read_bytes())
        )
    return None


def _is_it(path: Path, recording: Recording, last: Path | None) -> bool:
    """Return whether `path` is the recording's video, or a copy of it.

    Telling a copy means reading it all, so only a file of the same name, or the one last found, is
    tried for that.
    """
    with contextlib.suppress(OSError, ValueError, KibitzError):
        if path.is_file() or path.is_dir():
            may_be_copy = path.is_file() and (path == last or _has_name(path, recording))
            return recording.has_fingerprint(fingerprint(path)) or (
                may_be_copy and _is_copy(VideoFacts.at(path), recording)
            )
    return False


def _videos_under(roots: Iterable[Path], name: str) -> Iterator[Path]:
    """Yield the videos under these folders, and any folder called `name`.

    `name` is for a folder of frames, which has no ending to go by.
    """
    for root in dict.fromkeys(roots):
        for folder, folders, files in islice(os.walk(root), MAX_FOLDERS):
            too_deep = len(Path(folder).parts) - len(root.parts) >= MAX_DEPTH
            yield from (Path(folder, each) for each in folders if each == name)
            folders[:] = [] if too_deep else [each for each in folders if not each.startswith(".")]
            yield from (
                Path(folder, each) for each in files if each.lower().endswith(VIDEO_SUFFIXES)
            )
