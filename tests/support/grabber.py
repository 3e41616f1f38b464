"""Going live on a video instead of a screen."""

import time

from kibitz.core.desktop.screen import Screenshot
from kibitz.core.geometry import Rect
from kibitz.core.media.video import Video


def go_live(user, monkeypatch, path, from_s=0.0, ready=lambda: True):
    """Once `ready`, each grab is a tenth of a second further on, however slow the machine."""

    class Grabber:
        def __init__(self, *_, **__):
            self._video, self._grabs, self._began_at_s = Video(path), 0, time.perf_counter()

        def __enter__(self):
            return self

        def __exit__(self, *_):
            self._video.close()

        def grab(self):
            self._grabs += bool(ready())
            t = min(from_s + self._grabs / 10, self._video.duration_s)
            at_s = self._began_at_s + 1 + self._grabs / 10
            return Screenshot(at_s, self._video.frame_at(t), Rect(0, 0, *self._video.size))

    monkeypatch.setattr("kibitz.app.session.live.ScreenGrabber", Grabber)
    user.session.live.start(None)
    user.until(lambda: user.session.live.result.shot)
