from pathlib import Path
from typing import Annotated

import typer

from kibitz.app.cli import options
from kibitz.app.cli.terminal import warn


def frame(
    path: options.VideoFile,
    at: Annotated[float, typer.Option(metavar="SECONDS", help="From the first frame.")],
    out: Annotated[Path, typer.Option(metavar="FILE.png")],
    fps: options.Fps = None,
) -> None:
    """Save the exact upright frame that shows at a time."""
    from kibitz.core.media.video import Video
    from kibitz.core.media.writer import write_picture

    with Video(path, fps, cache_bytes=0) as video:
        video.require_time(at)
        write_picture(out, video.frame_at(at))
        warn(video.warning)
