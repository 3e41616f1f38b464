import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QSlider

from kibitz.core.media.video import Video
from kibitz.core.project.store import open_project

pytestmark = pytest.mark.xdist_group("trained")


@pytest.fixture
def reviewing(user, trained):
    user.open(trained.project.folder)
    user.until(
        lambda: (
            user.session.run_reviewer.review
            and len(user.session.run_reviewer.review.comparisons) == 20
        )
    )
    return user


def advised_at(user, t):
    user.seek(t)
    user.until(
        lambda: (
            user.session.run_reviewer.advice
            and user.session.run_reviewer.advice.prediction.t == pytest.approx(t)
        )
    )


def test_a_key_jumps_to_a_disagreement(reviewing):
    user = reviewing
    user.keys("Down", "7")
    user.until(lambda: user.session.run_reviewer.review.comparisons[0].move.action_id == "action_7")
    user.keys("Ctrl+Left")
    user.shows(1.4)


def test_each_layer_has_a_key_and_the_inspector_shows_the_input(reviewing):
    user, panel = reviewing, reviewing.workspace.show_dock("Review")
    advised_at(user, 4.4)
    for key in "1234":
        before = user.canvas.grab().toImage()
        user.keys(f"Ctrl+{key}")
        assert user.canvas.grab().toImage() != before
    now, past, change = panel.inspector.pictures()
    assert np.array_equal(now, user.session.run_reviewer.state.now.board)
    assert np.abs(2 * change.astype(int) - 255 - (now.astype(int) - past)).max() <= 1
    assert panel.ranked.topLevelItem(0).text(0) == user.saved[1].action_id
    roles = user.workspace.panels["Recordings"].tree
    assert sorted(roles.topLevelItem(n).text(1) for n in range(4)) == ["held out", *["trained"] * 3]


def test_the_slider_sets_the_threshold_for_the_whole_project(reviewing):
    user, before = reviewing, reviewing.session.loader.rule.threshold
    QTest.keyClick(user.workspace.show_dock("Review").findChild(QSlider), Qt.Key.Key_Home)
    assert open_project(user.session.project.folder).settings.suggestions_per_min == 1
    assert user.session.loader.rule.threshold > before


def test_the_scorecard_leads_with_three_figures_and_folds_the_rest(reviewing):
    card = reviewing.workspace.show_dock("Train").scorecard
    assert all(title in card.headlines.text() for title in ("What", "Where", "When"))
    assert not card.figures.isVisible()
    card.unfold.click()
    assert card.figures.isVisible()


def test_a_picture_and_a_video_are_exported(reviewing, tmp_path, monkeypatch):
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))
    reviewing.keys("Ctrl+E", "Ctrl+Shift+E")
    reviewing.until(lambda: (tmp_path / "out.png").exists() and (tmp_path / "out.mp4").exists())
    with Video(tmp_path / "out.mp4") as video:
        assert len(video) == 300
