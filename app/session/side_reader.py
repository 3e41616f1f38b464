"""A second reader of the open recording, for work that must not disturb the playhead's."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import TypeVar

from kibitz.app.jobs.latest import Latest
from kibitz.app.session.document import Document
from kibitz.app.session.playhead import Playhead
from kibitz.core.media.video import Video
from kibitz.core.project.locating import open_recording

T = TypeVar("T")


class SideReader(Latest):
    """A worker with its own copy of the open video, for thumbnails and crops."""

    def __init__(self, name: str, document: Document, playhead: Playhead) -> None:
        super().__init__(name)
        self._document, self._playhead, self._open_files = document, playhead, ExitStack()
        self._video: Callable[[], Video] | None = None
        playhead.recording_changed.connect(self._let_go)

    def read(self, work: Callable[[Video], T], on_done: Callable[[T], object]) -> None:
        """Run `work` on the open recording's video, on the worker. The newest request wins."""
        project, recording, files = (
            self._document.project,
            self._playhead.recording,
            self._open_files,
        )
        if recording:
            video = self._video = self._video or cache(
                lambda: files.enter_context(open_recording(project, recording, cache_bytes=0))
            )
            self.submit(lambda: work(video()), on_done)

    def close(self) -> None:
        self._let_go()
        super().close()

    def _let_go(self) -> None:
        self._video = None
        self.forget(self._open_files.close)
