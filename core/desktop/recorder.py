"""Recording the screen as it is watched."""

import contextlib
import errno
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import av

from kibitz.core.arrays import Pixels
from kibitz.core.geometry import Size
from kibitz.core.media.video import letterbox
from kibitz.core.media.writer import Encoder

# Matroska needs no ending to be read. With these, a kill loses half a second at most.
CONTAINER_OPTIONS = {"cluster_time_limit": "400", "flush_packets": "1"}
CODEC_OPTIONS = {
    "preset": "ultrafast",
    "tune": "zerolatency",
    "crf": "21",
    "g": "60",
    "threads": "1",
}


class Recorder:
    """A writer of live frames to a Matroska video, which encodes on its own thread.

    If that thread falls behind, frames are dropped; times stay true.
    """

    def __init__(self, path: Path, size: Size) -> None:
        self.path, self.size = path, size
        self._container = av.open(f"file:{path}", "w", format="matroska", options=CONTAINER_OPTIONS)
        self._encoder = Encoder(self._container, size, CODEC_OPTIONS)
        self._worker = ThreadPoolExecutor(1, "recorder")
        self._writing: Future[None] | None = None

    def offer(self, t: float, pixels: Pixels) -> bool:
        """Queue a frame unless the encoder is busy, and return whether it was queued.

        Raises OSError if an earlier frame could not be written.
        """
        if self._writing:
            if not self._writing.done():
                return False
            try:
                self._writing.result()
            except av.FFmpegError as error:
                raise OSError(error.errno or errno.EIO, error.strerror, str(self.path)) from None
        self._writing = self._worker.submit(self._write, t, pixels)
        return True

    def close(self) -> None:
        """Finish the video. It stays readable even if the disk is too full for the ending."""
        self._worker.shutdown()
        with contextlib.suppress(av.FFmpegError):
            self._encoder.finish()
        with contextlib.suppress(av.FFmpegError):
            self._container.close()

    def _write(self, t: float, pixels: Pixels) -> None:
        self._encoder.write(
            t, pixels if pixels.shape[1::-1] == self.size else letterbox(pixels, self.size)
        )
