"""Reading a project in format 1. Nothing is written until its next edit.

That format kept a side's covered spans whole, and its labels are on the picture as release 0.1.0
showed it: with pixels left oblong, a mirrored video turned but not mirrored, and a transport
stream's clock followed through its jumps. So a recording is upgraded once its video is at hand.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import av
import numpy as np

from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Point, Rect, Regions, Size
from kibitz.core.media.fingerprint import fingerprint
from kibitz.core.media.frame_index import ROUNDING_S, PacketIndex
from kibitz.core.media.orientation import Orientation
from kibitz.core.media.packets import open_stream
from kibitz.core.media.video import Video
from kibitz.core.project import edits
from kibitz.core.project.locating import locate
from kibitz.core.project.project import Project
from kibitz.core.project.settings import FORMAT_VERSION, Recording


def upgraded(project: Project) -> Project:
    if project.settings.format == 1:
        for each in project.settings.recordings:
            for side, spans in each.covered.items():
                project = edits.mark_covered(project, each.name, side, spans)
            project = edits.change_recording(project, each.name, awaits_upgrade=True)
        project = edits.change_settings(project, format=FORMAT_VERSION)
    for each in project.settings.recordings:
        if each.awaits_upgrade and (path := locate(project, each)):
            with suppress(KibitzError, OSError, av.FFmpegError):  # opening it will say why
                project = on_todays_picture(project, each.name, path)
    return project


def on_todays_picture(project: Project, name: str, path: Path) -> Project:
    """Move a format 1 recording's labels and regions to the picture and clock of this format.

    All that the recording has stays on the same moment and the same spot.
    """
    recording = project.recording(name)
    if path.is_dir():
        project = edits.change_recording(project, name, fingerprint=fingerprint(path))
    elif shows_otherwise(path):
        with Video(path, cache_bytes=0) as video:
            project = edits.map_labels(
                project, name, _new_time(video), _new_point(video, recording)
            )
            project = _with_new_regions(project, recording, video)
    return edits.change_recording(project, name, awaits_upgrade=False)


def shows_otherwise(path: Path) -> bool:
    """Return whether format 1 may have shown it otherwise. This reads only its first frame."""
    container, stream = open_stream(path, threads=1)
    with container:
        first = next(container.decode(stream), None)
        return (
            container.format.name == "mpegts"
            or (stream.sample_aspect_ratio or 1) != 1
            or (first is not None and Orientation.of(first).mirrors)
        )


def _new_time(video: Video) -> Callable[[float], float]:
    """Return a function from a time in format 1 to the video's time.

    Where the clock ran over the same times twice, playing showed the first of them.
    """
    index = video.index
    jumps_s = index.jumps_s if isinstance(index, PacketIndex) else np.zeros(len(index))
    old_s = index.times_s + jumps_s
    shown = np.flatnonzero(old_s >= np.maximum.accumulate(old_s))
    longest_s = np.diff(index.times_s, append=index.duration_s)

    def new_time(t: float) -> float:
        frame = shown[np.searchsorted(old_s[shown][1:], t + ROUNDING_S, side="right")]
        is_in_gap = frame < shown[-1] and t - old_s[frame] >= longest_s[frame]
        if is_in_gap or jumps_s[frame]:
            return round(float(index.times_s[frame] if is_in_gap else t - jumps_s[frame]), 6)
        return t

    return new_time


def _new_point(video: Video, recording: Recording) -> Callable[[Point], Point]:
    """Return a function from a point on format 1's picture to the same spot on the video's.

    The old picture had the stored rows running as today's has, and its columns in any order.
    """
    (width, height), turn = video.size, video.orientation
    across, down = width / recording.frame_size[0], height / recording.frame_size[1]

    def new_point(point_px: Point) -> Point:
        x, y = point_px[0] * across, point_px[1] * down
        if turn.mirrors:
            x, y = (width - x, y) if turn.transposes else (x, height - y)
        return round(x, 6), round(y, 6)

    return new_point


def _with_new_regions(project: Project, old: Recording, video: Video) -> Project:
    """Move a recording's regions to the video's picture, and update its size and duration.

    The regions become the project's again once no recording needs the project's old ones.
    """
    regions = project.regions_of(old)
    changed = regions and _moved(regions, _new_point(video, old), video.size)
    own = old.regions if changed == regions else changed
    project = edits.change_recording(
        project, old.name, frame_size=video.size, duration_s=video.duration_s, regions=own
    )
    recordings = project.settings.recordings
    if changed != regions and not old.regions and all(each.regions for each in recordings):
        sharing = (replace(r, regions=None) if r.regions == changed else r for r in recordings)
        project = edits.change_settings(project, regions=changed, recordings=tuple(sharing))
    return project


def _moved(regions: Regions, new_point: Callable[[Point], Point], size: Size) -> Regions:
    def moved(rect: Rect) -> Rect:
        corners = np.array([new_point((rect.x, rect.y)), new_point((rect.right, rect.bottom))])
        (left, top), (right, bottom) = np.sort(corners, axis=0).round().astype(int).tolist()
        return Rect(left, top, right - left, bottom - top)

    rects = {name: moved(rect) for name, rect in regions.named.items()}
    return Regions(rects["board"], rects.get("hand"), regions.slots, rects.get("gauge"), size)
