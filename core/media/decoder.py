"""Decoding chosen frames of a video with as little work as the codec allows."""

from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np
from av.packet import PacketSideData, packet_sidedata_type_from_literal

from kibitz.core.media.frame_index import HIDDEN
from kibitz.core.media.index_cache import index_frames
from kibitz.core.media.packets import Packet, open_stream, picture_packets

MAX_KEYS_BACK = 3
"""With intra refresh, a keyframe only starts a sweep, and the picture is whole when that ends."""
LOST_PACKETS = 100
"""How far ahead a packet is looked for in the index, where the file is damaged."""


class Decoder:
    """A decoder of one video file's frames by number, for one thread.

    It carries on from where it stopped when that is quicker than a seek.
    """

    def __init__(self, path: Path, threads: int) -> None:
        self._path, self.index, self._threads = path, index_frames(path), threads
        self._container, self._stream = open_stream(path, threads)
        self.pixel_aspect = float(self._stream.sample_aspect_ratio or 1)
        self._frames: Iterator[tuple[int, av.VideoFrame]] = iter(())
        self._position: int | None = None
        """The last frame that came out."""
        self._wanted: Container[int] = ()
        self._skipped: set[int] = set()

    def close(self) -> None:
        self._frames = iter(())
        self._container.close()

    def run_to(self, target: int, wanted: Container[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        """Yield frames with their numbers, up to `target` or the first after it that decodes.

        A frame that is not in `wanted` may be left out. The codec reads a few frames ahead, so
        `wanted` should include those that will be asked for next.
        """
        self._wanted = wanted
        key = self.index.keyframe_before(target)
        if (
            self._position is None
            or target <= self._position
            or target in self._skipped
            or self.index.keyframe_before(self._position + 1) < key
        ):
            self._frames = self._reaching(target, key)
        for number, frame in self._frames:
            self._position = number
            yield number, frame
            if number >= target:
                return
        self._position = None

    def _reaching(self, target: int, key: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """Return the frames from the latest keyframe that gives any by `target`."""
        for start in range(key, max(key - MAX_KEYS_BACK, -1), -1):
            first = list(islice(frames := self._decode_from(start), 1))
            if first and first[0][0] <= target:
                break
        return chain(first, frames)

    def _decode_from(self, key: int) -> Iterator[tuple[int, av.VideoFrame]]:
        packets = self._numbered(key, self._packets_from(key))
        self._skipped.clear()
        codec = self._stream.codec_context
        # HEVC's higher temporal layers may refer to frames that it marks as unreferenced.
        may_skip = codec.name == "h264"
        for number, packet in chain(packets, [(HIDDEN, None)]):
            if may_skip and packet is not None:
                skip = number != HIDDEN and number not in self._wanted
                codec.skip_frame = "NONREF" if skip else "DEFAULT"
                if skip:
                    self._skipped.add(number)
            with suppress(av.FFmpegError):  # one damaged packet: play on, as a player would
                for frame in codec.decode(packet):
                    if frame.pts is not None and frame.pts != HIDDEN:
                        yield frame.pts, frame

    def _numbered(
        self, key: int, packets: Iterator[tuple[int, Packet]]
    ) -> Iterator[tuple[int, Packet]]:
        """Yield each packet with its frame's number, which replaces its time through the codec."""
        stamps, due = self.index.stamps, int(self.index.key_packets[key])
        for stamp, packet in packets:
            found = np.flatnonzero(stamps[due : due + LOST_PACKETS] == stamp)
            due += int(found[0]) + 1 if found.size else 0
            packet.pts = number = int(self.index.numbers[due - 1]) if found.size else HIDDEN
            if number != HIDDEN or not packet.is_corrupt:  # the file ends within that one
                yield number, packet

    def _packets_from(self, key: int) -> Iterator[tuple[int, Packet]]:
        """Return the packets from a keyframe on, with their stamps.

        Containers seek to somewhere near, so it starts earlier until the keyframe itself is met.
        """
        index = self.index
        key_stamp, position = index.stamps[index.key_packets[key]], index.key_positions[key]
        for start in (key, key - 1, -1):
            self._seek(start)
            packets = picture_packets(self._container, self._stream)
            for stamp, packet in packets:
                if packet.is_keyframe and (packet.pos or 0) >= position and stamp == key_stamp:
                    self._restate_header(packet, index.key_headers[key])
                    return chain([(stamp, packet)], packets)
                if start >= 0 and packet.is_keyframe and (packet.pos or 0) > position:
                    break
        return iter(())

    def _seek(self, key: int) -> None:
        """Seek to a keyframe. A negative number opens the file afresh."""
        index = self.index
        if key < 0:
            self._container.close()
            self._container, self._stream = open_stream(self._path, self._threads)
        elif self._container.format.name == "mpegts":  # one time may stand at several places
            self._container.seek(int(index.key_positions[key]), unsupported_byte_offset=True)
        else:
            self._container.seek(int(index.stamps[index.key_packets[key]]), stream=self._stream)

    def _restate_header(self, packet: Packet, header: bytes) -> None:
        """Attach the codec's parameters to a keyframe's packet.

        Otherwise, after a change of size, the codec would decode earlier frames at the later size.
        """
        if header and self._stream.codec_context.name in ("h264", "hevc"):
            kind = packet_sidedata_type_from_literal("new_extradata")
            data = PacketSideData(kind, len(header))  # type: ignore[call-arg]
            data.update(header)
            packet.set_sidedata(data)
