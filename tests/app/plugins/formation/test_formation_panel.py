import json

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel
from support import formation_teams as teams

from kibitz.app.layers.marks import pixels_of
from kibitz.app.plugins.formation.model import WORK
from kibitz.app.plugins.formation.panel import PointSource
from kibitz.core.project import edits

LEFT = Qt.MouseButton.LeftButton


def picture(widget):
    return pixels_of(widget.grab().toImage())


def test_placements_show_on_the_video_and_follow_the_playhead_and_the_labels(user, store):
    user.open(store.project.folder)
    dock = user.open_panel("formation")
    panel, model = dock.panel, dock.panel.model
    user.until(lambda: model.analysis)
    assert len(model.shapes[0].labels) == 20

    with_layer = picture(user.canvas)
    panel.on_video.setChecked(False)
    assert not np.array_equal(with_layer, picture(user.canvas))

    QTest.mouseClick(panel.scrubber, LEFT)
    user.until(lambda: model.window and abs(model.window[0] - 15) < 1)
    assert abs(user.session.playhead.t - 30) < 1
    assert len(model.shapes[0].labels) == 10

    name = dock.host.recording.name
    dock.host.apply("Clear", lambda each: edits.remove_events(each, name, each.events[name]))
    assert model.analysis is None
    assert any(w.isVisible() and "Label a few" in w.text() for w in panel.findChildren(QLabel))


def test_a_log_is_scrubbed_picked_and_exported(user, store, tmp_path, monkeypatch):
    parts = teams.match((3, 5, 2), (4, 4, 2), 4, 900), teams.match((4, 3, 3), (4, 4, 2), 5, 1200)
    xy, ball = map(np.concatenate, zip(*parts, strict=True))
    user.open(store.project.folder)
    dock = user.open_panel("formation")
    panel, model, sides = dock.panel, dock.panel.model, dock.panel.view.sides
    panel.open_file(teams.save(tmp_path / "a.csv", teams.wide_table(xy, ball)))
    user.until(lambda: model.analysis and model.analysis.positions.tracking)
    assert [sides.tabText(n).split() for n in (0, 1)] == [["Reds", "4-3-3"], ["Blues", "4-4-2"]]

    monkeypatch.setattr(dock.host, "choose_target", lambda name: tmp_path / name)
    panel.exports.actions()[0].trigger()
    user.until((tmp_path / "formation.json").exists)
    assert json.loads((tmp_path / "formation.json").read_text())["teams"][0]["formation"] == "4-3-3"

    QTest.mouseClick(panel.scrubber, LEFT, pos=QPoint(panel.scrubber.width() // 5, 5))
    user.until(lambda: "3-5-2" in sides.tabText(0))
    assert user.session.playhead.t == 0

    panel.follow.setChecked(False)
    user.until(lambda: model.window is None)
    plot, graph = panel.view.plots.graph, model.shapes[0].graph
    picture(plot)  # a plot sets its ranges as it is painted
    top = QPointF(graph.rho.max(), graph.delta.max())
    QTest.mouseClick(
        plot.viewport(), LEFT, pos=plot.mapFromScene(plot.plotItem.vb.mapViewToScene(top))
    )
    user.until(lambda: len(model.shapes[0].clusters) == 2)
    assert "your centres" in panel.view.caption.text()


def test_cancelled_work_says_so_and_starts_again_with_a_new_method(user, store):
    user.open(store.project.folder)
    dock = user.open_panel("formation")
    panel, model = dock.panel, dock.panel.model
    panel.sources.setCurrentIndex(units := list(PointSource).index(PointSource.UNITS))
    panel.sources.activated.emit(units)
    dock.host.cancel(WORK)
    user.until(panel.retry.isVisible)
    assert any(w.isVisible() and "has stopped" in w.text() for w in panel.findChildren(QLabel))
    panel.controls.method.setCurrentIndex(1)
    user.until(lambda: model.analysis)
    assert model.analysis.formations[0].squad.name == "Units"
