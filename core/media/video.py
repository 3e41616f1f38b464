"""Exact, upright RGB frames from a raw recording. Canvas, training and commands all read here."""

import hashlib
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Size
from kibitz.core.media.colours import to_rgb
from kibitz.core.media.decoder import Decoder
from kibitz.core.media.frame_folder import FolderDecoder
from kibitz.core.media.orientation import Orientation
from kibitz.core.media.packets import MAX_SIDE_PX

CACHE_BYTES = 200 << 20
NEARBY_S = 1.5
"""A move this short is a step: the frames that it passes over are kept for the next one."""


class Video:
    """A video file or a folder of frames, open for reading.

    Frames are numbered from 0 in the order shown. Use one `Video` in one thread at a time.
    """

    def __init__(
        self,
        path: Path,
        rate: float | None = None,
        *,
        cache_bytes: int = CACHE_BYTES,
        threads: int = 0,
    ) -> None:
        """Open a video.

        `rate` is for a folder of frames. `threads` is for the codec; 0 lets it choose.
        """
        self.path, self.rate = path, rate
        self._decoder = FolderDecoder(path, rate) if path.is_dir() else Decoder(path, threads)
        self.index = self._decoder.index
        self._converter = VideoReformatter()
        self._cache: OrderedDict[int, av.VideoFrame] = OrderedDict()
        self._last_asked = 0
        self._first_number, first = next(self._decoder.run_to(0, range(len(self))), (0, None))
        if first is None:
            self.close()
            raise KibitzError(f"{path}: has no frame that can be decoded")
        self._first = self._cache[0] = first
        self._capacity = max(cache_bytes // sum(plane.buffer_size for plane in first.planes), 2)
        self.orientation = Orientation.of(first)
        width, height = self._shown_width(first), first.height
        self.size: Size = (height, width) if self.orientation.transposes else (width, height)
        self.stored_size: Size = (
            (height, first.width) if self.orientation.transposes else (first.width, height)
        )
        """Turned as `size` is, but with its pixels left oblong."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self.index)

    def close(self) -> None:
        self._cache.clear()
        self._decoder.close()

    @property
    def times_s(self) -> Floats:
        return self.index.times_s

    @property
    def duration_s(self) -> float:
        return self.index.duration_s

    @property
    def digest(self) -> str:
        """Return a digest of the pictures as shown, which a copy in another container shares."""
        shown = self.index.digest, self.size, tuple(self.orientation)
        return hashlib.sha256(repr(shown).encode()).hexdigest()[:32]

    @property
    def warning(self) -> str | None:
        if self.index.cut_short:
            return f"{self.path}: is cut short; it plays as far as {self.duration_s:.1f} s"
        return None

    def number_at(self, t: float) -> int:
        return int(self.index.frames_at(np.array(t)))

    def require_time(self, t: float) -> None:
        if not 0 <= t <= self.duration_s:
            raise KibitzError(
                f"{self.path}: has no frame at {t:g} s; it lasts {self.duration_s:.3f} s"
            )

    def frame_at(self, t: float) -> Pixels:
        return self.frame(self.number_at(t))

    def frame(self, number: int) -> Pixels:
        """Return a frame by its number, as `[height, width, 3]`.

        It is quick for steps both ways, since it keeps the frames nearby.
        """
        if number not in self._cache:
            step_s = self.times_s[number] - self.times_s[self._last_asked]
            behind = self._capacity - 1 if abs(step_s) <= NEARBY_S else 0
            wanted = range(number - behind, len(self))
            self._keep(number, self._decode(number, wanted, keep=wanted))
        self._cache.move_to_end(number)
        self._last_asked = number
        return self._to_pixels(self._cache[number])

    def frames(self, numbers: Iterable[int]) -> Iterator[tuple[int, Pixels]]:
        """Yield each distinct frame once with its number, in order, skipping needless decoding."""
        wanted = set(map(int, numbers))
        for number in sorted(wanted):
            frame = self._cache.get(number) or self._decode(number, wanted, keep=range(0))
            yield number, self._to_pixels(frame)

    def _decode(self, number: int, wanted: range | set[int], keep: range) -> av.VideoFrame:
        """Decode a frame; if it is damaged, return the last good one before it."""
        if number <= self._first_number:
            return self._first
        for target in range(number, max(number - self._capacity, -1), -1):
            latest: deque[av.VideoFrame] = deque(maxlen=1)
            for found, frame in self._decoder.run_to(target, wanted):
                if found in keep:
                    self._keep(found, frame)
                if found <= number:
                    latest.append(frame)
            if latest:
                return latest[0]
        raise KibitzError(f"{self.path}: is damaged at {self.times_s[number]:.2f} s")

    def _keep(self, number: int, frame: av.VideoFrame) -> None:
        self._cache[number] = frame
        self._cache.move_to_end(number)
        while len(self._cache) > self._capacity:
            self._cache.popitem(last=False)

    def _shown_width(self, frame: av.VideoFrame) -> int:
        return min(max(round(frame.width * self._decoder.pixel_aspect), 1), MAX_SIDE_PX)

    def _to_pixels(self, frame: av.VideoFrame) -> Pixels:
        pixels = self.orientation.applied(to_rgb(self._converter, frame, self._shown_width(frame)))
        return pixels if pixels.shape[1::-1] == self.size else letterbox(pixels, self.size)


def letterbox(pixels: Pixels, size: Size) -> Pixels:
    """Fit a picture into `size` unstretched, so that labels hold after a change of size."""
    height, width = pixels.shape[:2]
    scale = min(size[0] / width, size[1] / height)
    width, height = max(round(width * scale), 1), max(round(height * scale), 1)
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    fitted = np.zeros((size[1], size[0], 3), np.uint8)
    fitted[top : top + height, left : left + width] = cv2.resize(
        pixels, (width, height), interpolation=cv2.INTER_AREA
    )
    return fitted
