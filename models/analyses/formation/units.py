"""Finding the things that move on a board."""

import cv2
import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.media.foreground import foreground

MAX_UNITS = 24
MIN_AREA, MAX_AREA = 0.0004, 0.05
"""Shares of the board. Less is noise; more is a banner or a flash."""
MAX_CHANGED = 0.35
"""A picture that differs in more than this share is a menu, and not the board."""


def find_units(board: Pixels, background: Pixels) -> Floats:
    """Return the centres of the units on the board, from 0 to 1 across it.

    They are `[MAX_UNITS, 2]`, largest first and padded with NaN.
    """
    mask, units = foreground(board, background), np.full((MAX_UNITS, 2), np.nan)
    if mask.mean() > MAX_CHANGED:
        return units
    # A unit that matches the ground in places would otherwise count as several.
    whole = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    _, _, stats, centres = cv2.connectedComponentsWithStats(whole)
    areas = np.asarray(stats)[1:, cv2.CC_STAT_AREA] / mask.size
    order = np.argsort(-areas, kind="stable")
    kept = order[(areas[order] >= MIN_AREA) & (areas[order] <= MAX_AREA)][:MAX_UNITS]
    units[: len(kept)] = (np.asarray(centres)[1:][kept] + 0.5) / mask.shape[::-1]
    return units
