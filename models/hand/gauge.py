"""Reading how full the gauge is. A move spends it, so the labels show which colour means full."""

import math
from collections import deque
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kibitz.core.arrays import Bools, Floats, Pixels
from kibitz.core.media.state import changes_between

MIN_DROP = 1.0
"""In levels of 255, averaged over the gauge."""
CHANGED, SPENT = 50, 0.04
"""A move changes more than this share of the gauge, by more than so many levels of 255."""
FADED = 0.1
NOISE, SUDDEN_CHANGE = 1.5, 4.0
"""Of the whole gauge from one frame to the next, in levels of 255."""
MIN_BAR_FIT = 0.5
"""The share of a gauge's changes that filling from one end must explain."""
ROUND_A_MOVE_S = np.array([[-0.3], [1.0]])
"""From a release: when the gauge is still as it was, and when it has been spent."""
REFILL_MEMORY_S, MIN_REFILL_S, REFILL_STEP_S = 16.0, 4.0, 0.4


@dataclass(frozen=True, eq=False)
class GaugeReader:
    weights: Floats
    """Red, green, blue and an offset, that give 0 for an empty pixel and 1 for a full one."""

    def read(self, gauges: Pixels) -> Floats:
        """Return a level from 0 to 1 for each of the `[N, 2, 32, 3]` gauges."""
        return np.asarray(self.fullness(gauges).mean(axis=(1, 2)))

    def spent(self, before: Pixels, after: Pixels) -> Bools:
        """Return where some of the full part has changed: it has emptied, or flashes first."""
        changed = np.abs(after.astype(np.int16) - before).max(axis=3) > CHANGED
        return np.asarray((changed & (self.fullness(before) > 0.75)).mean(axis=(1, 2)) > SPENT)

    def spends(self, gauges: Pixels) -> Floats:
        """Return the share of the gauge that each of these ticks in a row has spent.

        What is spent may flash before it empties, so only pixels of the usual full colour count.
        So does the dim part that is still filling, which is all that a cheap card may take.
        """
        shades = gauges @ self.weights[:3] + self.weights[3]
        before, after = gauges[:-1].astype(np.int16), gauges[1:]
        was_full = np.abs(before - np.median(gauges[shades > 0.6], axis=0)).max(axis=3) < CHANGED
        lost = was_full & (np.abs(after - before).max(axis=3) > CHANGED)
        faded = (shades[:-1] < 0.4) & (np.diff(shades, axis=0) < -FADED)
        return np.append(0, (lost + faded / 2).mean(axis=(1, 2)))

    def fullness(self, gauges: Pixels) -> Floats:
        return np.asarray(np.clip(2 * (gauges @ self.weights[:3] + self.weights[3]) - 0.5, 0, 1))


class RefillMeter:
    """A meter of how fast the gauge has lately been filling.

    Many games raise their pace as a match goes on. It reads the level once every `REFILL_STEP_S`,
    so that noise adds no more at a high frame rate.
    """

    def __init__(self) -> None:
        self._readings: deque[tuple[int, float]] = deque()
        self._per_s = math.nan

    def follow(self, t: float, level: float) -> float:
        """Return the share of the gauge gained in a second; NaN until enough has been seen."""
        step, readings = math.floor(t / REFILL_STEP_S + 1e-6), self._readings
        if readings and not 0 <= step - readings[-1][0] <= MIN_REFILL_S / REFILL_STEP_S:
            readings.clear()
        if not readings or step > readings[-1][0]:
            readings.append((step, level))
            while step - readings[0][0] > REFILL_MEMORY_S / REFILL_STEP_S:
                readings.popleft()
            span_s = (step - readings[0][0]) * REFILL_STEP_S
            gained = sum(max(after - before, 0) for (_, before), (_, after) in pairwise(readings))
            self._per_s = gained / span_s if span_s >= MIN_REFILL_S else math.nan
        return self._per_s


# A gauge that cannot be read, such as a number, still changes when it drops.


def is_sudden_drop(changes: Floats, step: int) -> bool:
    """Return whether one of a gauge's `changes_between` frames stands out from its filling."""
    usual = max(changes[step - 1], np.percentile(changes, 30))
    return bool(changes[step] > max(SUDDEN_CHANGE, 2 * usual))


def ticks_since_drop(gauges: Pixels) -> int:
    """Return how many ticks before the last the gauge last changed much; 0 if it never did."""
    changes = changes_between(gauges)[::-1]
    return int(np.argmax(changes > max(changes.max() / 3, NOISE)))


def learn_gauge(before: Pixels, after: Pixels, every: Pixels | None = None) -> GaugeReader | None:
    """Return a reader learnt from the gauge round each move, or None unless moves spend a bar.

    Where the moves are few, `every` tick's gauge shows its range better than they do.
    """
    if not len(before):
        return None
    both = (
        np.concatenate([before, after])
        if every is None
        else np.concatenate([before, after, every[::10]])
    )
    drop = before.mean(axis=(0, 1, 2)) - after.mean(axis=(0, 1, 2))
    empty, full = np.percentile(both @ drop, [5, 95])
    if np.linalg.norm(drop) < MIN_DROP or full <= empty:
        return None
    reader = GaugeReader(np.append(drop, -empty) / (full - empty))
    return reader if _is_bar(reader.fullness(both).mean(axis=1)) else None


def _is_bar(profiles: Floats) -> bool:
    """Return whether `[N, 32]` profiles fill from one end. A number's digits change all along."""
    filled = np.clip(profiles.sum(axis=1, keepdims=True) - np.arange(profiles.shape[1]), 0, 1)
    # Marks that never change, such as a frame or a caption, count neither way.
    misfit = min((profiles - bar).var(axis=0).sum() for bar in (filled, filled[:, ::-1]))
    return bool(misfit < (1 - MIN_BAR_FIT) * profiles.var(axis=0).sum())
