"""Knowing footage by what happens in it, so that a copy is known in any container or size.

A signature is how the board changes over a second, at a dozen moves. Two matches share their
ground, but not that; a copy shares it at one steady offset in time, even if it was trimmed.
"""

from dataclasses import dataclass

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.media.state import TICK_S, shrink
from kibitz.models.dataset.cached_recording import CachedRecording

SIDE = 8
SPAN_TICKS = 5
MOMENTS, MIN_SHARED = 12, 6
SAME = 0.85
"""The mean correlation of a copy's changes with the original's."""


@dataclass(frozen=True)
class Signature:
    """How a recording's board changes at a dozen moves, by which a copy of it is known."""

    ticks: tuple[int, ...] = ()
    changes: str = ""
    """For each tick, 64 signed bytes in hexadecimal."""

    @classmethod
    def of(cls, recording: CachedRecording) -> "Signature":
        numbers = np.unique(np.linspace(0, len(recording.moves) - 1, MOMENTS).astype(int))
        starts = np.searchsorted(recording.ticks_s, recording.releases_s[numbers]) - 2
        starts = np.unique(starts[(starts >= 0) & (starts + SPAN_TICKS < len(recording.ticks_s))])
        before, after = (_greys(recording, recording.ticks_s[starts + n]) for n in (0, SPAN_TICKS))
        ticks = np.round(recording.ticks_s[starts] / TICK_S).astype(int)
        changes = (127 * _unit(after - before)).astype(np.int8)
        return cls(tuple(ticks.tolist()), changes.tobytes().hex())

    def is_in(self, changes: Floats) -> bool:
        """Return whether this footage is part of the recording whose `changes_of` are given."""
        if len(self.ticks) < MIN_SHARED:
            return False
        own = np.frombuffer(bytes.fromhex(self.changes), np.int8).reshape(-1, SIDE**2) / 127
        totals, counts = np.zeros((2, len(changes) + max(self.ticks)))
        for tick, correlations in zip(self.ticks, own @ changes.T, strict=True):
            at_offsets = slice(max(self.ticks) - tick, max(self.ticks) - tick + len(changes))
            totals[at_offsets] += np.nan_to_num(correlations)
            counts[at_offsets] += np.isfinite(correlations)
        return bool(((counts >= MIN_SHARED) & (totals >= SAME * counts)).any())


def changes_of(recording: CachedRecording) -> Floats:
    """Return the board's change over a second from every tick; NaN where it was not fetched."""
    ticks = np.round(recording.ticks_s / TICK_S).astype(int)
    greys = np.full((ticks[-1] + 1 + SPAN_TICKS, SIDE**2), np.nan, np.float32)
    greys[ticks] = np.concatenate([_greys(recording, each) for each in recording.tick_chunks()])
    return _unit(greys[SPAN_TICKS:] - greys[:-SPAN_TICKS])


def _greys(recording: CachedRecording, times_s: Floats) -> Floats:
    small = [shrink(thumb, (SIDE, SIDE)) for thumb in recording.thumbs(times_s)]
    return np.asarray(np.reshape(small, (len(times_s), SIDE**2, 3)).mean(axis=2))


def _unit(changes: Floats) -> Floats:
    return np.asarray(changes / (np.linalg.norm(changes, axis=1, keepdims=True) + 0.5))
