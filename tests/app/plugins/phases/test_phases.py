import csv
import json

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog
from support import chase
from support.grabber import go_live

from kibitz.app.plugins.phases.panel import PhasesPanel
from kibitz.core.geometry import Rect, Regions
from kibitz.core.media.writer import write_video
from kibitz.core.project.store import open_project
from kibitz.models.analyses.phases.live import LivePhase
from kibitz.models.analyses.phases.options import PhaseOptions
from kibitz.models.analyses.phases.pitch import pitch_features
from kibitz.models.analyses.phases.workflow import phases_in_project
from kibitz.models.analyses.tracking.tracking import Team, Tracking

PHASE_S, FPS = 20, 5
REGIONS = Regions(chase.BOARD, gauge=Rect(10, 192, 120, 6))
ORDERS = ("top", "bottom", "top"), ("bottom", "top")


def frames(order, seed):
    """Units swarm at one end of the board at a time."""
    rng = np.random.default_rng(seed)
    for number in range(len(order) * PHASE_S * FPS):
        frame = np.full((*chase.SIZE[::-1], 3), (60, 100, 60), np.uint8)
        top = 18 if order[number // (PHASE_S * FPS)] == "top" else 138
        for x, y in rng.integers((18, top), (122, top + 44), (6, 2)).tolist():
            cv2.circle(frame, (x, y), 5, (240, 240, 240), -1)
        frame[192:198, 10 : 20 + 10 * (number % 10)] = 250, 60, 250
        yield number / FPS, frame


@pytest.fixture(scope="module")
def videos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("swarms")
    for seed, order in enumerate(ORDERS):
        write_video(folder / f"game{seed}.mp4", chase.SIZE, frames(order, seed))
        moves = (
            {"t": t, "x": 50, "y": 50, "action_id": f"guard {order[t // PHASE_S]}"}
            for t in range(1, len(order) * PHASE_S, 2)
        )
        (folder / f"game{seed}.jsonl").write_text("\n".join(map(json.dumps, moves)))
    return sorted(folder.glob("*.mp4"))


@pytest.fixture
def folder(tmp_path, videos):
    return chase.make_project(tmp_path / "project", videos, REGIONS).project.folder


@pytest.fixture
def table(tmp_path):
    values = np.random.default_rng(0).normal(size=(300, 3))
    values[100:200, ::2] += 4
    np.savetxt(path := tmp_path / "run.csv", values, "%.4f", ",", header="=a,b,kick", comments="")
    return path


def test_a_table_gives_a_label_for_each_row_and_says_what_marks_a_phase(kibitz, table):
    out, plot = table.with_name("out.csv"), table.with_name("out.png")
    code, text, _ = kibitz(
        "phases", table, "--decisions", "kick", "--json", "--out", out, "--plot", plot
    )
    result = json.loads(text)
    assert (code, result["labels"]) == (0, [0] * 100 + [1] * 100 + [0] * 100)
    assert [(s["start"], s["end"]) for s in result["segments"]] == [
        (0, 100),
        (100, 200),
        (200, 300),
    ]
    assert [mark["feature"] for mark in result["phases"][1]["marks"]] == ["=a"]
    assert result["phases"][1]["played"][0]["mean"] == pytest.approx(4, abs=0.3)
    assert [row["phase"] for row in csv.DictReader(out.read_text().splitlines())] == list("010")
    assert (cv2.imread(str(plot)) == (0xE9, 0xB4, 0x56)).all(axis=2).sum() > 1000
    assert "2 phases in 3 segments" in kibitz("phases", table)[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--window", 50, "--clusters", 4), "run.csv: 300 row(s) are too short"),
        (("--decisions", "dash"), "run.csv: has no column 'dash'"),
        (("--decisions", "1-3"), "run.csv: no state feature ever changes"),
        (("--clusters", 0), "clusters must be 1 to"),
        (("--out", "{}"), "run.csv: is an input"),
    ],
)
def test_a_bad_request_gets_one_line(kibitz, table, arguments, cause):
    before = table.read_bytes()
    code, out, error = kibitz("phases", table, *(str(each).format(table) for each in arguments))
    assert (code, out, error.count("\n"), table.read_bytes()) == (2, "", 1, before)
    assert cause in error


