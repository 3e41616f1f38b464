"""In the window, nothing happens to a label that the user did not ask for."""

import shutil

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QComboBox
from support import chase

from kibitz.app.live.screens import from_qt, our_windows
from kibitz.core.desktop.screen import Screenshot
from kibitz.core.geometry import Rect
from kibitz.core.project.events import Event
from kibitz.core.project.store import open_project
from kibitz.models.live.recording import LiveRecording
from kibitz.models.workflows.demo import default_folder


def test_an_undo_says_what_it_undid_and_never_takes_a_live_recording(user, store):
    user.open(store.project.folder)
    user.keys("N", "U")
    said = user.workspace.statusBar().currentMessage()
    assert said == "Undid “Label __NOOP__”: match0 lost 1 label(s)."
    user.keys("N")
    shot = Screenshot(0, np.zeros((200, 140, 3), np.uint8), Rect(0, 0, 140, 200))
    (take := LiveRecording(user.session.project, shot, None)).add_frame(shot)
    take.close()
    user.session.live.collect_recordings()
    user.until(lambda: len(user.session.project.events) == 2)
    user.keys("U")
    assert len(open_project(store.project.folder).events) == 2


def test_a_selection_that_is_shifted_past_an_end_keeps_its_spacing(user, store):
    user.open(store.project.folder)
    gaps_s = np.diff([event.t for event in user.saved])
    for by_s in (-30, 300):
        user.keys("Ctrl+A")
        user.session.labeller.shift_selection(by_s)
        assert np.diff([event.t for event in user.saved]) == pytest.approx(gaps_s)
    assert user.saved[-1].t == 59.8


def test_remove_takes_the_highlighted_recording(user, tmp_path, matches, monkeypatch):
    user.open(chase.make_project(tmp_path / "p", matches[:2]).project.folder)
    panel, asked = user.workspace.panels["Recordings"], []
    monkeypatch.setattr("kibitz.app.docks.recordings.confirmed", lambda _, q: not asked.append(q))
    panel.tree.setCurrentItem(panel.tree.topLevelItem(1))
    panel.remove.click()
    assert (asked[0].split()[1], list(user.session.project.events)) == ("match1", ["match0"])


def test_a_label_file_dropped_with_its_videos_is_read_and_asked_about(user, tmp_path, matches):
    videos = [shutil.copy(each, tmp_path) for each in matches[:2]]
    (tmp_path / "all.csv").write_text("video,t,action\nmatch0.mp4,1,a\nmatch1.mp4,2,b")
    (tmp_path / "match1.csv").write_text("t,action,player\n3,c,Ann\n4,d,<b>Bo")
    user.open(*map(tmp_path.joinpath, [*videos, "all.csv", "match1.csv"]))
    user.until(QApplication.activeModalWidget)
    dialog = QApplication.activeModalWidget()
    dialog.findChild(QComboBox).setCurrentText("<b>Bo")
    dialog.accept()
    user.until(lambda: len(user.session.project.events["match1"]) == 3)
    assert user.session.project.events == {
        "match0": (Event(1, "a"),),
        "match1": (Event(2, "b"), Event(3, "c", side="opponent"), Event(4, "d")),
    }


def test_letter_keys_work_under_a_cyrillic_layout(user, store):
    def press(letter):
        event = QKeyEvent(QEvent.Type.KeyPress, ord(letter), Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(user.window.windowHandle(), event)

    user.open(store.project.folder)
    press("Т")  # where N is
    assert len(user.saved) == 21
    press("Г")  # and U
    assert len(user.saved) == 20


def test_the_main_window_counts_as_in_the_way_of_a_capture_unless_minimised(user):
    assert from_qt(user.window.frameGeometry()) in our_windows()
    user.window.showMinimized()
    assert from_qt(user.window.frameGeometry()) not in our_windows()


def test_the_demo_goes_into_kibitzs_home(tmp_path, monkeypatch):
    monkeypatch.setenv("KIBITZ_HOME", str(tmp_path))
    assert default_folder() == tmp_path / "demo"
