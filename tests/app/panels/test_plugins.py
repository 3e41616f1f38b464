import multiprocessing
import re
import sys
from functools import partial

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QFileDialog, QFormLayout, QLabel
from support import ROOT
from support.grabber import go_live

from kibitz.app.layers.marks import pixels_of
from kibitz.app.widgets import theme
from kibitz.core.plugins import plugin_folder
from kibitz.core.project import edits
from kibitz.core.project.events import Event
from kibitz.core.project.store import open_project

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/plugins.md").read_text("utf-8"), re.S)
PLAIN = """
import os, time
from kibitz.app.panels.api import PanelSpec, widgets

def count(progress):
    while True:
        yield os.getpid()
        time.sleep(0.01)

def pid(progress): return os.getpid()
def hang(progress):
    yield os.getpid()
    time.sleep(600)
def die(progress): os._exit(1)
def divide(*_): return 1 / 0

PANEL = PanelSpec("plain", "Plain", lambda host: widgets.label("hello"))
"""


def install(name, source, folder=None):
    folder = folder or plugin_folder()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(source, encoding="utf-8")


def has_colour(widget, colour):
    return (pixels_of(widget.grab().toImage()) == QColor(colour).getRgb()[:3]).all(axis=2).any()


@pytest.fixture
def dock(user, store):
    install("plain.py", PLAIN)
    user.open(store.project.folder)
    return user.open_panel("plain")


@pytest.fixture
def plain(dock):
    return sys.modules["kibitz.core.plugins.plain"]


def test_the_manuals_example_runs_and_leaves_nothing_behind(user, store):
    install("tempo.py", EXAMPLES[0])
    user.open(store.project.folder)
    user.seek(3.4)
    bare = user.canvas.grab().toImage()
    dock = user.open_panel("tempo")
    user.until(lambda: dock.panel.findChild(QLabel).text() == "19 long pauses")
    assert has_colour(user.workspace.timeline, theme.MIDDLING)
    assert len(user.session.scenes.current().plugin_layers) == 1
    dock.close()
    user.until(lambda: user.canvas.grab().toImage() == bare)
    assert not has_colour(user.workspace.timeline, theme.MIDDLING)
    assert not multiprocessing.active_children()


def test_plugins_settings_are_edited_in_the_dialog_saved_and_undone(user, store):
    install("tempo.py", EXAMPLES[0])
    user.open(store.project.folder)
    status = user.open_panel("tempo").panel.findChild(QLabel)

    def fill_in():
        dialog = QApplication.activeModalWidget()
        form = dialog.findChild(QFormLayout)
        titles = {each.text(): each for each in dialog.findChildren(QLabel)}

        def field(title):
            row = form.getWidgetPosition(titles[title])[0]
            return form.itemAt(row, QFormLayout.ItemRole.FieldRole).widget()

        field("Seconds in a long pause").setValue(50)
        field("Plays before a card returns").setValue(0)
        field("Rules plug-in").setCurrentText("duel")
        dialog.accept()

    def saved():
        settings = open_project(store.project.folder).settings
        return settings.plugins, settings.cycle, settings.rules

    QTimer.singleShot(0, fill_in)
    user.workspace.commands["settings"].trigger()
    assert saved() == ({"tempo.pause_s": 50}, 0, "duel")
    user.until(lambda: status.text() == "0 long pauses")
    user.session.document.undo()
    assert saved() == ({}, None, None)


@pytest.mark.parametrize("stored", [500, 0, 2**40, 2.5, "five"])
def test_the_dialog_keeps_what_it_cannot_show_and_opens_past_a_broken_row(user, store, stored):
    install("tempo.py", EXAMPLES[0])
    broken = 'widgets.label("hello"), [ChoiceSetting("plain.a", "A", divide)]'
    source = PLAIN.replace('widgets.label("hello")', broken)
    install("plain.py", source.replace("import PanelSpec", "import ChoiceSetting, PanelSpec"))
    store.apply("Set", partial(edits.set_value, key="tempo.pause_s", value=stored))
    user.open(store.project.folder)
    texts = []

    def accept():
        dialog = QApplication.activeModalWidget()
        texts.extend(each.text() for each in dialog.findChildren(QLabel))
        dialog.accept()

    QTimer.singleShot(0, accept)
    user.workspace.commands["settings"].trigger()
    assert any("ZeroDivisionError" in each for each in texts)
    assert open_project(store.project.folder).settings.plugins == {"tempo.pause_s": stored}


def test_the_manuals_command_runs_and_a_broken_one_harms_no_other(kibitz, store):
    install("count.py", EXAMPLES[1])
    install("wrong.py", "COMMAND = 1 / 0")
    install("export.py", "COMMAND = print")
    assert kibitz("count", store.project.folder)[:2] == (0, "match0: 20\n")
    assert kibitz("export", store.project.folder, "match0")[1].count("action_id") == 20
    code, _, error = kibitz("wrong", "anything", "--at", 3)
    assert code == 2 and "plug-in 'wrong': ZeroDivisionError" in error
    code, listed, _ = kibitz("--help")
    assert code == 0 and "Count each recording's labels" in listed


def test_a_project_cannot_bring_a_plugin(user, store):
    for folder in (store.project.folder, store.project.folder / "plugins"):
        install("plain.py", PLAIN, folder)
    user.open(store.project.folder)
    assert "plain" not in user.workspace.plugins
    assert {"formation", "phases"} <= user.workspace.plugins.keys()


