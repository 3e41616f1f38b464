"""What phases are sought in, whichever source it came from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class FeatureSequence:
    """An unbroken run of rows: one match of a recording, or a whole file."""

    name: str
    """The name of the recording or the file."""
    times: Floats
    """`[T]`"""
    values: Floats
    """`[T, n]`"""

    @cached_property
    def edges(self) -> Floats:
        """Return when each row starts, and when the last one ends, `[T + 1]`."""
        step = np.median(np.diff(self.times)) if len(self.times) > 1 else 1
        return np.append(self.times, self.times[-1] + step)


@dataclass(frozen=True, eq=False)
class Features:
    """The named columns in which phases are sought, as one or more sequences of rows."""

    names: tuple[str, ...]
    decisions: Bools
    """`[n]`: what the player did. The rest is the state."""
    parts: tuple[FeatureSequence, ...]
    in_seconds: bool = True
    """If not, times are row numbers from 0."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def values(self) -> Floats:
        """Return the rows of all parts end to end, `[ΣT, n]`."""
        return np.concatenate([part.values for part in self.parts])

    @property
    def starts(self) -> list[int]:
        """Return the first row of each part."""
        return [0, *np.cumsum([len(part.times) for part in self.parts[:-1]], dtype=int).tolist()]


def per_minute(times_s: Floats, events_s: Floats, span_s: float) -> Floats:
    """Return the events a minute, `[T]`, in a span centred on each time. `events_s` is in order."""
    before, after = np.searchsorted(events_s, [times_s - span_s / 2, times_s + span_s / 2])
    return np.asarray((after - before) * 60 / span_s)
