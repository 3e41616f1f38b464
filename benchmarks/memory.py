"""Training on many recordings."""

import contextlib
import subprocess
import time

import psutil
from footage import DUEL_REGIONS, duels
from harness import Result, at_most, command, duration


def measure(bench):
    folder = bench.project("many", duels(bench, range(1, 51)), *DUEL_REGIONS)
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        command("train", folder), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise RuntimeError("training failed")
    yield at_most("Peak memory of `kibitz train`, 50 recordings", peak / 1e9, 2, "GB")
    yield Result("Its time", duration(time.perf_counter() - start))
    yield Result(
        "Its cache", f"{sum(p.stat().st_size for p in folder.glob('.cache/*')) / 1e9:.2f} GB"
    )
