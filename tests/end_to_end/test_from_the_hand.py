import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton
from support import cards
from support.cards import NAMES, Game
from support.driver import LEFT

from kibitz.core.project.store import open_project

GAME = Game(drag_share=0.5, turns=14)


def corners(rect):
    return (rect.x, rect.y), (rect.right, rect.bottom)


def test_from_a_folder_of_videos_to_labels_by_following_the_banner(user, tmp_path, monkeypatch):
    monkeypatch.setattr("kibitz.models.spotter.placer.MOST_STEPS", 60)
    for seed in range(2):
        GAME.write(tmp_path / f"{seed}.mp4", seed, arena=seed).with_suffix(".jsonl").unlink()
    moves = {(str(seed), m.released / 5): m for seed in range(2) for m in GAME.moves(seed)}
    user.open(tmp_path)
    banner, proposal_reviewer = user.workspace.next_step, user.session.proposal_reviewer

    def press(text):
        user.until(lambda: banner.button.text() == text, seconds=120)
        QTest.mouseClick(banner.button, LEFT)

    user.drag(*corners(cards.BOARD))
    assert banner.columns.isVisible()
    banner.columns.stepDown()
    banner.rows.stepBy(-3)
    press("Mark the hand")
    user.drag(*corners(cards.HAND))
    assert (banner.slots.isVisible(), banner.slots.value()) == (True, 4)
    press("Mark the gauge")
    user.drag(*corners(cards.GAUGE))
    press("Done")
    press("Find the plays")
    press("Name the cards")
    panel = user.workspace.panels["Proposals"]
    for text in (
        banner.text.text(),
        panel.counts.text(),
        user.workspace.statusBar().currentMessage(),
    ):
        assert text.startswith("28 ")

    seen = {
        p.event.action_id: moves[n, p.event.t]
        for n, its in proposal_reviewer.waiting.items()
        for p in its
    }
    dialog = QApplication.activeModalWidget()
    for card, box in dialog.names.items():
        QTest.keyClicks(box, NAMES[seen[card].card])
    dialog.accept()
    press("Place 12 plays")
    for _ in range(12):
        user.until(lambda: user.session.playhead.frame and user.session.playhead.playing)
        user.click(
            cards.place_of(
                moves[user.session.playhead.recording.name, proposal_reviewer.current.event.t]
            )
        )
    user.until(lambda: banner.button.text() == "Accept all", seconds=120)
    assert "Of 12 clicks that it had not learnt from" in panel.accuracy.text()
    press("Accept all")

    project = open_project(user.session.project.folder)
    saved = [(event, moves[name, event.t]) for name, its in project.events.items() for event in its]
    assert (len(saved), project.settings.grid, banner.button.text()) == (28, cards.GRID, "Train")
    assert all(event.action_id == NAMES[move.card] for event, move in saved)
    assert sum(e.point_px == pytest.approx(cards.place_of(m), abs=10) for e, m in saved) >= 26
    user.keys("U")
    assert proposal_reviewer.count == 16

    palette = user.workspace.panels["Actions"]
    QTest.mouseClick(palette.search, LEFT)
    user.keys("C", "Return")
    assert user.session.labeller.armed == "c"


def test_the_snap_switch_is_remembered(user, store):
    user.open(store.project.folder)
    user.workspace.commands["snap"].trigger()
    first = user.workspace
    user.window.open_paths([store.project.folder])
    user.until(lambda: user.workspace is not first)
    assert not user.workspace.commands["snap"].isChecked()


def test_record_my_game_starts_a_project_and_records(user, tmp_path, monkeypatch):
    from kibitz.app.docks.live import LiveDock
    from kibitz.models.workflows import recordings

    started = []
    monkeypatch.setattr(recordings, "user_documents_path", lambda: tmp_path)
    monkeypatch.setattr(LiveDock, "go_live", lambda panel: started.append(panel.record.isChecked()))
    buttons = user.window.start_page.findChildren(QPushButton)
    QTest.mouseClick(next(each for each in buttons if each.text() == "Record my game"), LEFT)
    user.until(lambda: started)
    assert (started, user.session.project.folder) == ([True], tmp_path / "Kibitz" / "My game 1")
