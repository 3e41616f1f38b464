"""A run's opinion of a whole recording, five times a second."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.core.media.state import states_at, tick_times
from kibitz.core.progress import Progress, silent
from kibitz.core.project.cache import cache_path, read_arrays, trim_cache, write_arrays
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.models.hand.cards import UNKNOWN
from kibitz.models.policy.prediction import Prediction
from kibitz.models.workflows.recordings import open_recording

if TYPE_CHECKING:
    from kibitz.models.workflows.trained import Run

REPORT_TICKS = 100
JUMP_TICKS = 150
"""The scan leaves off and follows the playhead when that is this far from where it is working."""


@dataclass(frozen=True, eq=False)
class Scan:
    """A row for each tick."""

    times_s: Floats
    acting: Floats
    """NaN where the scan has not been yet."""
    actions: Ints
    cells: Ints
    confidence: Floats
    """The top move's probability, given that some move is made."""
    hands: Ints

    @classmethod
    def blank(cls, times_s: Floats, slots: int) -> "Scan":
        count = len(times_s)
        numbers = np.zeros(count, np.int16)
        hands = np.full((count, slots), UNKNOWN, np.int16)
        return cls(times_s, np.full(count, np.nan), numbers, numbers.copy(), np.zeros(count), hands)

    def copy(self) -> "Scan":
        return Scan(*(getattr(self, each.name).copy() for each in fields(self)))

    def tick_at(self, t: float) -> int:
        return int(self.ticks_at(np.array(t)))

    def ticks_at(self, times_s: Floats) -> Ints:
        return np.maximum(np.searchsorted(self.times_s, times_s + 1e-6, side="right") - 1, 0)

    def _note(self, tick: int, prediction: Prediction) -> None:
        joint = prediction.actions[:, None] * prediction.cells
        self.actions[tick], self.cells[tick] = divmod(int(joint.argmax()), joint.shape[1])
        self.acting[tick], self.confidence[tick] = prediction.acting, joint.max()
        self.hands[tick, : len(prediction.hand.actions)] = prediction.hand.actions


def scan_recording(
    project: Project,
    run: "Run",
    recording: Recording,
    *,
    progress: Progress = silent,
    focus_s: Callable[[], float] = lambda: 0.0,
    on_update: Callable[[Scan], None] = lambda _: None,
) -> Scan:
    """Starts at `focus_s` and follows it. What is done is cached, even if the scan is stopped."""
    regions = project.require_regions(
        project.video_path(recording), recording.frame_size, recording.regions
    )
    path = cache_path(project.folder, "scan", run.digest, recording.fingerprint, regions)
    scan = read_arrays(path, Scan) or Scan.blank(tick_times(recording.duration_s), regions.slots)
    on_update(scan.copy())
    if not np.isnan(scan.acting).any():
        return scan
    try:
        with open_recording(project, recording, cache_bytes=0) as video:
            while (todo := np.flatnonzero(np.isnan(scan.acting))).size:
                start = scan.tick_at(focus_s() - 3)
                ticks = todo[todo >= start] if todo[-1] >= start else todo
                predictions = run.policy.predict_all(states_at(video, regions, scan.times_s[ticks]))
                for done, (tick, prediction) in enumerate(zip(ticks, predictions, strict=True), 1):
                    scan._note(tick, prediction)
                    progress("Scanning", 1 - (len(todo) - done) / len(scan.times_s))
                    if done % REPORT_TICKS == REPORT_TICKS // 4:
                        on_update(scan.copy())
                    focus = scan.tick_at(focus_s())
                    elsewhere = not ticks[0] <= focus <= tick + JUMP_TICKS
                    if elsewhere and np.isnan(scan.acting[focus]):
                        break
    finally:
        write_arrays(path, **vars(scan))
        trim_cache(project.folder, keep=[path])
    on_update(scan)
    return scan
