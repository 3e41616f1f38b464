"""A tiny game with a rule that is quick to learn: answer each raider, a fixed way from it."""

import json

import av
import cv2
import numpy as np

from kibitz.core.geometry import Rect, Regions
from kibitz.core.media.video import Video
from kibitz.core.media.writer import write_video
from kibitz.core.project.settings import Settings
from kibitz.core.project.store import ProjectStore
from kibitz.models.workflows.recordings import add_videos, inspect_video

SIZE, BOARD, FPS = (140, 200), Rect(10, 10, 120, 180), 5
ROUND_S, APPEARS_S, ANSWERED_S = 3.0, 1.0, 2.2
COLOURS = {"fire": (250, 70, 40), "ice": (60, 160, 250)}


def write_match(path, seed, moves=20, answer_px=(0, 70)):
    rng = np.random.default_rng(seed)
    raiders = [
        (str(rng.choice(list(COLOURS))), *rng.integers((25, 25), (85, 90)).tolist())
        for _ in range(moves)
    ]

    def frames():
        for number in range(int(moves * ROUND_S * FPS)):
            frame = np.full((SIZE[1], SIZE[0], 3), (60, 100, 60), np.uint8)
            turn, into_s = divmod(number / FPS + 1e-6, ROUND_S)
            action, x, y = raiders[int(turn)]
            if APPEARS_S <= into_s < ANSWERED_S:
                radius = 4 + round(5 * (into_s - APPEARS_S))
                cv2.circle(frame, (x, y), radius, COLOURS[action], -1)
            elif into_s >= ANSWERED_S:
                cv2.circle(frame, (x + answer_px[0], y + answer_px[1]), 7, (240, 240, 240), -1)
            yield number / FPS, frame

    write_video(path, SIZE, frames())
    events = [
        {
            "t": round(n * ROUND_S + ANSWERED_S, 3),
            "x": x + answer_px[0],
            "y": y + answer_px[1],
            "action_id": action,
        }
        for n, (action, x, y) in enumerate(raiders)
    ]
    write_labels(path, events)
    return path


def copy_of(video, path):
    """The same footage and labels, encoded again at another size, and without its first seconds."""
    size, cut_s = (2 * SIZE[0], 2 * SIZE[1]), 2 * ROUND_S
    with Video(video) as source, av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", FPS, options={"qscale": "3"})
        stream.width, stream.height = size
        for _, pixels in source.frames(range(round(cut_s * FPS), len(source))):
            container.mux(
                stream.encode(av.VideoFrame.from_ndarray(cv2.resize(pixels, size), "rgb24"))
            )
        container.mux(stream.encode())
    events = map(json.loads, video.with_suffix(".jsonl").read_text().splitlines())
    moved = [{**e, "t": e["t"] - cut_s, "x": 2 * e["x"], "y": 2 * e["y"]} for e in events]
    write_labels(path, [event for event in moved if event["t"] > 0])
    return path


def write_labels(video, events):
    video.with_suffix(".jsonl").write_text("".join(json.dumps(each) + "\n" for each in events))


def make_project(folder, videos, regions=None, **settings):
    store = ProjectStore.create(folder, Settings(regions=regions or Regions(BOARD), **settings))
    store.apply("Add", lambda project: add_videos(project, [inspect_video(v) for v in videos]))
    return store
