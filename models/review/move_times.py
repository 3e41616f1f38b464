"""The states of labelled moves in any video, by the rule that training uses."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from kibitz.core.geometry import Regions
from kibitz.core.media.video import Video
from kibitz.core.progress import Progress, silent
from kibitz.core.project.events import Event
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.dataset.reading import fetch_states
from kibitz.models.dataset.sample_times import SampleTimes

if TYPE_CHECKING:
    from kibitz.models.runs.checkpoints import Run


def sample_times_in(
    run: "Run", video: Video, regions: Regions, moves: Sequence[Event], progress: Progress = silent
) -> SampleTimes:
    """Return the sample times of these moves in any video.

    The crops go outside the project, which may be read-only or in training, and are not kept.
    """
    info = run.info
    with TemporaryDirectory(prefix="kibitz-") as folder:
        recording = CachedRecording(
            Path(folder), "", video.path, "", regions, tuple(moves), (), rate=video.rate
        )
        fetch_states({recording: np.zeros(0)}, progress)
        return SampleTimes.of(recording, info.lead_s, info.actions, run.policy.hand, info.cues)
