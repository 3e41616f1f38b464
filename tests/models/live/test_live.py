import json

import numpy as np
import pytest

from kibitz.core.desktop.screen import Screenshot
from kibitz.core.geometry import Rect
from kibitz.core.media.state import state_at
from kibitz.core.media.video import Video
from kibitz.core.media.writer import Encoder
from kibitz.core.progress import silent
from kibitz.core.project import edits
from kibitz.core.project.events import Event
from kibitz.models.live.adviser import LiveAdviser
from kibitz.models.live.capture_loop import CaptureLoop, LiveOptions
from kibitz.models.live.clicks import labelled
from kibitz.models.live.recent import RecentViews
from kibitz.models.live.recording import LiveRecording, finished_recordings
from kibitz.models.runs.checkpoints import load_run


def test_a_take_joins_the_project_with_true_times_labels_and_coverage(store):
    pixels, rect = np.zeros((200, 140, 3), np.uint8), Rect(0, 0, 140, 200)
    take = LiveRecording(
        store.project, Screenshot(50.0, pixels, rect), store.project.settings.regions
    )
    for at_s in (50.0, 50.031, 58.5, 70.0):
        while not take.add_frame(Screenshot(at_s, pixels, rect)):
            pass
    take.uncover((5, 9))
    take.close()
    project = next(finished_recordings(store.project)).add_to(store.project)
    recording = project.settings.recordings[-1]
    clicked = [Event(t, "fire", 50, 50, extra={"by": "mouse"}) for t in (1, 19)]
    project = edits.add_events(project, recording.name, clicked)
    assert (project.covered(recording), recording.regions) == ([(1, 5), (9, 19)], None)
    mended = edits.add_events(project, recording.name, [Event(8, "ice")])
    assert mended.covered(recording) == [(1, 19)]
    with Video(project.video_path(recording)) as video:
        assert video.times_s == pytest.approx([0, 0.031, 8.5, 20])


def test_a_take_left_by_the_first_release_keeps_its_labels(store):
    shot = Screenshot(0, np.zeros((200, 140, 3), np.uint8), Rect(0, 0, 140, 200))
    (take := LiveRecording(store.project, shot, None)).add_frame(shot)
    take.close()
    event = Event(0, "fire", 50, 50, extra={"by": "mouse"})
    slate = {"regions": None, "events": [event.line], "uncovered": [], "format": 1}
    next(store.project.folder.glob(".takes/*.json")).write_text(json.dumps(slate))
    found = labelled(store.project, next(finished_recordings(store.project)), silent)
    assert found.inspected.labels.events == (event,)


class Flicker:
    """A camera that needs no screen."""

    def __init__(self):
        self.grabs = 0

    def grab(self):
        self.grabs += 1
        return Screenshot(
            self.grabs / 30, np.full((200, 140, 3), self.grabs, np.uint8), Rect(0, 0, 140, 200)
        )


def test_a_full_disk_ends_the_recording_but_not_the_watching(store, monkeypatch):
    write, endings, sights = Encoder.write, [], []

    def fills_up(encoder, t, pixels):
        if t > 0.3:
            raise OSError(28, "No space left on device", "the video")
        write(encoder, t, pixels)

    monkeypatch.setattr(Encoder, "write", fills_up)
    options = LiveOptions(store.project, record=True, states_per_s=30)
    CaptureLoop(Flicker(), endings.append).watch(
        lambda: None if endings and len(sights) > 20 else options, sights.append
    )
    assert endings == ["the video: No space left on device"]
    assert sights[-1].shot
    assert next(finished_recordings(store.project)).inspected.video.duration_s > 0.1


@pytest.mark.xdist_group("trained")
def test_live_states_are_those_of_training_and_a_menu_gets_no_suggestion(trained, matches):
    run, regions = load_run(trained.project), trained.project.settings.regions
    adviser, building = (
        LiveAdviser(run.policy, run.info.display_rule(trained.project.settings)),
        RecentViews(),
    )
    with Video(matches[4]) as video:
        for t in (0.6, 0.8, 0.83, 1.0, 1.2, 1.4):
            state = building.state(t, video.frame_at(t), regions)
            advice = adviser.advise(t, video.frame_at(t), regions)
        assert np.array_equal(state.tensor(), state_at(video, regions, 1.4).tensor())
    assert (advice.act, advice.is_silenced) == (True, False)
    advice = adviser.advise(1.5, np.full((200, 140, 3), (30, 30, 160), np.uint8), regions)
    assert (advice.act, advice.is_silenced) == (False, True)
