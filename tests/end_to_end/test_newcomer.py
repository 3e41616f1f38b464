import json

import pytest
from PySide6.QtTest import QTest
from support import chase
from support.driver import LEFT


def test_from_a_bare_video_to_a_suggestion_by_mouse_and_keys(user, tmp_path, shorten):
    shorten(15)
    video = chase.write_match(tmp_path / "my match.mp4", seed=1, moves=30)
    labels = video.with_suffix(".jsonl")
    *moves, unlabelled = [json.loads(line) for line in labels.read_text().splitlines()]
    labels.unlink()
    keys = {"fire": "1", "ice": "2"}

    user.open(video)
    assert "Mark the board" in user.workspace.next_step.text.text()
    user.drag((10, 10), (130, 190))
    user.keys("D", "D", "Right")
    for move in moves:
        user.shows(move["t"])
        user.click((move["x"], move["y"]))
        user.keys(keys[move["action_id"]], "D", "D", "D")
    assert [event.t for event in user.saved] == pytest.approx([move["t"] for move in moves])

    QTest.mouseClick(user.workspace.next_step.button, LEFT)
    panel = user.workspace.panels["Train"]
    user.until(lambda: panel.curves.plot, seconds=120)
    user.keys("O", "N", "O")  # labelling goes on meanwhile
    assert user.session.trainer.job
    assert len(user.saved) == len(moves) + 1

    user.until(lambda: user.session.loader.run, seconds=240)
    assert "held-out moves" in panel.scorecard.verdict.text()
    user.keys("J", "J", "J", "J", "J", "J", "J")
    reviewer = user.session.run_reviewer
    user.until(
        lambda: (
            reviewer.advice and reviewer.advice.prediction.t == pytest.approx(unlabelled["t"] - 0.8)
        )
    )
    shown = reviewer.advice.shown
    assert shown.action_id == f"action_{keys[unlabelled['action_id']]}"
    assert chase.BOARD.to_pixels(shown.board_xy) == pytest.approx(
        (unlabelled["x"], unlabelled["y"]), abs=12
    )


def test_cancel_keeps_the_epochs_done_and_closing_stops_the_work(user, store, shorten):
    shorten(15)
    user.open(store.project.folder)
    user.keys("Ctrl+T")
    user.until(lambda: user.session.trainer.epochs, seconds=120)
    QTest.mouseClick(user.workspace.panels["Train"].cancel, LEFT)
    user.until(lambda: user.session.loader.run)
    assert len(user.session.loader.run.info.epochs) < 10
    QTest.mouseClick(user.workspace.panels["Train"].resume, LEFT)
    assert user.session.trainer.job  # the fixtures close the window, and then look for threads
