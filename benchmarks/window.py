"""How quickly the window opens and answers. It needs a display, or QT_QPA_PLATFORM=offscreen."""

import shutil
import statistics
import subprocess
import sys
import time

import numpy as np
from footage import DUEL_REGIONS, duel_project, duels, phone_clip
from harness import Result, at_most, duration, faster, timed
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from kibitz.app.widgets.application import make_application
from kibitz.app.window.main_window import MainWindow

LEAVE_WHEN_PAINTED = """
import os, sys
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication
class Watch(QObject):
    def eventFilter(self, widget, event):
        if event.type() == QEvent.Type.Paint and type(widget).__name__ == sys.argv[1]:
            os._exit(0)
        return False
real_exec = QApplication.exec
def watched_exec(application):
    application.installEventFilter(watch := Watch())
    real_exec()
QApplication.exec = watched_exec
"""
BARE = """
application = QApplication([])
import pyqtgraph
(plot := pyqtgraph.PlotWidget()).show()
application.exec()
"""
OURS = "from kibitz.app.cli.main import run; run(sys.argv[2:])"


def measure(bench):
    untrained = bench.project("window", duels(bench, range(1, 9)), *DUEL_REGIONS)
    programs = (BARE, "QWidget"), (OURS, "QMenuBar"), (OURS, "Canvas", untrained)
    times = [[timed(lambda each=each: launch(*each)) for each in programs] for _ in range(9)]
    bare_s, start_s, project_s = np.median(times, axis=0)
    yield faster("Window up", start_s, "bare PySide6 and pyqtgraph", bare_s, 1 / 1.5)
    yield faster(
        "Window up with a project's canvas", project_s, "bare PySide6 and pyqtgraph", bare_s
    )

    window = open_window(untrained)
    stalls_s = stalls_while_training(window.workspace.session)
    yield at_most(
        "Event loop's stall while training and playing, p99",
        np.percentile(stalls_s, 99) * 1000,
        50,
        "ms",
    )
    yield Result("Its longest stall", duration(max(stalls_s)))
    yield Result("Training in the window, 8 matches of Duel", duration(sum(stalls_s)))
    window.close()

    folder = bench.project("stepping", [phone_clip(bench)], "--roi", "36,72,648,972")
    without_s = stepping(open_window(folder))
    shutil.copytree(duel_project(bench) / "runs", folder / "runs")
    window = open_window(folder)
    reviewer = window.workspace.session.run_reviewer
    until(lambda: reviewer.scan and not window.workspace.session.jobs.running)
    yield faster(
        "Step a frame and paint it, with a scan loaded", stepping(window), "without", without_s, 1
    )


def launch(program, *arguments):
    subprocess.run(
        [sys.executable, "-c", LEAVE_WHEN_PAINTED + program, *map(str, arguments)],
        check=True,
        timeout=60,
    )


def until(condition):
    waker = QTimer(interval=20)
    waker.start()
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def pause(seconds):
    end = time.perf_counter() + seconds
    until(lambda: time.perf_counter() >= end)


def open_window(folder):
    if not QApplication.instance():
        make_application()
    window = MainWindow()
    window.show()
    window.open_paths([folder])
    until(lambda: window.workspace and window.workspace.session.playhead.frame)
    return window


def panel_of(workspace, panel_id):
    """Opened from the Panels menu, unless it is open."""
    dock = workspace.plugins[panel_id]
    if dock.panel is None:
        dock.toggleViewAction().trigger()
    return dock.panel


def stalls_while_training(bench):
    """The gaps between the ticks of a 5 ms timer."""
    ticks = []
    timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    bench.playhead.toggle()
    bench.trainer.start()
    loop = QEventLoop()
    bench.trainer.job.ended.connect(loop.quit)
    loop.exec()
    timer.stop()
    return np.diff(ticks)


def stepping(window):
    """The median from a step to its painted frame, at the pace of a held key."""
    playhead, times_s = window.workspace.session.playhead, []

    def step():
        before = playhead.frame
        playhead.step(1)
        until(lambda: playhead.frame is not before)
        window.workspace.canvas.repaint()

    for _ in range(200):
        times_s.append(timed(step))
        pause(0.03)
    window.close()
    return statistics.median(times_s)
