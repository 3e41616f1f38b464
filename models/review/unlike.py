"""Saying how footage differs from what a run trained on, since it will do worse there."""

from collections.abc import Sequence

import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.desktop.screen import BLACK
from kibitz.core.geometry import Regions
from kibitz.core.media.state import view_of
from kibitz.core.media.video import Video
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.suggestions.scene_filter import SceneFilter

SAMPLED = (0.3, 0.5, 0.7)
"""Where frames are sampled, as shares of a video's length. Its ends are often menus or fades."""
BAR_SHARE = 0.02


def widest_margins(recordings: Sequence[CachedRecording]) -> tuple[float, ...]:
    """Return the share of the frame that is black at its top, bottom, left and right."""
    found = []
    for recording in {each.regions: each for each in recordings}.values():
        with recording.open() as video:
            found.append(_dark_margins(_sampled(video)))
    return tuple(np.max(found, axis=0).round(3).tolist())


def unlike_warning(
    video: Video, regions: Regions, scenes: SceneFilter, margins: Sequence[float]
) -> str | None:
    """Return a warning if a video is unlike the training footage, or else None.

    `margins` are the training's, if they are known.
    """
    frames = _sampled(video)
    ways = []
    if not any(scenes.knows_colours(view_of(frame, regions).board) for frame in frames):
        ways.append("other colours")
    if margins and (_dark_margins(frames) - margins > BAR_SHARE).any():
        ways.append("black bars, so the regions may not fit it")
    if not ways:
        return None
    return (
        f"{video.path}: is unlike the footage that the run trained on: it has {' and '.join(ways)};"
        " suggestions may be worse"
    )


def _sampled(video: Video) -> list[Pixels]:
    return [frame for _, frame in video.frames(int(share * len(video)) for share in SAMPLED)]


def _dark_margins(frames: list[Pixels]) -> Floats:
    lit = np.maximum.reduce(frames).max(axis=2) > BLACK
    rows, columns = (lit.mean(axis=axis) > BAR_SHARE for axis in (1, 0))
    return np.array(
        [side.argmax() / len(side) for side in (rows, rows[::-1], columns, columns[::-1])]
    )
