import cv2
import numpy as np
import pytest

from kibitz.core.media.video import Video
from kibitz.core.media.writer import write_video
from kibitz.core.project.events import Event
from kibitz.core.project.geometry import Rect, Regions
from kibitz.models.workflows.snap import release_time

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


@pytest.mark.parametrize(
    ("hover_s", "impact_s"), [(None, None), (0.2, None), (0, None), (None, 0.3), (0.2, 0.3)]
)
def test_a_late_click_goes_to_the_release_and_not_to_the_drag_or_the_impact(
    tmp_path, hover_s, impact_s
):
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
