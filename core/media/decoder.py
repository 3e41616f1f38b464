"""Decoding chosen frames of a video with as little work as the codec allows."""

from collections.abc import Container, Iterator
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.packet import PacketSideData, packet_sidedata_type_from_literal

from kibitz.core.media.frame_index import open_stream
from kibitz.core.media.index_cache import index_frames


class Decoder:
    """Carries on from where it stopped when that is quicker than a seek. For one thread."""

    def __init__(self, path: Path, threads: int) -> None:
        self._path, self.index, self._threads = path, index_frames(path), threads
        self._open()
        self._frames: Iterator[tuple[int, av.VideoFrame]] = iter(())
        self._position: int | None = None
        """The last frame that came out."""
        self._wanted: Container[int] = ()
        self._skipped: set[int] = set()

    def close(self) -> None:
        self._frames = iter(())
        self._container.close()

    def run_to(self, target: int, wanted: Container[int]) -> Iterator[tuple[int, av.VideoFrame]]:
        """Frames with their numbers, up to `target` or the first one after it that decodes.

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
            self._frames = self._decode_from(key)
        for number, frame in self._frames:
            self._position = number
            yield number, frame
            if number >= target:
                return
        self._position = None

    def _open(self) -> None:
        self._container, self._stream = open_stream(self._path)
        self._stream.thread_type = "AUTO"
        self._stream.thread_count = self._threads

    def _decode_from(self, key: int) -> Iterator[tuple[int, av.VideoFrame]]:
        packets = self._packets_from(key)
        self._skipped.clear()
        codec = self._stream.codec_context
        # HEVC's higher temporal layers may refer to frames that it marks as unreferenced.
        may_skip = codec.name == "h264"
        for packet in chain(packets, [None]):
            if may_skip and packet is not None:
                number = self._number(packet.pts)
                skip = number is not None and number not in self._wanted
                codec.skip_frame = "NONREF" if skip else "DEFAULT"
                if skip and number is not None:
                    self._skipped.add(number)
            try:
                frames = codec.decode(packet)
            except av.FFmpegError:
                continue  # one damaged packet: play on, as a player would
            for frame in frames:
                if (number := self._number(frame.pts)) is not None:
                    yield number, frame

    def _packets_from(self, key: int) -> Iterator["av.Packet[av.VideoStream]"]:
        """Containers seek to somewhere near; start earlier until the keyframe itself is met."""
        key_pts = int(self.index.key_pts[key])
        for start in (key, key - 1, -1):
            if start >= 0:
                self._container.seek(int(self.index.key_pts[start]), stream=self._stream)
            else:
                self._container.close()
                self._open()
            packets = self._packets()
            for packet in packets:
                if packet.is_keyframe and packet.pts is not None and packet.pts >= key_pts:
                    if packet.pts == key_pts:
                        self._restate_header(packet, self.index.key_headers[key])
                        return chain([packet], packets)
                    break
        return iter(())

    def _restate_header(self, packet: "av.Packet[av.VideoStream]", header: bytes) -> None:
        """Or, after a change of size, the codec would decode earlier frames at the later size."""
        if header and self._stream.codec_context.name in ("h264", "hevc"):
            kind = packet_sidedata_type_from_literal("new_extradata")
            data = PacketSideData(kind, len(header))  # type: ignore[call-arg]
            data.update(header)
            packet.set_sidedata(data)

    def _packets(self) -> Iterator["av.Packet[av.VideoStream]"]:
        try:
            for packet in self._container.demux(self._stream):
                if packet.size and not packet.is_corrupt:
                    yield packet
        except av.FFmpegError:
            return  # the file is cut short here

    def _number(self, pts: int | None) -> int | None:
        if pts is None:
            return None
        known = self.index.pts
        number = int(np.searchsorted(known, pts))
        return number if number < len(known) and known[number] == pts else None
