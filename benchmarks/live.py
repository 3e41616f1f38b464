"""Live suggestions under Xvfb, with the game in another process. Linux only."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
from footage import DUEL_REGIONS, duel_project, duels
from harness import at_most, command
from support.desk import Desk, eventually

SCREEN, PHONE = (1400, 1400), (720, 1280)


def measure(bench):
    for compositor in (True, False):
        method = "overlay" if compositor else "side window"
        yield from latency(bench, compositor, method)
        yield clean_states(bench, compositor, method)


class Lines(list):
    """A process's output, each line with the time when it came."""

    def __init__(self, process):
        super().__init__()
        self._reader = threading.Thread(area=self._read, args=(process,), daemon=True)
        self._reader.start()
        eventually(lambda: len(self) > 10)

    def _read(self, process):
        for line in process.stdout:
            self.append({**json.loads(line), "at_s": time.perf_counter()})

    def during(self, seconds):
        start = len(self)
        time.sleep(seconds)
        return self[start:]


def latency(bench, compositor, method):
    def p95(lines):
        """The worse of all states, and of those with a suggestion to paint."""
        groups = lines, [line for line in lines if line["act"]]
        return max(np.percentile([line["latency_ms"] for line in each], 95) for each in groups)

    other = bench.project("meanwhile", duels(bench, range(1, 9)), *DUEL_REGIONS)
    with Desk(compositor=compositor, size=SCREEN) as at:
        _, rect = at.play(duels(bench, [20])[0], PHONE)
        live, _ = at.live(duel_project(bench), "--region", rect, "--jsonl")
        lines, process = Lines(live), psutil.Process(live.pid)
        process.cpu_percent()
        yield at_most(f"Grab to paint, 720×1280, p95, {method}", p95(lines.during(40)), 16, "ms")
        yield at_most(f"Share of one core, {method}", process.cpu_percent(), 25, "%")
        with subprocess.Popen(command("train", other), stderr=subprocess.PIPE) as training:
            training.stderr.readline()
            busy = lines.during(20)
            training.kill()
        yield at_most(f"The same p95 while training, {method}", p95(busy), 50, "ms")


def clean_states(bench, compositor, method):
    """Every pixel, not only the state, on a still of the game."""
    with Desk(compositor=compositor, size=SCREEN) as at:
        _, rect = at.play(duels(bench, [20])[0], PHONE, 30)
        script = at.start(
            sys.executable, Path(__file__).with_name("live_pixels.py"), duel_project(bench), rect
        )
        on_screen, grabbed = json.loads(script.communicate()[0])
    return at_most(
        f"Pixels changed in the capture, {method}", grabbed, 0, peer=f"on the screen: {on_screen}"
    )
