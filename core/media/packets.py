"""A video's packets as its container stamps them, read without decoding."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from kibitz.core.errors import KibitzError
from kibitz.core.media.coded_picture import picture_checksum

MAX_SIDE_PX = 8192
CONTAINERS = "mov,matroska,avi,flv,mpegts"
"""FFmpeg's names for them. Playlists are left out: they could make it open other files or hosts."""

Packet: TypeAlias = "av.Packet[VideoStream]"


@dataclass
class Packets:
    """The stamps and flags of a video's packets.

    The lists have an item for each packet of the picture, in the order of the file.
    """

    tick_s: float
    container: str
    may_reorder: bool
    promised_s: float
    """The length that the header gives."""
    stamps: list[int] = field(default_factory=list)
    decode_stamps: list[int] = field(default_factory=list)
    durations: list[int] = field(default_factory=list)
    sound_s: list[float] = field(default_factory=list)
    """How much sound has come before each packet."""
    hidden: list[bool] = field(default_factory=list)
    """Whether a trim hides each packet, or the file ends within it."""
    keys: dict[int, tuple[int, bytes]] = field(default_factory=dict)
    """For each keyframe's packet: where it is in the file, and the codec's parameters there."""
    end_s: float = 0.0
    """The end of picture, sound or subtitles; in a whole file, those may outlast the picture."""
    is_broken: bool = False
    digest: str = ""
    """Of the coded pictures. It is the same in any container."""


def require_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE_PX:
        raise KibitzError(
            f"{path}: is {width}x{height}; a frame is at most {MAX_SIDE_PX} pixels each way"
        )


def open_stream(path: Path, threads: int = 0) -> tuple[InputContainer, VideoStream]:
    if not path.is_file():
        raise KibitzError(f"{path}: no such file")
    try:
        container = av.open(
            f"file:{path}", options={"format_whitelist": CONTAINERS}, metadata_errors="replace"
        )
    except av.FFmpegError:
        raise KibitzError(
            f"{path}: not an mp4, mov, mkv, webm, avi or ts video,"
            " or its recording was never finished"
        ) from None
    try:
        stream = container.streams.best("video")
        if not isinstance(stream, VideoStream) or stream.codec_context is None:
            raise KibitzError(f"{path}: has no video that can be decoded")
        require_size(path, stream.width, stream.height)
    except KibitzError:
        container.close()
        raise
    stream.thread_type, stream.thread_count = "AUTO", threads
    stream.codec_context.options["max_pixels"] = str(MAX_SIDE_PX**2)  # the size may change midway
    return container, stream


def stamp_of(packet: "av.Packet[Any]", container: str) -> int | None:
    """Return a packet's timestamp: when it is shown, or else when it is decoded.

    AVI says only when a packet is decoded; FFmpeg's other times for it are guesses.
    """
    return packet.dts if container == "avi" or packet.pts is None else packet.pts


def picture_packets(container: InputContainer, stream: VideoStream) -> Iterator[tuple[int, Packet]]:
    """Yield each picture packet with its stamp, from the current place to the end or a break."""
    name = container.format.name
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            if packet.size and (stamp := stamp_of(packet, name)) is not None:
                yield stamp, packet


def read_packets(path: Path, report: Callable[[float], None]) -> Packets:
    container, stream = open_stream(path)
    with container:
        codec, size = stream.codec_context, max(path.stat().st_size, 1)
        promised_s = (container.duration or 0) / av.time_base
        found = Packets(
            float(stream.time_base or 0), container.format.name, codec.has_b_frames, promised_s
        )
        header, digest = codec.extradata or b"", hashlib.sha256()
        name, others = codec.name, (*container.streams.audio, *container.streams.subtitles)
        sound_s, is_partial, ends_in_picture = 0.0, False, False
        try:
            for packet in container.demux(stream, *others):
                if not packet.size or (stamp := stamp_of(packet, found.container)) is None:
                    continue
                # Midway, this flag may mean only that two transport streams were joined there.
                is_partial, ends_in_picture = packet.is_corrupt, packet.stream is stream
                duration, tick_s = packet.duration or 0, float(packet.time_base)
                found.end_s = max(found.end_s, (stamp + duration) * tick_s)
                if not ends_in_picture:
                    sound_s += duration * tick_s * (packet.stream.type == "audio")
                    continue
                if packet.is_keyframe:
                    report(min((packet.pos or 0) / size, 1))
                    header = bytes(packet.get_sidedata("new_extradata") or header)
                    found.keys[len(found.stamps)] = packet.pos or 0, header
                found.stamps.append(stamp)
                found.decode_stamps.append(stamp if packet.dts is None else packet.dts)
                found.durations.append(duration)
                found.sound_s.append(sound_s)
                found.hidden.append(packet.is_discard)
                digest.update(picture_checksum(bytes(packet), name, header).to_bytes(4))
        except av.FFmpegError:
            found.is_broken = True
    if is_partial and ends_in_picture:
        found.hidden[-1] = True
    found.is_broken |= is_partial
    found.digest = digest.hexdigest()
    return found
