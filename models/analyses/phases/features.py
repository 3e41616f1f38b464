"""What phases are sought in, whichever source it came from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class FeatureSequence:
    """An unbroken run of rows: one match of a recording, or a whole file."""

    name: str
    """Of the recording or the file."""
    times: Floats
    """`[T]`"""
    values: Floats
    """`[T, n]`"""

    @cached_property
    def edges(self) -> Floats:
        """`[T + 1]`: when each row starts, and when the last one ends."""
        step = np.median(np.diff(self.times)) if len(self.times) > 1 else 1
        return np.append(self.times, self.times[-1] + step)


@dataclass(frozen=True, eq=False)
class Features:
    names: tuple[str, ...]
    decisions: Bools
    """`[n]`: what the player did. The rest is the state."""
    parts: tuple[FeatureSequence, ...]
    in_seconds: bool = True
    """If not, times are row numbers from 0."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def values(self) -> Floats:
        """`[ΣT, n]`"""
        return np.concatenate([part.values for part in self.parts])

    @property
    def starts(self) -> list[int]:
        """The first row of each part."""
        return [0, *np.cumsum([len(part.times) for part in self.parts[:-1]], dtype=int).tolist()]


def per_minute(times_s: Floats, events_s: Floats, span_s: float) -> Floats:
    """`[T]`: the rate of events, which are in order, in a span centred on each time."""
    before, after = np.searchsorted(events_s, [times_s - span_s / 2, times_s + span_s / 2])
    return np.asarray((after - before) * 60 / span_s)