def test_a_floating_panel_is_restored_and_a_closed_one_is_never_made(user, store, dock):
    dock.setFloating(True)
    user.keys("Ctrl+W")
    user.open(store.project.folder)
    docks = user.workspace.plugins
    user.until(lambda: docks["plain"].panel)
    assert docks["plain"].isFloating()
    assert [name for name, each in docks.items() if each.host] == ["plain"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def (", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("panel = 3", "must be a PanelSpec"),
        (PLAIN.replace('"plain"', '"../up"'), "lower-case letters"),
        (PLAIN.replace('"plain"', '"phases"'), "another panel has the id"),
        (PLAIN.replace('widgets.label("hello")', "divide()"), "ZeroDivisionError"),
        (EXAMPLES[0].replace("tempo.pause_s", "lead_s"), "must start with 'tempo.'"),
        (PLAIN.replace('widgets.label("hello")', "None"), "must return a QWidget"),
    ],
    ids=range(8),
)
def test_a_broken_plugin_says_why_in_its_own_dock(user, store, source, cause):
    install("mine.py", source)
    user.open(store.project.folder)
    dock = user.open_panel(list(user.workspace.plugins)[-1])
    assert cause in dock.notice.text.text()
    assert not user.window.notice.isVisible()


@pytest.mark.parametrize("where", ["layer", "lane", "slot", "thread", "process", "death"])
def test_a_panel_that_fails_later_harms_nothing_else(user, dock, plain, monkeypatch, where):
    monkeypatch.setattr(sys, "excepthook", lambda _, error, __: user.window.report(error))
    host = dock.host
    {
        "layer": partial(host.show_layer, plain.divide),
        "lane": partial(host.show_lane, plain.divide),
        "slot": partial(host.playhead_moved.connect, plain.divide),
        "thread": partial(host.start_job, "Work", plain.divide, print),
        "process": partial(host.start_job, "Work", plain.divide, print, in_process=True),
        "death": partial(host.start_job, "Work", plain.die, print, in_process=True),
    }[where]()
    user.seek(1.0)
    user.until(dock.notice.isVisible)
    assert ("died" if where == "death" else "ZeroDivisionError") in dock.notice.text.text()
    assert not (user.window.notice.isVisible() or user.session.plugin_layers.layers)
    before = len(user.saved)
    user.keys("N")
    assert len(user.saved) == before + 1


@pytest.mark.parametrize(("work", "survives"), [("count", True), ("hang", False)])
def test_a_new_job_replaces_the_old_whose_process_is_kept_if_it_stops(
    user, dock, plain, work, survives
):
    old, new = [], []
    dock.host.start_stream("Work", getattr(plain, work), old.append, in_process=True)
    user.until(lambda: old)
    dock.host.start_job("Work", plain.pid, new.append, in_process=True)
    seen = len(old)
    user.until(lambda: new)
    assert (new[0] == old[0], len(old)) == (survives, seen)


def test_a_panel_moves_the_playhead_edits_and_keeps_data(user, store, dock):
    host, move = dock.host, Event(0.4, "fire", 30, 40)
    host.seek(1.2)
    user.shows(1.2)
    assert (host.t, host.frame.shape) == (1.2, (200, 140, 3))
    assert host.apply("Add", partial(edits.add_events, name=host.recording.name, events=[move]))
    assert move in user.saved
    user.keys("U")
    assert move not in user.saved
    host.store_data({"names": ["<b>ü"]})
    assert not (host.store_data([1, 2]) or host.store_data({"a": object()}))
    assert host.load_data() == {"names": ["<b>ü"]}
    (path := store.project.folder / "notes/panels/plain.json").write_text("{oops")
    assert not host.store_data({})
    assert "damaged" in dock.notice.text.text()
    assert path.read_text() == "{oops"


@pytest.mark.xdist_group("trained")
def test_live_a_panel_reads_frames_and_suggestions_of_the_newest_run(
    user, trained, matches, monkeypatch
):
    install("plain.py", PLAIN)
    user.open(trained.project.folder)
    host, changes = user.open_panel("plain").host, []
    host.recording_changed.connect(lambda: changes.append(host.is_live))
    go_live(user, monkeypatch, matches[4])
    user.until(lambda: host.advice and host.advice.act)
    assert host.advice.prediction.t == host.t
    assert host.frame.shape == (200, 140, 3)
    host.apply("Rename", partial(edits.rename_action, action_id="fire", new_id="flame"))
    user.until(lambda: host.advice and "flame" in host.advice.prediction.action_ids)
    user.session.live.stop()
    assert changes == [True, False]


def test_a_covered_panel_leaves_the_video_clear(user, dock):
    dock.host.show_layer(lambda *_: None)
    assert user.session.scenes.current().plugin_layers
    user.workspace.show_dock("Events")
    user.until(lambda: not dock.host.on_screen)
    assert user.session.plugin_layers.layers and not user.session.scenes.current().plugin_layers


def test_an_error_goes_when_its_job_is_tried_again(user, dock, plain):
    dock.host.start_job("Work", plain.divide, print)
    user.until(dock.notice.isVisible)
    dock.host.start_job("Work", plain.pid, print)
    assert not dock.notice.isVisible()


def test_an_export_cannot_replace_the_projects_own_file(user, store, dock, monkeypatch):
    typed = str(store.project.folder / "kibitz")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (typed, ""))
    assert dock.host.choose_target("result.json") is None
    assert "another name" in user.window.notice.text.text()
    assert dock.host.choose_target("result.csv").name == "kibitz.csv"


def test_a_closed_panel_can_add_nothing(user, dock, plain):
    host, results = dock.host, []
    dock.close()
    host.show_layer(plain.divide)
    host.show_lane(plain.divide)
    job = host.start_job("Work", plain.pid, results.append, in_process=True)
    user.until(lambda: not job.running)
    assert not (results or user.session.plugin_layers.layers or user.session.plugin_layers.lanes)
