"""Decoded pictures of one size on disk, by frame number, so that each is decoded once."""

import math
import os
import struct
import threading
import time
import zlib
from pathlib import Path

import numpy as np

from kibitz.core.arrays import Pixels
from kibitz.core.errors import KibitzError

HEADER = struct.Struct("<qI")
"""Before each picture: its frame number, and a checksum of both."""
WRITE_S = 0.25
"""A record that stays unfinished for this long was cut off by a kill."""


class FrameStore:
    """An append-only file of pictures. It is read, not mapped, so it adds nothing to our memory.

    Any thread may read it. Only one at a time may change it, though a panel's process may be adding
    to it too.
    """

    def __init__(self, path: Path, shape: tuple[int, ...]) -> None:
        self.path, self._shape = path, shape
        self._offsets: dict[int, int] = {}
        self._stamp: tuple[int, int] | None = None
        self._appending = threading.Lock()
        self.refresh()

    def __contains__(self, number: int) -> bool:
        return number in self._offsets

    def __len__(self) -> int:
        return len(self._offsets)

    def add(self, number: int, pixels: Pixels) -> None:
        data = pixels.tobytes()
        try:
            with self._appending, self.path.open("ab") as file:
                is_ours = _stamp_of(file.fileno()) == self._stamp
                file.write(HEADER.pack(number, zlib.crc32(data, number)) + data)
                file.flush()
                self._offsets[number] = file.tell() - len(data)
                self._stamp = _stamp_of(file.fileno()) if is_ours else None
        except OSError as error:  # a failed write names no file
            raise OSError(error.errno, error.strerror, str(self.path)) from None

    def read(self, *numbers: int) -> Pixels:
        """Return the pictures with these frame numbers, as `[len(numbers), *shape]`."""
        pictures = np.empty((len(numbers), *self._shape), np.uint8)
        with self.path.open("rb", buffering=0) as file:
            for number, picture in zip(numbers, pictures, strict=True):
                file.seek(self._offsets.get(number, HEADER.size) - HEADER.size)
                is_there = file.read(HEADER.size)[:8] == HEADER.pack(number, 0)[:8]
                if not is_there or file.readinto(picture.data.cast("B")) != picture.nbytes:
                    raise KibitzError(f"{self.path}: was emptied while in use; try again")
        return pictures

    def clear(self) -> None:
        self.path.write_bytes(b"")
        self.refresh()

    def refresh(self) -> None:
        """Index the file if another has changed it. All after a damaged record is dropped."""
        size, offsets = HEADER.size + math.prod(self._shape), {}
        with self._appending, self.path.open("a+b") as file:
            if _stamp_of(file.fileno()) == self._stamp:
                return
            file.seek(offset := 0)
            while len(record := memoryview(file.read(size))) == size:
                number, checksum = HEADER.unpack_from(record)
                if zlib.crc32(record[HEADER.size :], number) != checksum:
                    break
                offsets[number] = offset + HEADER.size
                offset += size
            if 0 < len(record) < size:
                time.sleep(WRITE_S)  # another process may be halfway through it
            is_growing = len(record) < size and _stamp_of(file.fileno())[0] > offset + len(record)
            if record and not is_growing:
                file.truncate(offset)
            self._offsets, self._stamp = offsets, None if is_growing else _stamp_of(file.fileno())


def _stamp_of(descriptor: int) -> tuple[int, int]:
    stat = os.fstat(descriptor)
    return stat.st_size, stat.st_mtime_ns
