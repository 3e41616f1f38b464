"""From royale's unlabelled videos to a trained run, by the window's banner.

It needs a display, or QT_QPA_PLATFORM=offscreen. The user here is instant, so time is added for
each action. With KIBITZ_SHOTS set to a folder, each step's screenshot is saved there.
"""

import os
import shutil
import time
from collections import Counter
from pathlib import Path

from harness import Result, at_least, at_most, kibitz
from judge import every_tick
from labelling import paired
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from real_games import ROYALE, picked_moves, royale_videos, scores
from support.driver import LEFT, Driver
from window import until

from kibitz.app.widgets.application import make_application
from kibitz.app.window.main_window import MainWindow

ACTION_S = 4.0


class User(Driver):
    def __init__(self, window):
        super().__init__(None, window)
        self.actions = 0

    def until(self, condition, seconds=None):
        until(condition)

    def act(self, title, widget=None):
        self.actions += 1
        if folder := os.environ.get("KIBITZ_SHOTS"):
            QTest.qWait(400)
            (widget or self.window).grab().save(str(Path(folder, f"{self.actions:02} {title}.png")))

    def press(self, text):
        banner = self.workspace.next_step
        self.until(lambda: banner.button.text() == text)
        self.act(text)
        QTest.mouseClick(banner.button, LEFT)

    def mark(self, rect):
        self.act("mark")
        self.drag((rect.x, rect.y), (rect.right, rect.bottom))


def measure(bench):
    videos, tests = royale_videos(bench, "train"), royale_videos(bench, "test")
    truth, folder = {v.stem: picked_moves(v) for v in videos}, bench.work / "flow"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for video in videos:
        shutil.copy(video, folder)
    make_application()
    (window := MainWindow()).show()
    start_s = time.perf_counter()
    follow_the_banner(user := User(window), folder, truth)
    spent_s, project = time.perf_counter() - start_s, user.session.project
    window.close()

    yield at_most("User actions", user.actions, 60)
    note = f"{spent_s:.0f} s waiting, and {ACTION_S:g} s for each action"
    yield at_most(
        "Time to a trained run", (spent_s + ACTION_S * user.actions) / 60, 10, "min", note
    )
    lines = {n: [vars(event) for event in its] for n, its in project.events.items()}
    pairs = [pair for name in truth for pair in paired(lines[name], truth[name], ROYALE)]
    right = sum(line["action_id"] == move["action_id"] for line, move in pairs)
    count = f"{project.training_moves} saved; {right} right in time, card and place"
    yield Result("Labels", count, f"{sum(map(len, truth.values()))} true moves")

    kibitz("train", true := bench.project("royale-true", videos, *ROYALE.options()))
    ours, theirs = (
        scores(ROYALE, {v: every_tick(f, v) for v in tests}) for f in (project.folder, true)
    )
    for name in ("action", "cell_top3", "timing"):
        note = f"from the true labels: {theirs[name]:.3f}"
        yield at_least(
            f"Policy from those labels: {name}", ours[name], round(theirs[name] - 0.04, 3), note
        )


def follow_the_banner(user, folder, truth):
    def move_of(name, proposal):
        return min(truth[name], key=lambda move: abs(move["t"] - proposal.event.t))

    user.act("start")
    user.open(folder)
    regions, proposal_reviewer, playhead = (
        ROYALE.regions,
        user.session.proposal_reviewer,
        user.session.playhead,
    )
    for rect, button in (
        (regions.board, "Mark the hand"),
        (regions.hand, "Mark the gauge"),
        (regions.gauge, "Done"),
    ):
        user.mark(rect)
        user.press(button)
    user.press("Find the plays")
    user.press("Name the cards")
    dialog = QApplication.activeModalWidget()
    for card, box in dialog.names.items():
        its = (
            (n, p)
            for n, each in proposal_reviewer.waiting.items()
            for p in each
            if p.event.action_id == card
        )
        user.act("name", dialog)
        QTest.keyClicks(
            box, Counter(move_of(*each)["action_id"] for each in its).most_common(1)[0][0]
        )
    user.act("named", dialog)
    QTest.keyClick(box, Qt.Key.Key_Return)
    user.press("Place 12 plays")
    while proposal_reviewer.to_place:
        user.until(lambda: playhead.frame and playhead.playing)
        move = move_of(playhead.recording.name, proposal_reviewer.current)
        user.act("place")
        user.click((move["x"], move["y"]))
    user.press("Accept all")
    user.press("Train")
    user.until(lambda: user.session.loader.run and not user.session.trainer.job)
