"""The time of every frame in a video, found by reading its packets without decoding them.

Headers lie about frame counts and rates, so only the packets' own timestamps are believed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from kibitz.core.arrays import Floats, Ints
from kibitz.core.errors import KibitzError

ROUNDING_S = 0.001
MAX_DURATION_S = 24 * 3600
MAX_SIDE_PX = 8192
CUT_SHORT_BY_S = 0.5
CONTAINERS = "mov,matroska,avi,flv,mpegts"
"""FFmpeg's names for them. Playlists are left out: they could make it open other files or hosts."""


@dataclass(frozen=True, eq=False)
class FrameIndex:
    pts: Ints
    """Of each frame that is shown, in order."""
    times_s: Floats
    key_pts: Ints
    """Of each keyframe, one that a trim hides included."""
    key_headers: tuple[bytes, ...]
    """The codec's parameters at each keyframe, where the container supplies them."""
    duration_s: float
    cut_short: bool

    def frames_at(self, times_s: Floats) -> Ints:
        """The last frame shown at or before each time."""
        found = np.searchsorted(self.times_s, times_s + ROUNDING_S, side="right") - 1
        return np.maximum(found, 0)

    def keyframe_before(self, frame: int) -> int:
        """The position in `key_pts` from which `frame` can be decoded."""
        return max(int(np.searchsorted(self.key_pts, self.pts[frame], side="right")) - 1, 0)


def open_stream(path: Path) -> tuple[InputContainer, VideoStream]:
    if not path.is_file():
        raise KibitzError(f"{path}: no such file")
    try:
        container = av.open(
            f"file:{path}", options={"format_whitelist": CONTAINERS}, metadata_errors="replace"
        )
    except av.FFmpegError:
        raise KibitzError(
            f"{path}: not an mp4, mov, mkv or webm video, or its recording was never finished"
        ) from None
    stream = container.streams.best("video")
    if not isinstance(stream, VideoStream) or stream.codec_context is None:
        container.close()
        raise KibitzError(f"{path}: has no video that can be decoded")
    if max(stream.width, stream.height) > MAX_SIDE_PX:
        container.close()
        raise KibitzError(f"{path}: a frame is at most {MAX_SIDE_PX} pixels each way")
    return container, stream


def read_index(path: Path, report: Callable[[float], None]) -> FrameIndex:
    container, stream = open_stream(path)
    shown: list[int] = []
    keys: dict[int, bytes] = {}
    header = stream.codec_context.extradata or b""
    end_pts, any_end_s, broken = 0, 0.0, False
    with container:
        tick_s = float(stream.time_base or 0)
        promised_s = (container.duration or 0) / av.time_base
        try:
            # The sound is read too: it may outlast the picture in a file that is whole.
            for packet in container.demux(stream, *container.streams.audio):
                pts = packet.pts
                broken |= packet.is_corrupt
                if pts is None or packet.is_corrupt:
                    continue
                end = pts + (packet.duration or 0)
                any_end_s = max(any_end_s, end * float(packet.time_base))
                if packet.stream is stream:
                    if packet.is_keyframe:
                        report(min(any_end_s / max(promised_s, 1), 1))
                        header = bytes(packet.get_sidedata("new_extradata") or header)
                        keys[pts] = header
                    if keys and pts >= next(iter(keys)) and not packet.is_discard:
                        shown.append(pts)
                        end_pts = max(end_pts, end)
        except av.FFmpegError:
            broken = True
    if not shown:
        raise KibitzError(f"{path}: has no frame that can be decoded")
    ordered = np.unique(shown)
    times_s = (ordered - ordered[0]) * tick_s
    duration_s = float(max((end_pts - ordered[0]) * tick_s, times_s[-1]))
    if duration_s > MAX_DURATION_S:
        raise KibitzError(f"{path}: a video is at most {MAX_DURATION_S // 3600} hours long")
    # The last frame of a variable-rate video may be held for as long as any other.
    slack_s = CUT_SHORT_BY_S + np.diff(times_s).max(initial=0)
    cut_short = broken or bool(promised_s > any_end_s + slack_s)
    key_pts, key_headers = zip(*sorted(keys.items()), strict=True)
    return FrameIndex(ordered, times_s, np.array(key_pts), key_headers, duration_s, cut_short)
