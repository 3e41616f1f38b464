"""Every feature by command and by window, at the usual size and at ten times it."""

import shutil
import statistics
from functools import partial
from itertools import count

from harness import Result, duration, kibitz, timed, watched
from PySide6.QtWidgets import QApplication
from scale_inputs import long_recording, many_recordings
from window import open_window, panel_of, pause, until

from kibitz.core.project import edits

SIZES = {
    "12 min → 2 h of 1080p60": (
        partial(long_recording, minutes=12),
        partial(long_recording, minutes=120),
    ),
    "10 → 100 recordings and actions": (
        partial(many_recordings, count=10),
        partial(many_recordings, count=100),
    ),
}


def measure(bench):
    for title, inputs in SIZES.items():
        usual, tenfold = (dict(features(bench, *each(bench))) for each in inputs)
        for what, (seconds, peak) in tenfold.items():
            growth = f"{seconds / usual[what][0]:.1f}× as long"
            yield Result(
                f"{title}: {what}", cost(seconds, peak), f"usual: {cost(*usual[what])}", growth
            )


def cost(seconds, peak_bytes):
    return duration(seconds) + (f", {peak_bytes / 1e9:.2f} GB" if peak_bytes else "")


def features(bench, videos, regions):
    folder = bench.work / "projects" / "scale"
    shutil.rmtree(folder, ignore_errors=True)
    kibitz("new", folder, *regions)
    yield from commands(folder, videos)
    for what, seconds in in_window(folder):
        yield f"window, {what}", (seconds, None)


def commands(folder, videos):
    video, labels = videos[0], videos[0].with_suffix(".jsonl")
    for what, *arguments in (
        ("add", folder, *videos),
        ("import", folder, "0", labels),
        ("export", folder, "0", "--format", "csv"),
        ("frame", video, "--at", 100, "--out", folder / "frame.png"),
        ("train", folder),
        ("predict --at", folder, video, "--at", 100),
        ("predict --every", folder, video, "--every", 0.2),
        ("propose", folder, video),
        ("formation", folder),
        ("phases", folder),
        ("opponent", folder),
    ):
        yield f"`{what}`", watched(what.split()[0], *arguments)


def in_window(folder):
    windows = []
    yield "open the project", timed(lambda: windows.append(open_window(folder)))
    workspace = windows[0].workspace
    bench, places = workspace.session, count()
    playhead, board = bench.playhead, bench.playhead.regions.board

    def seek():
        before = playhead.frame
        playhead.seek(playhead.recording.duration_s * (next(places) * 0.37 % 1 * 0.9 + 0.05))
        until(lambda: playhead.frame is not before)

    def label():
        bench.labeller.click((board.x + next(places) % board.width, board.y + 50))
        bench.labeller.press("1")

    def rename():
        old, new = bench.project.action_ids[0], f"renamed {next(places)}"
        bench.document.apply("Rename", partial(edits.rename_action, action_id=old, new_id=new))

    def first_suggestion():
        until(lambda: bench.run_reviewer.advice)

    yield "then its first suggestion", timed(first_suggestion)
    for what, change in (
        ("seek", seek),
        ("label", label),
        ("undo", bench.document.undo),
        ("rename an action", rename),
    ):
        times_s = []
        for _ in range(15):
            times_s.append(timed(lambda change=change: (change(), QApplication.processEvents())))
            pause(0.15)
        yield f"{what}, while it scans" if what == "seek" else what, statistics.median(times_s)
    for panel_id in ("formation", "opponent"):
        yield f"open {panel_id}", timed(partial(open_panel, workspace, panel_id))
        workspace.plugins[panel_id].close()
    yield "close", timed(windows[0].close)


def open_panel(workspace, panel_id):
    """Until it has something to draw."""
    panel_of(workspace, panel_id)
    until(lambda: workspace.session.plugin_layers.layers)
