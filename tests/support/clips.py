"""Awkward videos whose frames have their own numbers painted in."""

from dataclasses import dataclass
from fractions import Fraction

import av
import cv2
import numpy as np

BITS = 12
MS = Fraction(1, 1000)
OPTIONS = {
    "libx264": {"preset": "veryfast", "x264-params": "keyint=25:scenecut=0:bframes=3:b-adapt=0"},
    "libx265": {"preset": "ultrafast", "x265-params": "keyint=25:bframes=3:log-level=none"},
    "mpeg4": {"g": "25", "bf": "2", "qmax": "3"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "g": "25"},
}


def numbered(number, size):
    bits = [(number >> bit) & 1 for bit in range(BITS)]
    blocks = np.array(bits, np.uint8).reshape(4, 3, 1).repeat(3, axis=2) * 200 + 25
    return cv2.resize(blocks, size, interpolation=cv2.INTER_NEAREST)


def number_in(pixels):
    blocks = cv2.resize(pixels, (3, 4), interpolation=cv2.INTER_AREA).mean(axis=2).ravel()
    return sum(int(level > 128) << bit for bit, level in enumerate(blocks))


@dataclass(frozen=True)
class Clip:
    name: str
    codec: str = "libx264"
    pix_fmt: str = "yuv420p"
    size: tuple = (96, 128)
    frames: int = 120
    variable: bool = False
    stills: bool = False
    start_ms: int = 0
    """Negative trims: the frames before zero stay in the file, hidden by an edit list."""
    rotation: int = 0
    sound: bool = False
    grows: bool = False
    x264: str = ""
    """More of its parameters."""

    @property
    def all_ms(self):
        rng = np.random.default_rng(1)
        gaps = rng.integers(8, 120, self.frames) if self.variable else np.full(self.frames, 40)
        if self.stills:
            gaps[[30, 31, 77]] = 9000
        return self.start_ms + np.cumsum(gaps) - gaps[0]

    def number_at(self, t):
        """By brute force, from how the clip was made."""
        first_ms = min(ms for ms in self.all_ms if ms >= 0)
        return max(n for n, ms in enumerate(self.all_ms) if ms - first_ms <= t * 1000 + 1)

    def write(self, folder):
        path = folder / self.name
        faststart = {"movflags": "faststart"} if path.suffix == ".mp4" else {}
        with av.open(str(path), "w", options=faststart) as container:
            stream = container.add_stream(self.codec, 25)
            codec = self._configure(stream.codec_context, self.size)
            if self.rotation:
                stream.set_display_rotation(self.rotation)
            if self.sound:
                _add_silence(container, self.all_ms[-1] / 1000 + 2)
            size = self.size
            for number, ms in enumerate(self.all_ms):
                if self.grows and number == self.frames // 2:
                    _mux(container, stream, codec.encode(None))
                    size = (size[0] * 2, size[1] * 2)
                    codec = self._configure(av.CodecContext.create(self.codec, "w"), size)
                stored = np.rot90(numbered(number, size), -self.rotation // 90)
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(stored), "rgb24")
                frame.pts, frame.time_base = int(ms), MS
                container.start_encoding()
                _mux(container, stream, codec.encode(frame))
            _mux(container, stream, codec.encode(None))
        return path

    def _configure(self, codec, size):
        codec.width, codec.height = size[::-1] if self.rotation % 180 else size
        codec.pix_fmt, codec.time_base = self.pix_fmt, MS
        options = dict(OPTIONS[self.codec])
        if self.x264:
            options["x264-params"] += f":{self.x264}"
        codec.options = options
        return codec


def copied(source, target):
    """The same coded pictures in another container, as `ffmpeg -c copy` makes them."""
    with av.open(str(source)) as old, av.open(str(target), "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in old.demux(video=0):
            if packet.size:
                _mux(new, stream, [packet])
    return target


def still(path, pixels, *, aspect=None, rotation=0, hflip=False, vflip=False):
    """A second of one picture, with no colour tags."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", 5, options={"crf": "10"})
        stream.height, stream.width = pixels.shape[:2]
        if aspect:
            stream.codec_context.sample_aspect_ratio = aspect
        if rotation or hflip or vflip:
            stream.set_display_rotation(rotation, hflip, vflip)
        for _ in range(5):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())
    return path


def _mux(container, stream, packets):
    for packet in packets:
        packet.stream = stream
        container.mux(packet)


def _add_silence(container, seconds):
    stream = container.add_stream("aac", 8000, layout="mono")
    frame = av.AudioFrame.from_ndarray(np.zeros((1, int(8000 * seconds)), "f4"), "fltp", "mono")
    frame.sample_rate, frame.pts = 8000, 0
    container.mux([*stream.encode(frame), *stream.encode()])


CLIPS = (
    Clip("b-frames.mp4"),
    Clip("open-gop.mp4", x264="open-gop=1"),
    Clip("intra-refresh.mp4", x264="intra-refresh=1:bframes=0"),
    Clip("intra-refresh.ts", x264="intra-refresh=1:bframes=0"),
    Clip("b-frames.avi"),
    Clip("open-gop.avi", x264="open-gop=1"),
    Clip("mpeg4.avi", "mpeg4"),
    Clip("sound.ts", sound=True),
    Clip("variable.mp4", variable=True),
    Clip("trimmed.mp4", start_ms=-400),
    Clip("late-start.mkv", start_ms=3700, variable=True),
    Clip("late-start.mp4", start_ms=3700),
    Clip("rotated-90.mov", rotation=90),
    Clip("rotated-180.mp4", rotation=180),
    Clip("rotated-270.mp4", rotation=-90),
    Clip("odd-size.mkv", pix_fmt="yuv444p", size=(97, 131)),
    Clip("odd-size.webm", "libvpx-vp9", size=(97, 131), variable=True),
    Clip("hevc.mov", "libx265", variable=True),
    Clip("hevc-10-bit.mp4", "libx265", "yuv420p10le"),
    Clip("hevc.mkv", "libx265"),
    Clip("sound.mp4", sound=True),
    Clip("sound.mkv", sound=True),
    Clip("stills.mp4", stills=True),
    Clip("grows.webm", "libvpx-vp9", grows=True),
    Clip("grows.mkv", grows=True),
    Clip("grows.mp4", grows=True),
    Clip("grows-hevc.mkv", "libx265", grows=True),
    Clip("対戦 é #1 50%.mp4"),
)
