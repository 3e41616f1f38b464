"""Stepping back and seeking, beside OpenCV's VideoCapture."""

import cv2
import numpy as np
from footage import phone_clip
from harness import at_most, faster, timed
from support.clips import CLIPS, number_in

from kibitz.core.media.video import Video


def measure(bench):
    path, rng = phone_clip(bench), np.random.default_rng(0)
    for what, numbers, target in (
        ("Step back, 720×1280, mean of 300", range(1400, 1100, -1), 20),
        ("Random seek, 720×1280, mean of 100", rng.integers(0, 1500, 100).tolist(), 1.5),
    ):
        capture = cv2.VideoCapture(str(path))
        with Video(path) as video:
            ours_s = sum(timed(lambda n=n: video.frame(n)) for n in numbers)
        theirs_s = sum(
            timed(lambda n=n, c=capture: opencv_frame(c, cv2.CAP_PROP_POS_FRAMES, n))
            for n in numbers
        )
        yield faster(what, ours_s / len(numbers), "OpenCV", theirs_s / len(numbers), target)

    ours = theirs = 0
    for clip in CLIPS:
        path = bench.cached(f"clips/{clip.name}", lambda path, clip=clip: clip.write(path.parent))
        capture = cv2.VideoCapture(str(path))
        with Video(path) as video:
            for t in rng.uniform(0, video.times_s[-1], 100):
                ours += number_in(video.frame_at(t)) != clip.number_at(t)
                frame = opencv_frame(capture, cv2.CAP_PROP_POS_MSEC, t * 1000)
                theirs += frame is None or abs(number_in(frame) - clip.number_at(t)) > 1
    what = f"Wrong frames in 100 seeks on each of {len(CLIPS)} kinds of clip"
    yield at_most(what, ours, 0, peer=f"OpenCV, allowed one frame off: {theirs}")


def opencv_frame(capture, by, position):
    capture.set(by, position)
    return capture.read()[1]
