"""A state in broad strokes: how much is going on in each zone of the board."""

from functools import cache

import cv2
import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.media.state import shrink

ZONES = (6, 4)
"""Along the board's long side, and across it."""
KINDS = 5
SIDE_PX = 64
MOVES, STANDS_OUT, IS_VIVID = 20, 30, 80
"""In levels of 255."""


def zone_activity(frames: Pixels, landscape: bool) -> Floats:
    """Return the `[rows, columns, 5]` activity in each zone of a `[2, 256, 256, 3]` state.

    It is the root of the share of each zone that moves, that stands out from its surroundings, and
    that is a vivid red, green or blue, as team colours are.
    """
    now, past = (shrink(frame, (SIDE_PX, SIDE_PX)) for frame in frames)
    red, green, blue = cv2.split(now)
    kinds = (
        _largest_channel(cv2.absdiff(now, past)) > MOVES,
        _largest_channel(cv2.absdiff(now, cv2.medianBlur(now, 5))) > STANDS_OUT,
        cv2.subtract(red, cv2.max(green, blue)) > IS_VIVID,
        cv2.subtract(green, cv2.max(red, blue)) > IS_VIVID,
        cv2.subtract(blue, cv2.max(red, green)) > IS_VIVID,
    )
    rows, columns = ZONES[::-1] if landscape else ZONES
    shares = (
        _averaging(rows, SIDE_PX) @ np.array(kinds, np.float32) @ _averaging(columns, SIDE_PX).T
    )
    return np.asarray(np.sqrt(shares).transpose(1, 2, 0))


def _largest_channel(pixels: Pixels) -> Pixels:
    red, green, blue = cv2.split(pixels)
    return cv2.max(cv2.max(red, green), blue)


@cache
def _averaging(zones: int, side: int) -> Floats:
    """Return a `[zones, side]` matrix, each row of which averages one zone's pixels."""
    members = np.arange(zones)[:, None] == ((np.arange(side) + 0.5) * zones / side).astype(int)
    return np.asarray(members / members.sum(axis=1, keepdims=True), np.float32)
