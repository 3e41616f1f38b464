"""Labels that are probably mistakes."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from kibitz.core.media.state import TICK_S
from kibitz.core.project.coverage import within
from kibitz.core.project.events import Event
from kibitz.models.dataset.board_cues import STANDS_OUT, patch_at
from kibitz.models.dataset.sample_times import SampleTimes

DUPLICATE_S = 0.25
LOOK_BACK_S = 2.0
"""How far before the state to look for the moment when the move really appeared."""
LOOK_AHEAD_S = 1.4
"""How far after the label to look: some games show a move only a second after its release."""


def label_problems(times: SampleTimes) -> list[str]:
    recording = times.recording
    found = sorted(_problems(times), key=lambda problem: problem[0].t)
    return [f"{recording.name} at {move.t:.2f} s: {move.action_id} {what}" for move, what in found]


def _problems(times: SampleTimes) -> Iterator[tuple[Event, str]]:
    recording = times.recording
    for earlier, move in pairwise(recording.moves):
        if move.action_id == earlier.action_id and move.t - earlier.t <= DUPLICATE_S:
            yield move, "is labelled twice"
    for move, state_s in zip(recording.moves, times.states_s, strict=True):
        if move.point_px and not recording.board_xy(move):
            yield move, "is outside the board"
        elif _shows_in_its_state(times, move, state_s):
            yield move, "is so late that the move already shows in its state"


def _shows_in_its_state(times: SampleTimes, move: Event, state_s: float) -> bool:
    """Return whether something appeared on the target before the state, and nothing after it."""
    recording = times.recording
    window = (state_s - LOOK_BACK_S, move.t + LOOK_AHEAD_S)
    ticks_s = recording.ticks_s[within(recording.ticks_s, [window])]
    board_xy = recording.board_xy(move)
    seen = ticks_s[1:] <= state_s + TICK_S / 10
    ends_too_soon = not ticks_s.size or ticks_s[-1] < move.t + TICK_S
    if board_xy is None or ends_too_soon or not seen.any():
        return False
    patches = patch_at(recording.thumbs(ticks_s), board_xy)
    changes = np.abs(np.diff(patches, axis=0)).mean(axis=1)
    clearing = np.diff(np.abs(patches - patches[0]).mean(axis=1)) < -changes / 2
    changes[clearing] = 0
    return bool(changes[seen].max() > max(STANDS_OUT, 2 * changes[~seen].max()))
