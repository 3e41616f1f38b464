import shutil

import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel
from support.clips import Clip, number_in
from support.driver import LEFT, drag, wheel

from kibitz.core.geometry import Rect
from kibitz.core.project.events import NOOP, Side

CLIP = Clip("clip.mp4")


@pytest.fixture
def labelling(user, tmp_path):
    """A fresh video with its board marked."""
    user.open(CLIP.write(tmp_path))
    user.drag((8, 8), (88, 120))
    return user


def test_the_board_is_drawn_then_adjusted(labelling):
    user = labelling
    assert user.session.playhead.regions.board == Rect(8, 8, 80, 112)
    user.keys("Ctrl+B")
    user.drag((88, 60), (70, 90))
    user.drag((40, 60), (20, 64))
    assert user.session.playhead.regions.board == Rect(0, 12, 62, 112)
    user.keys("U", "U")
    assert user.session.playhead.regions.board == Rect(8, 8, 80, 112)


def test_a_point_is_used_once_and_keeps_the_time_of_its_click(labelling):
    user = labelling
    user.keys("D")
    user.shows(1.0)
    user.click((30, 40))
    user.keys("D", "3", "4")
    user.shows(2.0)
    user.click((50, 50))
    user.keys("Esc", "5", "O", "N")
    move, noop = user.saved
    assert (move.t, move.action_id, move.side) == (1.0, "action_3", Side.OWN)
    assert move.point_px == pytest.approx((30, 40), abs=0.3)
    assert (noop.t, noop.action_id, noop.x, noop.side) == (2.0, NOOP, -1, Side.OPPONENT)
    user.keys("U")
    assert user.saved == (move,)
    user.keys("Ctrl+Shift+Z")
    assert user.saved == (move, noop)


def test_the_keys_seek_and_step_to_the_right_frames(labelling):
    user = labelling
    for keys, number in [
        ("D D", 50),
        ("L L", 55),
        ("Left", 54),
        ("A", 29),
        ("Right Right", 31),
        ("J J", 26),
    ]:
        user.keys(*keys.split())
        user.shows(number / 25)
        assert number_in(user.session.playhead.frame.pixels) == number
    user.session.playhead.speed = 4
    user.keys("Space")
    user.shows(119 / 25)
    user.until(lambda: not user.session.playhead.playing)


@pytest.mark.parametrize("size", [(1000, 600), (1700, 1000)])
def test_a_click_lands_on_the_pixel_under_it_at_any_size_and_zoom(labelling, size):
    user = labelling
    user.keys("Ctrl+1", "Ctrl+2")
    user.seek(16 / 25)  # only the block from (32, 32) to (64, 64) is bright
    user.window.resize(*size)
    QApplication.processEvents()
    wheel(user.canvas, user.at((36, 36)), 6)
    drag(user.canvas, QPoint(100, 100), QPoint(140, 70), Qt.MouseButton.RightButton)
    picture, row = user.canvas.grab().toImage(), user.at((0, 40)).y()
    edge = next(x for x in range(picture.width()) if picture.pixelColor(x, row).red() > 128)
    QTest.mouseClick(user.canvas, LEFT, pos=QPoint(edge, row))
    user.keys("1")
    assert user.saved[0].point_px == pytest.approx((32, 40), abs=0.3)


def test_a_picked_action_labels_with_single_clicks(user, store):
    user.open(store.project.folder)
    user.click_row(user.workspace.panels["Actions"].tree, 1)
    user.click((40, 40))
    user.keys("1")
    user.click((60, 60))
    user.click((2, 2))  # outside the board
    assert [event.action_id for event in user.saved if event.t == 0] == ["ice", "fire"]


def test_a_label_is_corrected_in_place(user, store):
    user.open(store.project.folder)
    first, second = user.saved[:2]
    user.keys("Down", "Down")
    user.shows(second.t)
    user.keys("9")
    user.drag(second.point_px, (100, 30))
    assert (user.saved[1].t, user.saved[1].action_id) == (second.t, "action_9")
    assert user.saved[1].point_px == pytest.approx((100, 30), abs=0.4)
    user.click_row(user.workspace.panels["Events"].table, 0)
    user.shows(first.t)
    user.keys("Del")
    assert first not in user.saved


def test_an_action_is_renamed_everywhere_and_its_name_stays_text(user, store):
    user.open(store.project.folder)

    def fill_in():
        dialog = QApplication.activeModalWidget()
        QTest.keyClicks(dialog.name, "<b>and</b> 1")
        QTest.keyClick(dialog.name, Qt.Key.Key_Return)

    QTimer.singleShot(200, fill_in)
    user.click_row(user.workspace.panels["Actions"].tree, 0, 3)
    user.until(lambda: {event.action_id for event in user.saved} == {"<b>and</b> 1", "ice"})
    user.click_row(user.workspace.panels["Actions"].tree, 0)
    showing = [each for each in user.window.findChildren(QLabel) if "<b>and" in each.text()]
    assert {each.textFormat() for each in showing} == {Qt.TextFormat.PlainText}


def test_the_timeline_scrubs(user, store):
    user.open(store.project.folder)
    timeline = user.workspace.timeline
    start, end = (QPoint(round(timeline.strip(0).x(t)), 5) for t in (10, 30.1))
    drag(timeline, start, end)
    user.shows(30.0)


def test_a_dropped_video_joins_the_project_which_is_then_a_recent_one(
    user, store, matches, tmp_path
):
    user.open(store.project.folder)
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(shutil.copy(matches[1], tmp_path / "match0.mp4"))])
    user.window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    user.until(lambda: user.session.playhead.recording.name == "match0-2")
    user.keys("Ctrl+W")
    assert user.workspace is None
    user.click_row(user.window.start_page.recent, 0)
    user.until(lambda: user.workspace)
    assert list(user.session.project.events) == ["match0", "match0-2"]


def test_a_bad_video_gets_a_message_and_leaves_nothing_behind(user, tmp_path):
    (path := tmp_path / "text.mp4").write_text("hello")
    user.window.open_paths([path])
    user.until(user.window.notice.isVisible)
    assert "text.mp4: not an mp4" in user.window.notice.text.text()
    assert list(tmp_path.iterdir()) == [path]


def test_training_with_too_few_labels_says_how_many_more(labelling):
    labelling.keys("Ctrl+T")
    labelling.until(labelling.window.notice.isVisible)
    assert "label 10 more" in labelling.window.notice.text.text()


def test_a_stray_key_never_touches_a_label_or_a_point_that_has_been_left_behind(user, store):
    user.open(store.project.folder)
    before = user.saved
    user.keys("Down", "D", "D", "9", "Del")
    user.click((40, 40))
    user.click((2, 2))
    user.keys("9")
    assert user.saved == before
