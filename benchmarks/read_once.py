"""Four commands on twelve minutes of 1080p60, from an empty cache, beside the last release."""

from harness import Result, at_most, duration, faster, watched
from scale_inputs import long_recording


def measure(bench):
    (video,), regions = long_recording(bench, 12)
    runs = []
    commands = ("propose", video), ("train",), ("predict", video, "--every", 0.2), ("phases",)
    for env in (None, bench.released()):
        folder = bench.project("read-once", [video], *regions, env=env)
        runs.append([watched(name, folder, *rest, env=env) for name, *rest in commands])
    for (name, *_), *both in zip(commands, *runs, strict=True):
        ours, theirs = (f"{duration(seconds)}, {peak / 1e9:.2f} GB" for seconds, peak in both)
        yield Result(f"`{name}`", ours, f"{bench.release}: {theirs}")
    ours_s, theirs_s = (sum(seconds for seconds, _ in each) for each in runs)
    yield faster("All four", ours_s, bench.release, theirs_s, 2)
    yield at_most("The highest peak of memory", max(peak for _, peak in runs[0]) / 1e9, 1, "GB")
