"""Moving a label that was clicked late, while the video played, back to its move."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from kibitz.app.jobs.job import Job, Jobs
from kibitz.app.session.document import Document
from kibitz.app.session.playhead import Playhead
from kibitz.core.project import edits
from kibitz.core.project.events import Event
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.workflows.snap import snapped_time


class Snapper(QObject):
    """The task that moves a late click's label back to the time of its move."""

    said = Signal(str)

    def __init__(self, document: Document, playhead: Playhead, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._playhead, self._jobs = document, playhead, jobs
        self.enabled = True

    def snap(self, event: Event) -> None:
        """Move a label back to its move, in the background.

        The label is saved first, so that this is its own undo step and can lose nothing.
        """
        project, recording, regions = (
            self._document.project,
            self._playhead.recording,
            self._playhead.regions,
        )
        if not (self.enabled and recording and regions):
            return

        def work(_: Job) -> float | None:
            return snapped_time(project, CachedRecording.of(project, recording), event)

        def move(t: float | None) -> None:
            if (
                t is not None
                and t < event.t - 1e-3
                and event in self._document.project.events.get(recording.name, ())
            ):
                edit = partial(
                    edits.replace_events,
                    name=recording.name,
                    old=[event],
                    new=[replace(event, t=round(t, 6))],
                )
                if self._document.apply("Snap", edit):
                    self.said.emit(
                        f"Snapped {event.action_id} back {event.t - t:.2f} s. U undoes it."
                    )

        self._jobs.start("Snapping", work, move)
