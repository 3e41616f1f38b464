"""A folder of numbered pictures, read as a video with a given rate."""

import hashlib
import re
import warnings
from collections.abc import Container, Iterator
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

from kibitz.core.errors import KibitzError
from kibitz.core.media.frame_index import MAX_DURATION_S, FrameIndex
from kibitz.core.media.packets import MAX_SIDE_PX, require_size
from kibitz.core.storage.cache import cache_path, read_arrays, write_arrays
from kibitz.core.storage.home import home

PICTURE = re.compile(r"(?!\.).*?([0-9]{1,12})[^0-9]*\.(?:png|jpe?g|bmp|webp)", re.IGNORECASE)
MAX_RATE = 500.0


def numbered_pictures(folder: Path) -> dict[int, Path]:
    """Return a folder's pictures by the last number in each name, in order."""
    found: dict[int, Path] = {}
    for path in folder.iterdir():
        if (match := PICTURE.fullmatch(path.name)) and (
            other := found.setdefault(int(match[1]), path)
        ) != path:
            raise KibitzError(f"{folder}: {other.name} and {path.name} have the same number")
    if not found:
        raise KibitzError(f"{folder}: has no numbered pictures, such as frame_0001.png")
    return dict(sorted(found.items()))


def contents_digest(folder: Path) -> str:
    """Return a digest of all its pictures, each of which must be within the limit on size.

    That reads them all, so it is remembered for as long as none changes.
    """
    pictures = numbered_pictures(folder)
    stats = [(n, (stat := path.stat()).st_size, stat.st_mtime_ns) for n, path in pictures.items()]
    stored = cache_path(home(), "digest", folder.resolve(), stats)
    if (known := read_arrays(stored, lambda digest: str(digest))) is not None:
        return known
    digest = hashlib.sha256()
    for number, path in pictures.items():
        _require_size(path)
        with path.open("rb") as file:
            digest.update(b"%d" % number + hashlib.file_digest(file, "sha256").digest())
    write_arrays(stored, digest=digest.hexdigest())
    return digest.hexdigest()


def _require_size(path: Path) -> None:
    """Refuse a picture that is too large.

    Only its header is read, since a small file can hold a vast picture.
    """
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as picture:
            require_size(path, *picture.size)
    except Image.DecompressionBombError:
        raise KibitzError(f"{path}: a frame is at most {MAX_SIDE_PX} pixels each way") from None
    except (OSError, ValueError):
        pass  # it is damaged, and plays as a dropped frame


class FolderDecoder:
    """A decoder for a folder of numbered pictures.

    A missing number is a dropped frame: the one before it stays on show.
    """

    pixel_aspect = 1.0

    def __init__(self, folder: Path, rate: float | None) -> None:
        pictures = numbered_pictures(folder)
        if rate is None or not 0 < rate <= MAX_RATE:
            raise KibitzError(
                f"{folder}: a folder of frames needs its rate, up to {MAX_RATE:g} (--fps)"
            )
        numbers, self._paths = np.array(list(pictures)), list(pictures.values())
        times_s = (numbers - numbers[0]) / rate
        if times_s[-1] > MAX_DURATION_S:
            raise KibitzError(
                f"{folder}: its numbers span more than {MAX_DURATION_S // 3600} hours"
            )
        self.index = FrameIndex(times_s, float(times_s[-1] + 1 / rate), contents_digest(folder))

    def run_to(self, target: int, wanted: Container[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        data = np.fromfile(self._paths[target], np.uint8)
        if data.size and (pixels := cv2.imdecode(data, cv2.IMREAD_COLOR_RGB)) is not None:
            yield target, av.VideoFrame.from_ndarray(pixels.astype(np.uint8, copy=False), "rgb24")

    def close(self) -> None:
        """Do nothing, since no file stays open."""