def test_a_kick_counts_for_the_team_at_the_ball():
    times_s = np.arange(100) / 10
    ball = np.column_stack([10 * (times_s - 5).clip(0), np.zeros(100)])
    xy = np.tile([[0.5, 0], [-20, 10], [-50, 0]], (100, 1, 1))
    keepers, names = np.arange(3) == 2, ("a", "b", "c")
    teams = Team("L", "left", names, xy, keepers), Team("R", "right", names, 5 - xy, keepers)
    features = pitch_features("log", Tracking(times_s, ball, teams, np.ones(100, bool)))
    columns = dict(zip(features.names, features.values.T, strict=True))
    assert columns["left kicks/min"].mean() == pytest.approx(6, abs=0.3)  # one in ten seconds
    assert not columns["right kicks/min"].any()
    assert columns["right team's advance"][0] == -(4.5 + 25) / 2


def test_recordings_are_fitted_together_and_a_live_game_is_followed(folder):
    result = phases_in_project(open_project(folder), None, PhaseOptions())
    assert [(each.source[-1], each.phase) for each in result.segments] == list(
        zip("00011", (0, 1, 0, 1, 0), strict=True)
    )
    assert [each.end_t for each in result.segments] == pytest.approx([20, 40, 60, 20, 40], abs=1)
    assert [each.played[0].feature for each in result.phases] == [
        "guard top/min",
        "guard bottom/min",
    ]
    assert result.phases[0].played[0].mean == pytest.approx(30, abs=2)

    live, seen = LivePhase(result.fit.assigner, result.board), {}
    for t, frame in frames(("bottom", "top"), seed=9):
        live.see(t, frame, REGIONS)
        seen[t] = live.phase
    assert (seen[5], seen[19], seen[25], seen[39]) == (1, 1, 0, 0)


def test_the_panel_finds_jumps_names_and_remembers(user, folder, kibitz, monkeypatch, tmp_path):
    def refit(clusters):
        panel.controls.clusters.setValue(clusters)
        QTest.mouseClick(panel.controls.go, Qt.MouseButton.LeftButton)
        user.until(lambda: panel.result and len(panel.result.phases) == clusters)

    user.open(folder)
    dock = user.open_panel("phases")
    panel = dock.findChild(PhasesPanel)
    refit(2)
    user.click_row(panel.legend.list, 1)
    assert user.session.playhead.t == pytest.approx(PHASE_S, abs=1)
    plot = panel.curves.plot
    at_50_s = plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(50, -0.5)))
    QTest.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=at_50_s)
    assert user.session.playhead.t == pytest.approx(50, abs=1)

    user.click_row(panel.legend.list, 1)
    user.keys()
    QTest.mouseClick(panel.legend.name, Qt.MouseButton.LeftButton)
    QTest.keyClicks(panel.legend.name, "=Hold <b>")
    QTest.keyClick(panel.legend.name, Qt.Key.Key_Return)
    target = tmp_path / "out.csv"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(target), ""))
    panel.controls.export.menu().actions()[1].trigger()
    user.until(target.exists)
    assert "game0,1,'=Hold <b>," in target.read_text()

    refit(1)
    assert panel.result.names == ["Phase A"]
    assert "=Hold <b>" in panel.warning.text()
    assert "\n=Hold <b>: " in kibitz("phases", folder, "--clusters", 2)[1]

    refit(2)
    dock.close()
    user.until(lambda: not dock.findChild(PhasesPanel))
    reopened = user.open_panel("phases").findChild(PhasesPanel)
    user.until(lambda: reopened.result)
    assert reopened.legend.list.topLevelItem(1).text(0) == "=Hold <b>"


def test_a_source_that_fails_does_not_inherit_the_last_result(user, folder, tmp_path, monkeypatch):
    user.open(folder)
    dock = user.open_panel("phases")
    panel = dock.findChild(PhasesPanel)
    panel.controls.go.click()
    user.until(lambda: panel.result)
    (bad := tmp_path / "bad.csv").write_text("a,b\nx,y\n")
    monkeypatch.setattr(dock.host, "choose_file", lambda *_: bad)
    panel.controls.file_asked.emit()
    user.until(dock.notice.isVisible)
    assert (panel.result, panel.status.text()) == (None, "")
    assert not (panel.curves.isVisible() or panel.controls.export.isEnabled())


def test_live_the_panel_names_the_current_phase(user, folder, videos, monkeypatch):
    user.open(folder)
    panel = user.open_panel("phases").findChild(PhasesPanel)
    QTest.mouseClick(panel.controls.go, Qt.MouseButton.LeftButton)
    user.until(lambda: panel.result)
    go_live(user, monkeypatch, videos[1])
    user.until(lambda: panel.status.text() == "Live: Phase B")
    user.session.live.stop()
