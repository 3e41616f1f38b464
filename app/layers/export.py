"""Saving a picture or an mp4 with the layers drawn in."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from kibitz.app.layers.scene import Scene
from kibitz.app.layers.stack import drawn_in
from kibitz.core.arrays import Pixels
from kibitz.core.errors import KibitzError
from kibitz.core.media.video import Video
from kibitz.core.media.writer import PICTURE_SUFFIXES, write_picture, write_video
from kibitz.core.project.project import Project
from kibitz.models.suggestions.advice import Advice


def is_video(target: Path) -> bool:
    return target.suffix.lower() == ".mp4"


def check_target(project: Project, target: Path, video: Path, moments: int = 1) -> None:
    if target.suffix.lower() not in (".mp4", *PICTURE_SUFFIXES):
        raise KibitzError(f"{target}: the name must end in .png, .jpg or .mp4")
    if moments != 1 and not is_video(target):
        raise KibitzError(
            f"{target}: a picture shows one moment, not {moments}; use --at, or an .mp4"
        )
    sources = [video.resolve(), *map(project.video_path, project.settings.recordings)]
    if target.resolve() in sources:
        raise KibitzError(f"{target}: is a recording; it will not be overwritten")


def export(source: Video, target: Path, blank: Scene, advices: Iterable[Advice]) -> None:
    """Save an mp4 or a picture with the layers drawn in.

    An mp4 has every frame, each with the latest advice. A picture has the first advice's frame.
    """

    def frames(video: Video) -> Iterator[tuple[float, Pixels]]:
        remaining = iter(advices)
        current, coming = None, next(remaining, None)
        for number, pixels in video.frames(range(len(video))):
            t = float(video.times_s[number])
            while coming and coming.prediction.t <= t + 1e-3:
                current, coming = coming, next(remaining, None)
            yield t, drawn_in(pixels, replace(blank, t=t, advice=current))

    with Video(source.path, source.rate, cache_bytes=0) as video:
        if is_video(target):
            write_video(target, video.size, frames(video))
        else:
            advice = next(iter(advices))
            scene = replace(blank, t=advice.prediction.t, advice=advice)
            write_picture(target, drawn_in(video.frame_at(scene.t), scene))
