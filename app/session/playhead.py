"""Which recording is open and which frame of it shows. Decoding is done on a worker."""

import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from kibitz.app.jobs.latest import Latest
from kibitz.app.session.document import Document
from kibitz.core.arrays import Pixels
from kibitz.core.geometry import Regions, Size
from kibitz.core.media.video import Video
from kibitz.core.project.coverage import Span
from kibitz.core.project.events import Event
from kibitz.core.project.locating import open_recording
from kibitz.core.project.settings import Recording

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0)
CLOCK_MS = 8


@dataclass(frozen=True, eq=False)
class Frame:
    number: int
    t: float
    pixels: Pixels


class Playhead(QObject):
    """The open recording, the time in it, and its playback."""

    recording_changed = Signal()
    moved = Signal()
    """`t` has changed. The frame follows when it is decoded."""
    frame_changed = Signal()
    playing_changed = Signal()
    warned = Signal(str)
    failed = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.recording: Recording | None = None
        self.frame: Frame | None = None
        """What is on screen. A click belongs to this one, not to the one being decoded."""
        self.t = 0.0
        self.speed = 1.0
        self._video: Video | None = None
        self._open_files = ExitStack()
        self._asked: int | None = None
        self._ticked_at = 0.0
        self._looping: Span | None = None
        self._worker = Latest("decoder")
        self._worker.failed.connect(self.failed)
        self._worker.failed.connect(self.pause)
        self._clock = QTimer(self, interval=CLOCK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._clock.timeout.connect(self._tick)
        document.settings_changed.connect(self._follow_project)

    @property
    def playing(self) -> bool:
        return self._clock.isActive()

    @property
    def events(self) -> tuple[Event, ...]:
        return self._document.project.events.get(self.recording.name, ()) if self.recording else ()

    @property
    def regions(self) -> Regions | None:
        project, size = self._document.project, self.frame_size
        own = self.recording.regions if self.recording else project.settings.live_regions
        return project.regions_on(size, own) if size else None

    @property
    def frame_size(self) -> Size | None:
        if self.recording:
            return self.recording.frame_size
        return (self.frame.pixels.shape[1], self.frame.pixels.shape[0]) if self.frame else None

    @property
    def on_screen(self) -> bool:
        """Return whether the frame is of the screen, and not of a recording."""
        return self.frame is not None and self.recording is None

    def show_screen(self, pixels: Pixels) -> None:
        if self.recording is None:
            size, self.frame = self.frame_size, Frame(0, 0.0, pixels)
            if size != self.frame_size:
                self.recording_changed.emit()
            self.frame_changed.emit()

    def open(self, recording: Recording | None, t: float = 0.0) -> None:
        self.pause()
        self._worker.forget(self._open_files.close)
        self.recording, self.t = recording, t
        self.frame = self._video = self._asked = None
        if recording:
            project, files = self._document.project, self._open_files
            self._worker.submit(
                lambda: files.enter_context(open_recording(project, recording)), self._opened
            )
        self.recording_changed.emit()
        self.frame_changed.emit()
        self.moved.emit()

    def seek(self, t: float) -> None:
        if self.recording:
            self.t = min(max(t, 0.0), self.recording.duration_s)
            self._ask()
            self.moved.emit()

    def skip(self, seconds: float) -> None:
        self.seek(self.t + seconds)

    def step(self, frames: int) -> None:
        self.pause()
        if video := self._video:
            number = int(np.clip(video.number_at(self.t) + frames, 0, len(video) - 1))
            self.seek(float(video.times_s[number]))

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self._video:
            if self.t >= self._video.duration_s:
                self.seek(0)
            self._ticked_at = time.monotonic()
            self._clock.start()
            self.playing_changed.emit()

    def loop(self, span: Span) -> None:
        """Play a span again and again, until paused."""
        self.pause()
        self.seek(span[0])
        self.toggle()
        self._looping = span

    def snapped(self, t: float) -> float:
        """Return the time of the frame that shows at `t`."""
        video = self._video
        return round(float(video.times_s[video.number_at(t)]) if video else max(t, 0), 6)

    def pause(self) -> None:
        self._looping = None
        if self.playing:
            self._clock.stop()
            self.playing_changed.emit()

    def close(self) -> None:
        self._clock.stop()
        self._worker.forget(self._open_files.close)
        self._worker.close()

    def _opened(self, video: Video) -> None:
        self._video = video
        if video.warning:
            self.warned.emit(video.warning)
        if self._looping:
            self.loop(self._looping)
        self._ask()

    def _ask(self) -> None:
        if (video := self._video) and (number := video.number_at(self.t)) != self._asked:
            self._asked = number
            self._worker.submit(partial(_decode, video, number), self._show)

    def _show(self, frame: Frame) -> None:
        self.frame = frame
        self.frame_changed.emit()

    def _tick(self) -> None:
        now = time.monotonic()
        self.skip((now - self._ticked_at) * self.speed)
        self._ticked_at = now
        at_end = self.recording and self.t >= self.recording.duration_s
        if self._looping and (at_end or self.t >= self._looping[1]):
            self.seek(self._looping[0])
        elif at_end:
            self.pause()

    def _follow_project(self) -> None:
        project, old = self._document.project, self.recording
        new = project.recording_with(old.fingerprint) if old else None
        if old and new and new.name == old.name and (self._video or new.path == old.path):
            self.recording = new
        elif not self.on_screen:
            self.open(new or next(iter(project.settings.recordings), None))


def _decode(video: Video, number: int) -> Frame:
    return Frame(number, float(video.times_s[number]), np.ascontiguousarray(video.frame(number)))
