from functools import partial

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from support.driver import drag

from kibitz.app.docks.naming import NamingDialog
from kibitz.app.window.help_sheet import KeysSheet
from kibitz.core.duel import painter
from kibitz.core.duel.rules import Duel
from kibitz.core.media.state import view_of
from kibitz.core.project import edits
from kibitz.core.project.events import Event
from kibitz.core.project.store import open_project
from kibitz.models.hand.card_book import CardBook

Modifier = Qt.KeyboardModifier


@pytest.fixture
def editing(user, store):
    user.open(store.project.folder)
    return user


def drag_top_lane(user, start_s, end_s, held=Modifier.NoModifier):
    timeline = user.workspace.timeline
    strip = timeline.strip(0)
    start, end = (
        QPoint(round(strip.x(t)), round(strip.box.center().y())) for t in (start_s, end_s)
    )
    drag(timeline, start, end, held=held)


def covered(user):
    project = open_project(user.session.project.folder)
    return [round(edge) for span in project.covered(project.recording("match0")) for edge in span]


def test_covered_spans_are_cleared_marked_and_trimmed(editing):
    drag_top_lane(editing, 10, 31, Modifier.AltModifier)
    drag_top_lane(editing, 16, 19, Modifier.ShiftModifier)
    drag_top_lane(editing, 31, 40)
    assert covered(editing) == [2, 10, 16, 19, 40, 59]
    editing.keys("U", "U", "U")
    assert covered(editing) == [2, 59]


def test_many_labels_are_selected_and_shifted_in_one_step(editing):
    before = editing.saved
    drag_top_lane(editing, 4, 12, Modifier.ControlModifier)
    drag_top_lane(editing, 8.2, 9.3)
    editing.keys("Ctrl+Shift+Left")
    assert [event.t for event in editing.saved[:5]] == pytest.approx([2.2, 6.0, 9.0, 12.0, 14.2])
    editing.keys("U", "U")
    assert editing.saved == before


def test_the_table_filters_and_sorts_and_edits_what_it_shows(editing):
    panel = editing.workspace.panels["Events"]
    last_ice = [event for event in editing.saved if event.action_id == "ice"][-1]
    QTest.keyClicks(panel.filter, "ICE")
    panel.table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    editing.click_row(panel.table, 0)
    editing.keys("Del")
    assert last_ice not in editing.saved
    assert len(editing.saved) == 19


def test_a_click_made_late_during_playback_snaps_back_undoably(editing):
    move = editing.saved[0]
    editing.keys("Down", "Del")
    editing.seek(move.t + 0.4)
    editing.session.playhead.speed = 0.25
    editing.keys("Space")
    editing.click(move.point_px)
    editing.keys("1")
    editing.until(lambda: editing.saved[0].t == pytest.approx(move.t))
    editing.keys("U")
    assert editing.saved[0].t == pytest.approx(move.t + 0.4)


def test_the_top_row_labels_on_azerty(editing):
    editing.click((50, 50))
    editing.keys("É")
    assert editing.saved[0].action_id == "ice"


def test_a_rebound_key_and_the_place_in_the_video_are_there_next_time(editing, store):
    sheet = KeysSheet(editing.workspace, editing.workspace.commands)
    sheet.boxes["forward_second"].setKeySequence(QKeySequence("L"))
    sheet.close()
    editing.keys("L", "L", "Ctrl+W")
    editing.open(store.project.folder)
    editing.shows(2.0)
    editing.keys("L")
    editing.shows(3.0)


def test_a_thumbnail_follows_the_mouse_over_the_timeline(editing):
    timeline = editing.workspace.timeline
    QTest.mouseMove(timeline, QPoint(300, 5))
    editing.until(timeline.thumbnail.isVisible)
    assert timeline.thumbnail.pixmap().height() == 150


def test_an_imported_label_with_no_place_gets_one_from_a_click(editing, tmp_path):
    (path := tmp_path / "boris.csv").write_text("Time,Behavior\n0.4,ice\n")
    editing.window.open_paths([path])
    editing.until(lambda: len(editing.saved) == 21)
    editing.keys("Down")
    editing.click((60, 70))
    assert (editing.saved[0].t, editing.saved[0].point_px) == (
        0.4,
        pytest.approx((60, 70), abs=0.5),
    )


def test_new_cards_are_named_once_and_the_same_name_merges_them(editing):
    slots = view_of(painter.paint(Duel.deal(0)), painter.REGIONS).slots
    book = CardBook(editing.session.project)
    plays = [Event(n / 10, book.action_of(book.add(slots[n]))) for n in range(3)]
    editing.session.document.apply("Play", partial(edits.add_events, name="match0", events=plays))
    dialog = NamingDialog(
        editing.window, editing.session.document, editing.session.proposal_reviewer
    )
    for box, name in zip(dialog.names.values(), ["golem", "ice", "golem"], strict=True):
        QTest.keyClicks(box, name)
    dialog.accept()
    assert [event.action_id for event in editing.saved[:3]] == ["golem", "ice", "golem"]
    assert sorted(CardBook(editing.session.project).pictures()) == ["golem", "ice"]


def test_found_matches_get_a_lane_where_they_can_be_corrected(editing):
    editing.workspace.commands["find_matches"].trigger()
    editing.until(lambda: editing.session.playhead.recording.matches)
    drag_top_lane(editing, 24, 30, Modifier.AltModifier)  # the top lane is now the matches'
    assert covered(editing) == [2, 23, 32, 59]
