from dataclasses import replace

import cv2
import numpy as np
import pytest
from support import cards, chase
from support.cards import Game

from kibitz.core.geometry import Rect, Regions
from kibitz.core.media.video import Video
from kibitz.core.media.writer import write_video
from kibitz.core.project.events import Event
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.workflows.snap import release_time, snapped_time

PLACE, RELEASE_S = (100, 100), 2.0


def draw(t, hover_s, impact_s):
    frame = np.full((300, 200, 3), (60, 100, 60), np.uint8)
    since_s = t - RELEASE_S + 1e-6
    if hover_s is not None and since_s < 0:
        to_go = max(-since_s - hover_s, 0)
        cv2.circle(frame, (PLACE[0], round(PLACE[1] + 300 * to_go)), 10, (220, 220, 220), -1)
    elif since_s >= 0:
        cv2.circle(frame, PLACE, 8, (250, 60, 40), -1)
    if impact_s and since_s >= impact_s:
        cv2.circle(frame, PLACE, 25, (255, 240, 120), -1)
    return frame


@pytest.mark.parametrize(("hover_s", "impact_s"), [(None, None), (0.2, None), (0, None)])
def test_a_late_click_goes_to_the_release_and_not_to_the_drag(tmp_path, hover_s, impact_s):
    write_video(
        path := tmp_path / "v.mp4",
        (200, 300),
        ((n / 30, draw(n / 30, hover_s, impact_s)) for n in range(120)),
    )
    regions = Regions(Rect(0, 0, 200, 300))
    with Video(path) as video:
        assert release_time(video, regions, Event(RELEASE_S + 0.5, "a", *PLACE)) == pytest.approx(
            RELEASE_S, abs=0.035
        )
        assert release_time(video, regions, Event(3.8, "a", *PLACE)) is None


def clip(tmp_path, paint):
    write_video(
        path := tmp_path / "v.mp4", (200, 300), ((n / 30, paint(n / 30)) for n in range(120))
    )
    return Video(path)


def test_a_flash_before_the_release_does_not_draw_the_label(tmp_path):
    def paint(t):
        frame = draw(t, None, None)
        return cv2.circle(frame, PLACE, 14, (255, 255, 255), -1) if 1.4 <= t < 1.55 else frame

    with clip(tmp_path, paint) as video:
        t = release_time(video, Regions(Rect(0, 0, 200, 300)), Event(RELEASE_S + 0.1, "a", *PLACE))
    assert t == pytest.approx(RELEASE_S, abs=0.035)


def test_with_two_onsets_and_no_gauge_the_label_stays(tmp_path):
    with clip(tmp_path, lambda t: draw(t, None, 0.3)) as video:
        late = Event(RELEASE_S + 0.5, "a", *PLACE)
        assert release_time(video, Regions(Rect(0, 0, 200, 300)), late) is None


@pytest.mark.parametrize("game", [Game(drag_share=0.6, turns=8), Game(fixed=True, turns=8)])
def test_the_hand_gives_the_release_of_a_dragged_card(tmp_path, game):
    video = game.write(tmp_path / "v.mp4", 0)
    project = chase.make_project(tmp_path / "p", [video], cards.REGIONS).project
    recording = CachedRecording.of(project, project.recording("v"))
    late = [replace(move, t=move.t + 0.6) for move in recording.moves]
    snapped_s = [snapped_time(project, replace(recording, events=(e,)), e) for e in late]
    assert snapped_s == pytest.approx(recording.releases_s)
    # A play that has its label draws no second one.
    assert {snapped_time(project, recording, each) for each in late} == {None}


def test_a_dragged_card_that_vanishes_at_its_release_is_no_flash(tmp_path):
    def paint(t):
        return draw(t, 0.1, None) if t < RELEASE_S - 1e-6 else draw(0, None, None)

    with clip(tmp_path, paint) as video:
        t = release_time(video, Regions(Rect(0, 0, 200, 300)), Event(RELEASE_S + 0.3, "a", *PLACE))
    assert t == pytest.approx(RELEASE_S, abs=0.035)
