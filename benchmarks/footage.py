"""The videos that several suites use."""

import av
import cv2
import numpy as np
from harness import kibitz

from kibitz.core.duel import painter
from kibitz.core.duel.match import record_match
from kibitz.core.media.video import Video

DUEL_REGIONS = "--roi", painter.BOARD, "--hand", painter.HAND, "--gauge", painter.GAUGE
DRILL_BOARD = "18,60,324,486"
HUMAN_REGIONS = "--roi", "36,16,288,512", "--hand", "36,540,288,72", "--gauge", "36,618,288,14"
SIDEWAYS_BOARD = "60,18,486,324"


def duels(bench, seeds, **options):
    tag = "-".join(f"{value}".replace(" ", "") for value in options.values())
    return [
        bench.cached(
            f"duel{tag}/{seed}.mp4", lambda path, seed=seed: record_match(path, seed, **options)
        )
        for seed in seeds
    ]


def duel_project(bench):
    """Trained, on eight matches."""

    def make(link):
        kibitz("train", bench.project(link.name, duels(bench, range(1, 9)), *DUEL_REGIONS))

    return bench.cached("projects/duel", make)


def phone_clip(bench):
    """A minute of Duel at 720×1280 and 30 fps, with grain, and a keyframe every 250 frames."""

    def make(path):
        grain = np.random.default_rng(0).integers(0, 24, (1400, 800, 3), dtype=np.uint8)
        grain = cv2.GaussianBlur(grain, (0, 0), 1)
        options = {"preset": "medium", "crf": "20", "x264-params": "keyint=250:scenecut=0"}
        with Video(duels(bench, [1])[0]) as source, av.open(str(path), "w") as container:
            stream = container.add_stream("libx264", 30, options=options)
            stream.width, stream.height = 720, 1280
            for number, pixels in source.frames(range(min(len(source), 1800))):
                x, y = number * 3 % 80, number * 2 % 120
                big = cv2.add(cv2.resize(pixels, (720, 1280)), grain[y : y + 1280, x : x + 720])
                container.mux(stream.encode(av.VideoFrame.from_ndarray(big, "rgb24")))
            container.mux(stream.encode())

    return bench.cached("phone.mp4", make)


def repeated(source, path, times, title=""):
    """Copied without encoding it again."""
    with av.open(str(source)) as original, av.open(str(path), "w") as container:
        stream, container.metadata["title"] = original.streams.video[0], title
        copy, length = container.add_stream_from_template(stream), stream.duration
        for turn in range(times):
            original.seek(0)
            for packet in original.demux(stream):
                if packet.size:
                    packet.pts += turn * length
                    packet.dts += turn * length
                    packet.stream = copy
                    container.mux(packet)


def drills(bench, matches, variant=0, *, sideways=False):
    tool = bench.tool("make_drill")

    def turned(steps):
        for frame, event in steps:
            moved = event and {**event, "x": event["y"], "y": tool.WIDTH - 1 - event["x"]}
            yield np.ascontiguousarray(np.rot90(frame)), moved

    def make(path):
        steps = tool.play(int(path.stem), tool.Variant(variant))
        tool.write(path, turned(steps), (tool.HEIGHT, tool.WIDTH)) if sideways else tool.write(
            path, steps
        )

    folder = f"drill{variant}{'-sideways' * sideways}"
    return [bench.cached(f"{folder}/{match}.mp4", make) for match in matches]


def human_matches(bench, part):
    tool = bench.tool("render_matches")
    return [
        bench.cached(
            f"humans/{source.name.split('.')[0]}.mp4",
            lambda path, source=source: tool.render(source, path.parent, 0),
        )
        for source in sorted(bench.data("data", "human_matches").glob(f"{part}_*.jsonl.gz"))
    ]
