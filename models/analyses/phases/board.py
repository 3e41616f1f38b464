"""A board's activity and occupancy by zone. Recordings and the live screen are both read here."""

from dataclasses import dataclass

import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.media.foreground import foreground
from kibitz.core.media.state import PAST_S, View, shrink
from kibitz.models.hand.gauge import GaugeReader

EVERY_S = PAST_S
THUMB_PX = 60
ROWS, COLUMNS = ("top", "middle", "bottom"), ("left", "right")
ZONES = tuple(f"{row} {column}" for row in ROWS for column in COLUMNS)
NAMES = tuple(f"{kind}, {zone}" for kind in ("activity", "occupancy") for zone in ZONES)
BY_BRIGHTNESS = GaugeReader(np.array([1, 1, 1, 0]) / 765)
"""For a gauge whose colours no labels have shown."""


@dataclass(frozen=True, eq=False)
class BoardFeatures:
    """The background and gauge reader needed to read live frames as the recordings were read."""

    background: Pixels
    """`[60, 60, 3]`"""
    gauge: GaugeReader | None


def thumb_of(view: View) -> Pixels:
    return shrink(view.board, (THUMB_PX, THUMB_PX))


def zone_features(now: Pixels, past: Pixels, background: Pixels) -> Floats:
    """Return the activity and occupancy of each zone, `[T, 12]`, from thumbs `[T, 60, 60, 3]`.

    They are the share that changed since `past`, and the share that is not background. Both are
    square roots, which are nearer to Gaussian than shares are.
    """
    masks = np.stack([foreground(now, past), foreground(now, background)], axis=1)
    by_zone = masks.reshape(len(now), 2, len(ROWS), -1, len(COLUMNS), THUMB_PX // len(COLUMNS))
    return np.asarray(np.sqrt(by_zone.mean(axis=(3, 5))).reshape(len(now), -1))
