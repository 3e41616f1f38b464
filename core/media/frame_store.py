"""Decoded pictures of one size on disk, by frame number, so that training decodes each once."""

import math
import struct
import zlib
from pathlib import Path

import numpy as np

from kibitz.core.arrays import Pixels
from kibitz.core.errors import KibitzError

HEADER = struct.Struct("<qI")
"""Before each picture: its frame number, and a checksum of both."""


class FrameStore:
    """An append-only file. It is read rather than mapped, so it adds nothing to our memory."""

    def __init__(self, path: Path, shape: tuple[int, ...]) -> None:
        self.path, self._shape = path, shape
        self._offsets: dict[int, int] = {}
        self._index_sound_records()

    def __contains__(self, number: int) -> bool:
        return number in self._offsets

    def __len__(self) -> int:
        return len(self._offsets)

    def add(self, number: int, pixels: Pixels) -> None:
        data = np.ascontiguousarray(pixels).data.cast("B")
        try:
            with self.path.open("ab") as file:
                offset = file.tell() + HEADER.size
                file.write(HEADER.pack(number, zlib.crc32(data, number)))
                file.write(data)
        except OSError as error:  # a failed write names no file
            raise OSError(error.errno, error.strerror, str(self.path)) from None
        self._offsets[number] = offset

    def read(self, *numbers: int) -> Pixels:
        """`[len(numbers), *shape]`"""
        pictures = np.empty((len(numbers), *self._shape), np.uint8)
        with self.path.open("rb", buffering=0) as file:
            for number, picture in zip(numbers, pictures, strict=True):
                file.seek(self._offsets[number])
                if file.readinto(picture.data.cast("B")) != picture.nbytes:
                    raise KibitzError(f"{self.path}: was emptied while in use; try again")
        return pictures

    def clear(self) -> None:
        self.path.write_bytes(b"")
        self._offsets.clear()

    def _index_sound_records(self) -> None:
        """Whatever follows the first damaged record is dropped, and will be decoded again."""
        size = HEADER.size + math.prod(self._shape)
        with self.path.open("a+b") as file:
            file.seek(offset := 0)
            while len(record := memoryview(file.read(size))) == size:
                number, checksum = HEADER.unpack_from(record)
                if zlib.crc32(record[HEADER.size :], number) != checksum:
                    break
                self._offsets[number] = offset + HEADER.size
                offset += size
            file.truncate(offset)
