"""The time of every frame in a video, and the packet that holds it.

Headers lie about frame counts and rates, so only the packets' own timestamps are believed. Two
kinds of those are mended: a transport stream's clock may restart or jump, and AVI, or a copy of
one, stamps packets in the order of decoding, which is not the order shown.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import av
import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.core.errors import KibitzError
from kibitz.core.media.packets import Packets, open_stream, picture_packets, read_packets

ROUNDING_S = 0.001
MAX_DURATION_S = 24 * 3600
CUT_SHORT_BY_S = 0.5
JUMP_S = 10.0
"""A transport stream with neither picture nor sound for this long has reset its clock."""
PROBED_FRAMES = 250
"""Outside AVI, stamps are believed if this many frames come out in their order."""
HIDDEN = -1


@dataclass(frozen=True, eq=False)
class FrameIndex:
    """The time of each frame of a video, with its duration and digest."""

    times_s: Floats
    """Of each frame that is shown, in order."""
    duration_s: float
    digest: str
    """Of the pictures, whatever holds them."""
    cut_short: bool = False

    def __len__(self) -> int:
        return len(self.times_s)

    def frames_at(self, times_s: Floats) -> Ints:
        """Return the number of the last frame shown at or before each time."""
        found = np.searchsorted(self.times_s, times_s + ROUNDING_S, side="right") - 1
        return np.maximum(found, 0)


@dataclass(frozen=True, eq=False, kw_only=True)
class PacketIndex(FrameIndex):
    """A video file's frame index, with the packets and keyframes that seeking needs."""

    stamps: Ints
    """`[packets]`: as the container has them."""
    numbers: Ints
    """`[packets]`: the frame that each shows, or `HIDDEN`."""
    jumps_s: Floats
    """`[frames]`: how far the file's own clock is ahead of `times_s`."""
    key_packets: Ints
    key_frames: Ints
    """`[keyframes]`: the first frame that can be decoded from each."""
    key_positions: Ints
    key_headers: tuple[bytes, ...]

    def keyframe_before(self, frame: int) -> int:
        """Return the number of the keyframe from which `frame` can be decoded."""
        return max(int(np.searchsorted(self.key_frames, frame, side="right")) - 1, 0)


def read_index(path: Path, report: Callable[[float], None]) -> PacketIndex:
    packets = read_packets(path, report)
    stamps, keys = np.array(packets.stamps, np.int64), np.array(list(packets.keys), int)
    jumps = _clock_jumps(packets) if packets.container == "mpegts" else np.zeros_like(stamps)
    ticks, is_shown = stamps - jumps, ~np.array(packets.hidden, bool)
    if packets.may_reorder and (np.diff(ticks) >= 0).all():
        order = _shown_order(path, packets, report)
        if len(order) > 2 and ticks[-1] == ticks[-2]:  # as FFmpeg leaves the end of a copied AVI
            ticks[-1] += ticks[-2] - ticks[-3]
        ticks[order] = np.sort(ticks[order])
    if keys.size:
        is_shown &= (ticks >= ticks[keys[0]]) & (np.arange(len(ticks)) >= keys[0])
    if not (keys.size and is_shown.any()):
        raise KibitzError(f"{path}: has no frame that can be decoded")

    shown_ticks, firsts = np.unique(ticks[is_shown], return_index=True)
    holders, numbers = np.flatnonzero(is_shown)[firsts], np.full(len(ticks), HIDDEN)
    numbers[holders] = np.arange(len(holders))
    times_s = (shown_ticks - shown_ticks[0]) * packets.tick_s
    duration_s = float((times_s + np.take(packets.durations, holders) * packets.tick_s).max())
    if duration_s > MAX_DURATION_S:
        raise KibitzError(f"{path}: a video is at most {MAX_DURATION_S // 3600} hours long")
    # The last frame of a variable-rate video may be held for as long as any other.
    slack_s = CUT_SHORT_BY_S + np.diff(times_s).max(initial=0)
    # A transport stream has no header, so the length that FFmpeg gives for it is a guess.
    is_short = packets.container != "mpegts" and packets.promised_s > packets.end_s + slack_s
    positions, headers = zip(*packets.keys.values(), strict=True)
    return PacketIndex(
        times_s,
        duration_s,
        packets.digest,
        bool(packets.is_broken or is_short),
        stamps=stamps,
        numbers=numbers,
        jumps_s=jumps[holders] * packets.tick_s,
        key_packets=keys,
        key_frames=np.maximum.accumulate(np.searchsorted(shown_ticks, ticks[keys])),
        key_positions=np.array(positions),
        key_headers=headers,
    )


def _clock_jumps(packets: Packets) -> Ints:
    """Return what to take from each packet's stamp, for the video to run on without a break."""
    stamps, steps = np.array(packets.stamps, np.int64), np.diff(packets.decode_stamps)
    gaps_s = steps * packets.tick_s
    is_jump = (steps < 0) | ((gaps_s > JUMP_S) & (np.diff(packets.sound_s) < gaps_s / 2))
    usual = int(np.median(steps[~is_jump])) if not is_jump.all() else 1
    jumps, starts = np.zeros_like(stamps), (np.flatnonzero(is_jump) + 1).tolist()
    for (before, start), (_, end) in pairwise(pairwise([0, *starts, len(stamps)])):
        jump = steps[start - 1]
        if start in packets.keys:  # another stream, which may show its frames with another delay
            jump = stamps[start:end].min() - stamps[before:start].max()
        jumps[start:end] = jumps[before] + jump - usual
    return jumps


def _shown_order(path: Path, packets: Packets, report: Callable[[float], None]) -> list[int]:
    """Return the packets in the order in which the codec shows them; none if that is their own."""
    container, stream = open_stream(path)
    order, is_reordered = list[int](), False
    with container:
        stream.codec_context.options["skip_loop_filter"] = "all"  # the pictures are not looked at
        coded = (packet for _, packet in picture_packets(container, stream))
        for number, packet in enumerate(chain(coded, [None])):
            report(min(number / len(packets.stamps), 1))
            if packet is not None:
                packet.pts = number
            with suppress(av.FFmpegError):
                for frame in stream.codec_context.decode(packet):
                    if frame.pts is not None:
                        is_reordered |= bool(order) and frame.pts < order[-1]
                        order.append(frame.pts)
            if len(order) > PROBED_FRAMES and not is_reordered and packets.container != "avi":
                break
    return list(dict.fromkeys(order)) if is_reordered else []
