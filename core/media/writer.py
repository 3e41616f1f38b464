"""Writing frames to a picture or a video."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, Colorspace

from kibitz.core.arrays import Pixels
from kibitz.core.errors import KibitzError
from kibitz.core.files import replacing, write_atomically
from kibitz.core.project.geometry import Size

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
TICKS_PER_S = 90_000


def write_picture(path: Path, pixels: Pixels) -> None:
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise KibitzError(f"{path}: a picture's name must end in .png or .jpg")
    # cv2.imwrite cannot open a non-ASCII path on Windows.
    _, data = cv2.imencode(path.suffix, cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
    write_atomically(path, data.tobytes())


def write_video(path: Path, size: Size, frames: Iterable[tuple[float, Pixels]]) -> None:
    """An H.264 mp4 that shows each frame at its own time. It appears only once it is whole."""
    width, height = size
    padding = ((0, height % 2), (0, width % 2), (0, 0))  # 4:2:0 colour needs even sides
    with replacing(path) as draft, av.open(f"file:{draft}", "w", format="mp4") as container:
        stream = container.add_stream("libx264", 30, options={"preset": "veryfast", "crf": "20"})
        stream.width, stream.height = width + width % 2, height + height % 2
        stream.codec_context.time_base = stream.time_base = Fraction(1, TICKS_PER_S)
        stream.codec_context.colorspace = Colorspace.ITU709
        stream.codec_context.color_range = ColorRange.MPEG
        for t, pixels in frames:
            even = np.pad(pixels, padding, "edge") if width % 2 or height % 2 else pixels
            frame = av.VideoFrame.from_ndarray(even, "rgb24").reformat(
                format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
            )
            frame.pts, frame.time_base = round(t * TICKS_PER_S), Fraction(1, TICKS_PER_S)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
