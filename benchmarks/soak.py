"""Ten minutes of the drill played on screen: agreement with `predict`, and memory. Linux only."""

import json
import time

import numpy as np
import psutil
from footage import DRILL_BOARD, drills
from harness import Result, at_least, at_most, kibitz
from judge import own_moves, predicted
from live import PHONE, SCREEN, Lines
from support.desk import Desk

SOAK_S = 600


def measure(bench):
    folder = bench.project("live-drill", drills(bench, range(1, 9)), "--roi", DRILL_BOARD)
    kibitz("train", folder)
    (video,) = drills(bench, [101])
    on_file = predicted(
        folder, video, "--dataset-path", video.with_suffix(".jsonl"), "--exclude-noop"
    )
    with Desk(compositor=True, size=SCREEN) as at:
        game, rect = at.play(video, PHONE)
        began_at_s = json.loads(game.stdout.readline())["began_at_s"]
        live, _ = at.live(folder, "--region", rect, "--jsonl")
        lines, process = Lines(live), psutil.Process(live.pid)
        time.sleep(30)
        before = process.memory_info().rss
        time.sleep(SOAK_S - 30)
        yield at_most(
            "Memory gained from 0:30 to 10:00", (process.memory_info().rss - before) / 1e6, 10, "MB"
        )

    def top(line):
        return next(each for each in line["suggestions"] if each["grid_id"] >= 0)["action_id"]

    times_s = np.array([line["at_s"] - line["latency_ms"] / 1000 - began_at_s for line in lines])
    second_loop = [
        lines[np.abs(times_s - 180 - (move["t"] - 0.8)).argmin()] for move in own_moves(video)
    ]
    same = [top(a) == top(b) for a, b in zip(on_file, second_loop, strict=True)]
    yield at_least(
        "Drill at twice its size: the top action is that of `predict`", np.mean(same), 0.9
    )
    yield Result("States taken as familiar", f"{np.mean([line['familiar'] for line in lines]):.3f}")
