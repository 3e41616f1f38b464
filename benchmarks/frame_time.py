"""Prints the seconds from a screen's frame to ranked suggestions, as the live loop goes about it.

The last release is timed by the same code, given "released" as the last argument.
"""

import statistics
import sys
import time
from pathlib import Path

from kibitz.core.media.video import Video
from kibitz.core.project.store import open_project
from kibitz.models import api
from kibitz.models.workflows.train import read_checkpoint

if sys.argv[-1] == "released":
    from kibitz.core.media.screen import Shot as Screenshot
    from kibitz.models.live.watcher import Plan as LiveOptions
    from kibitz.models.live.watcher import Watcher as CaptureLoop
else:
    from kibitz.core.desktop.screen import Screenshot
    from kibitz.models.live.capture_loop import CaptureLoop, LiveOptions

RATE, FRAMES = 10, 300


class Replay:
    """A camera that shows a video's frames."""

    def __init__(self, frames):
        self._frames, self._shots = frames, 0

    def grab(self):
        pixels = self._frames[self._shots % len(self._frames)]
        self._shots += 1
        return Screenshot(
            self._shots / RATE, pixels, api.Rect(0, 0, pixels.shape[1], pixels.shape[0])
        )


def main(folder, video):
    project = open_project(folder)
    options = LiveOptions(project, read_checkpoint(project, folder / "runs/1/best.safetensors")[0])
    with Video(video) as source:
        frames = [source.frame_at(10 + n / RATE) for n in range(FRAMES)]
    loop, seconds = CaptureLoop(Replay(frames), print), []
    for _ in range(2 * FRAMES):
        start = time.perf_counter()
        loop._look(options, advise=True).advice.ranked(api.Ranking())
        seconds.append(time.perf_counter() - start)
    print(statistics.median(seconds))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
