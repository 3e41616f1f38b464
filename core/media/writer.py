"""Writing frames to a picture or a video."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from kibitz.core.arrays import Pixels
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Size
from kibitz.core.storage.files import replacing, write_atomically

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg")
TICK = Fraction(1, 90_000)


def write_picture(path: Path, pixels: Pixels) -> None:
    if path.suffix.lower() not in PICTURE_SUFFIXES:
        raise KibitzError(f"{path}: a picture's name must end in .png or .jpg")
    # cv2.imwrite cannot open a non-ASCII path on Windows.
    _, data = cv2.imencode(path.suffix, cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))
    write_atomically(path, data.tobytes())


def write_video(path: Path, size: Size, frames: Iterable[tuple[float, Pixels]]) -> None:
    """Write an H.264 mp4 that shows each frame at its own time.

    It appears only once it is whole.
    """
    with replacing(path) as draft, av.open(f"file:{draft}", "w", format="mp4") as container:
        encoder = Encoder(container, size, {"preset": "veryfast", "crf": "20"})
        for t, pixels in frames:
            encoder.write(t, pixels)
        encoder.finish()


class Encoder:
    """An H.264 encoder that tags its colours, so that they are read back as they were."""

    def __init__(self, container: OutputContainer, size: Size, options: dict[str, str]) -> None:
        self._container, self._converter = container, VideoReformatter()
        self._stream = stream = container.add_stream("libx264", 30, options=options)
        width, height = size
        self._padding = (0, height % 2), (0, width % 2), (0, 0)  # 4:2:0 colour needs even sides
        stream.width, stream.height = width + width % 2, height + height % 2
        stream.codec_context.time_base = stream.time_base = TICK
        stream.codec_context.colorspace = Colorspace.ITU709
        stream.codec_context.color_range = ColorRange.MPEG

    def write(self, t: float, pixels: Pixels) -> None:
        even = np.pad(pixels, self._padding, "edge") if np.any(self._padding) else pixels
        frame = self._converter.reformat(
            av.VideoFrame.from_ndarray(even, "rgb24"),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        frame.pts, frame.time_base = round(t / TICK), TICK
        self._container.mux(self._stream.encode(frame))

    def finish(self) -> None:
        self._container.mux(self._stream.encode())
