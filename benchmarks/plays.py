"""Labelling by playing Duel with real mouse events, under Xvfb. Linux only."""

import time

import numpy as np
from footage import DUEL_REGIONS, duels
from harness import Result, at_most
from support.desk import Desk, eventually, lines_of, play_duel, stop

from kibitz.core.duel import painter
from kibitz.core.media.video import Video
from kibitz.core.project.store import open_project


def measure(bench):
    yield from plays(bench, True, "overlay")
    yield from plays(bench, False, "side window")


def plays(bench, compositor, way):
    folder = bench.project("plays", duels(bench, [1]), *DUEL_REGIONS)
    with Desk(compositor=compositor) as at:
        game, rect = at.duel("--seed", 1)
        live, _ = at.live(folder, "--window", "Duel", "--label")
        eventually(lambda: list(folder.glob("videos/*.mkv")))
        time.sleep(1)
        play_duel(at, rect, seed=1, plays=20, cancelled=10)
        stop(live)
        truth = lines_of(stop(game))
    project = open_project(folder)
    recording = project.settings.recordings[-1]
    events = project.events[recording.name]
    what = f"Events from 20 plays and 10 cancelled, {way}"
    yield Result(
        what, str(len(events)), f"the game counted {len(truth)}", "", "20", len(events) == 20
    )
    with Video(project.video_path(recording)) as video:
        row = painter.GAUGE.y + 6
        levels = [(frame[row, :, 0] > 128).sum() for _, frame in video.frames(range(len(video)))]
        spent_s = video.times_s[1:][np.diff(levels) < -20]
    late_s = max(np.abs(spent_s - event.t).min() for event in events)
    places = [painter.BOARD.to_pixels(play["board_xy"]) for play in truth]
    off_px = max(
        np.hypot(*np.subtract(e.point_px, p)) for e, p in zip(events, places, strict=False)
    )
    yield at_most(f"Their worst error in time, {way}", late_s, 0.1, "s")
    yield at_most(f"Their worst error in place, {way}", off_px, 2, "px")
