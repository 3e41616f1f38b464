"""The bytes of a packet that code its picture, which no container changes.

Containers differ in how they mark a packet's units, and in which headers they repeat among them.
"""

import zlib
from collections.abc import Callable, Iterator

START_CODE = b"\0\0\1"
CODES_PICTURE: dict[str, Callable[[int], bool]] = {
    "h264": lambda first: 1 <= first & 31 <= 5,
    "hevc": lambda first: first >> 1 < 32,
    "mpeg4": lambda first: first == 0xB6,
    "mpeg2video": lambda first: 1 <= first <= 0xAF,
}
"""For each codec, whether a unit codes the picture, by its first byte."""
LENGTH_SIZE_AT = {"h264": 4, "hevc": 21}
"""Where a codec's header says how many bytes give each unit's length, if it has no start codes."""


def picture_checksum(packet: bytes, codec: str, header: bytes) -> int:
    if codec not in CODES_PICTURE:
        return zlib.crc32(packet)
    checksum = 0
    for unit in _units(packet, codec, header):
        if unit and CODES_PICTURE[codec](unit[0]):
            checksum = zlib.crc32(unit.rstrip(b"\0"), checksum)
    return checksum


def _units(packet: bytes, codec: str, header: bytes) -> Iterator[bytes]:
    if not (len(header) > LENGTH_SIZE_AT.get(codec, len(header)) and header[0] == 1):
        yield from packet.split(START_CODE)
        return
    size, end = (header[LENGTH_SIZE_AT[codec]] & 3) + 1, 0
    while (start := end + size) < len(packet):
        end = start + max(int.from_bytes(packet[end:start]), 1)
        yield packet[start:end]
