"""Reading how full the gauge is. A move spends it, so the labels show which colour means full."""

from dataclasses import dataclass

import numpy as np

from kibitz.core.arrays import Floats, Pixels

MIN_DROP = 1.0
"""In levels of 255, averaged over the gauge."""


@dataclass(frozen=True, eq=False)
class GaugeReader:
    weights: Floats
    """Red, green, blue and an offset, that give 0 for an empty pixel and 1 for a full one."""

    def read(self, gauges: Pixels) -> Floats:
        """`[N, 2, 32, 3]` to N levels from 0 to 1."""
        fullness = gauges @ self.weights[:3] + self.weights[3]
        return np.asarray(np.clip(2 * fullness - 0.5, 0, 1).mean(axis=(1, 2)))


def learn_gauge(before: Pixels, after: Pixels) -> GaugeReader | None:
    """From the gauge round each move. None if moves do not change it."""
    if not len(before):
        return None
    drop = before.mean(axis=(0, 1, 2)) - after.mean(axis=(0, 1, 2))
    empty, full = np.percentile(np.concatenate([before, after]) @ drop, [5, 95])
    if np.linalg.norm(drop) < MIN_DROP or full <= empty:
        return None
    return GaugeReader(np.append(drop, -empty) / (full - empty))
