"""The window with 5,000 events in a two-hour recording."""

import statistics
from itertools import count

import numpy as np
from footage import phone_clip, repeated
from harness import at_most, timed
from PySide6.QtWidgets import QApplication
from window import open_window, pause, stepping

from kibitz.core.project.events import Event, Side
from kibitz.core.project.jsonl import format_events


def two_hours(bench):
    """One minute of 720×1280, copied 120 times without encoding it again."""

    def make(path):
        repeated(phone_clip(bench), path, 120)
        times_s = np.sort(np.random.default_rng(0).uniform(0, 7000, 5000)).round(3).tolist()
        events = (
            Event(t, f"card {n % 16}", 300, 600, list(Side)[n % 2]) for n, t in enumerate(times_s)
        )
        path.with_suffix(".jsonl").write_text(format_events(events))

    return bench.cached("two-hours.mp4", make)


def measure(bench):
    window = open_window(bench.project("long", [two_hours(bench)], "--roi", "36,72,648,972"))
    workspace, places = window.workspace, count(100)

    def add():
        workspace.session.labeller.click((next(places), 500))
        workspace.session.labeller.press("1")

    for what, change in (("Add a label", add), ("Undo", workspace.session.document.undo)):
        times_s = []
        for _ in range(60):
            times_s.append(timed(lambda change=change: (change(), QApplication.processEvents())))
            pause(0.05)
        yield at_most(
            f"{what}, saved and painted, median", statistics.median(times_s) * 1000, 16, "ms"
        )
    yield at_most("Step a frame and paint it, median", stepping(window) * 1000, 16, "ms")
