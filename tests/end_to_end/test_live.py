import time

import numpy as np
import pytest
from support import chase, desk
from support.desk import Desk, eventually, lines_of, play_duel, stop

from kibitz.core.duel import painter
from kibitz.core.geometry import Rect
from kibitz.core.media.video import Video
from kibitz.core.project.settings import Settings
from kibitz.core.project.store import ProjectStore, open_project
from kibitz.models.live.recording import finished_recordings
from kibitz.models.live.shown import read_shown

pytestmark = pytest.mark.skipif(not desk.AVAILABLE, reason="needs Xvfb, openbox, xcompmgr, xdotool")
uses_trained = pytest.mark.xdist_group("trained")
BIG = (420, 600)


def is_drawn_on(pixels):
    """Chase has no yellow in it; a suggestion's heatmap has."""
    red, green, blue = np.moveaxis(pixels.astype(int), 2, 0)
    return ((green > 150) & (red > blue + 70) & (green > blue + 50)).sum() > 10


def newest_recording(folder):
    project = open_project(folder)
    recording = project.settings.recordings[-1]
    return project, recording, Video(project.video_path(recording))


@uses_trained
@pytest.mark.parametrize("scale", [1, 1.5])
def test_the_overlay_shows_lets_clicks_through_follows_the_game_and_is_never_recorded(
    trained, matches, scale
):
    with Desk(compositor=True, scale=scale) as at:
        game, rect = at.play(matches[4], BIG)
        live, how = at.live(trained.project.folder, "--region", rect, "--record")
        assert "Overlay: the game's own window is read" in how
        eventually(lambda: is_drawn_on(at.screenshot(rect)))
        at.xdo("mousemove", rect.x + 200, rect.y + 300, "click", 1)
        assert lines_of(game.stdout.readline() + game.stdout.readline())[1] == {"click": [200, 300]}
        assert at.xdo("getactivewindow", "getwindowname") == "Game"
        moved = at.place("Game", 850, 100)
        eventually(lambda: is_drawn_on(at.screenshot(moved)))
        stop(live)
    project, recording, video = newest_recording(trained.project.folder)
    with video:
        assert video.size == BIG
        assert not any(is_drawn_on(frame) for _, frame in video.frames(range(len(video))))
    assert {each.action_id for each in read_shown(project, recording.name)} <= {"fire", "ice"}
    assert read_shown(project, recording.name)


@uses_trained
def test_with_no_compositor_a_side_window_shows_it_and_the_game_stays_bare(trained, matches):
    with Desk(compositor=False) as at:
        _, rect = at.play(matches[4], BIG)
        live, how = at.live(trained.project.folder, "--window", "game", "--jsonl")
        assert "Side window: no compositor" in how
        beside = Rect(rect.right + 20, 0, 400, 800)
        marks, lines = Rect(rect.x - 10, rect.y, 8, rect.height), []

        def suggests():
            lines.extend(lines_of(live.stdout.readline()))
            return is_drawn_on(at.screenshot(beside)) and at.screenshot(marks).any()

        eventually(suggests)
        assert not is_drawn_on(at.screenshot(rect))
        stop(live)
    assert any(line["act"] for line in lines)
    assert all(line["familiar"] and line["latency_ms"] > 0 for line in lines)


def test_real_plays_become_labels_and_cancelled_ones_do_not(tmp_path):
    ProjectStore.create(tmp_path, Settings(regions=painter.REGIONS))
    with Desk(compositor=True) as at:
        game, rect = at.duel("--seed", 3, "--speed", 2)
        live, _ = at.live(tmp_path, "--window", "Duel", "--label")
        eventually(lambda: list(tmp_path.glob("videos/*.mkv")))
        time.sleep(1)
        play_duel(at, rect, seed=3, plays=6, cancelled=3, speed=2)
        stop(live)
        truth = lines_of(stop(game))
    project, recording, video = newest_recording(tmp_path)
    video.close()
    events = project.events[recording.name]
    assert len(events) == len(truth) == 6
    for event, play in zip(events, truth, strict=True):
        assert event.point_px == pytest.approx(painter.BOARD.to_pixels(play["board_xy"]), abs=2)
    names = {
        (event.action_id, play["action_id"]) for event, play in zip(events, truth, strict=True)
    }
    assert len(names) == len({name for name, _ in names}) == len({name for _, name in names})


def test_a_recording_survives_a_kill_and_needs_no_model(tmp_path, matches):
    store = ProjectStore.create(tmp_path)
    with Desk(compositor=False) as at:
        _, rect = at.play(matches[0], chase.SIZE)
        live, _ = at.live(tmp_path, "--region", rect, "--record")
        eventually(lambda: sum(path.stat().st_size for path in tmp_path.glob("videos/*")) > 8000)
        assert not list(finished_recordings(store.project))
        live.kill()
        live.wait()
    (take,) = finished_recordings(store.project)
    store.apply("Recover", take.add_to)
    take.forget()
    assert store.project.settings.recordings[0].duration_s > 0.3
    assert not list(finished_recordings(store.project))


def test_the_doctor_reports_and_a_region_off_screen_is_refused(tmp_path, store):
    with Desk(compositor=True, scale=2) as at:
        report = at.kibitz("doctor").communicate(timeout=60)[0]
        refused = at.kibitz("live", store.project.folder, "--record", "--region", "-50,0,140,200")
        assert "partly off the screen" in refused.communicate(timeout=60)[1]
    assert refused.returncode == 2
    assert [line[:2] for line in report.splitlines()] == ["ok"] * 6, report
