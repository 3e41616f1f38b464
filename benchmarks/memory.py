"""Training on many recordings."""

from footage import DUEL_REGIONS, duels
from harness import Result, at_most, duration, watched


def measure(bench):
    folder = bench.project("many", duels(bench, range(1, 51)), *DUEL_REGIONS)
    seconds, peak = watched("train", folder)
    yield at_most("Peak memory of `kibitz train`, 50 recordings", peak / 1e9, 2, "GB")
    yield Result("Its time", duration(seconds))
    yield Result(
        "Its cache", f"{sum(p.stat().st_size for p in folder.glob('.cache/*')) / 1e9:.2f} GB"
    )
