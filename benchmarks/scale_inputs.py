"""Projects of the usual size, and of ten times it."""

from dataclasses import replace
from unittest.mock import patch

import av
import cv2
import numpy as np
from footage import DUEL_REGIONS, duels, repeated

from kibitz.core.duel import match, painter
from kibitz.core.geometry import Rect
from kibitz.core.media.video import Video
from kibitz.core.project.jsonl import format_events, read_events

SCREEN, GAME = (1920, 1080), Rect(656, 0, 608, 1080)
MATCH_S = 120


def on_screen(rect):
    return rect.rescaled(painter.SIZE, GAME.size).moved(GAME.x, GAME.y)


def screen_match(bench):
    """A whole match of Duel in the middle of a still desktop, at 1080p60, as OBS records it."""

    def make(path):
        with patch.object(match, "FRAMES_PER_TICK", 12):
            small = match.record_match(path.with_name("small.mp4"), seed=1)
        screen = np.random.default_rng(0).integers(0, 255, (27, 48, 3), dtype=np.uint8)
        screen = cv2.resize(screen, SCREEN, interpolation=cv2.INTER_CUBIC)
        options = {"preset": "veryfast", "crf": "23", "x264-params": "keyint=250"}
        with Video(small) as source, av.open(str(path), "w") as container:
            stream = container.add_stream("libx264", 60, options=options)
            stream.width, stream.height = SCREEN
            for _, pixels in source.frames(range(len(source))):
                screen[:, GAME.x : GAME.right] = cv2.resize(pixels, GAME.size)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(screen, "rgb24")))
            container.mux(stream.encode())

    return bench.cached("scale/screen.mp4", make)


def long_recording(bench, minutes):
    """Its videos, and the options of `kibitz new`. The one match is played again and again."""

    def make(path):
        source, times = screen_match(bench), minutes * 60 // MATCH_S
        repeated(source, path, times)
        zoom = GAME.height / painter.SIZE[1]
        events = (
            replace(e, t=round(e.t + turn * MATCH_S, 3), x=GAME.x + e.x * zoom, y=e.y * zoom)
            for turn in range(times)
            for e in read_events(source.with_name("small.jsonl"))
        )
        path.with_suffix(".jsonl").write_text(format_events(events))

    regions = [on_screen(each) if isinstance(each, Rect) else each for each in DUEL_REGIONS]
    return [bench.cached(f"scale/long-{minutes}/0.mp4", make)], regions


def many_recordings(bench, count):
    """Likewise, with about as many actions as recordings: each card goes by several names."""
    sources = duels(bench, range(1, 9))

    def make(path):
        number = int(path.stem)
        source = sources[number % len(sources)]
        repeated(source, path, 1, title=path.stem)
        events = read_events(source.with_suffix(".jsonl"))
        named = (replace(e, action_id=f"{e.action_id} {number // 8}") for e in events)
        path.with_suffix(".jsonl").write_text(format_events(named))

    return [bench.cached(f"scale/many/{n}.mp4", make) for n in range(count)], DUEL_REGIONS
