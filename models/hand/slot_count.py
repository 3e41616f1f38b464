"""Guessing how many slots a hand has, from one picture of it."""

import cv2
import numpy as np

from kibitz.core.arrays import Pixels
from kibitz.core.geometry import MAX_SLOTS

ACROSS_PX = 48
PITCHES = (0.45, 1.8)
"""From one slot to the next, as a multiple of the hand's thickness."""
NEARLY_AS_GOOD = 0.6


def guess_slots(hand: Pixels) -> int:
    """Return the likeliest number of slots in a picture of a hand.

    The cards differ, but their frames and the gaps between them repeat from slot to slot.
    """
    row = hand if hand.shape[1] >= hand.shape[0] else hand.swapaxes(0, 1)
    length = round(ACROSS_PX * row.shape[1] / row.shape[0])
    small = cv2.resize(row, (length, ACROSS_PX), interpolation=cv2.INTER_AREA).astype(np.float32)
    # A gap is plain from top to bottom, and a frame's edge runs all the way down.
    profiles = np.stack(
        [small.std(axis=0).max(axis=1), np.abs(np.gradient(small.mean(axis=0), axis=0)).max(axis=1)]
    )
    profiles = np.sqrt(profiles) - np.sqrt(profiles).mean(axis=1, keepdims=True)
    profiles /= profiles.std(axis=1, keepdims=True) + 1e-3
    pitches = np.arange(round(PITCHES[0] * ACROSS_PX), min(PITCHES[1] * ACROSS_PX, 0.6 * length))
    fits = np.array(
        [(profiles[:, p:] * profiles[:, :-p]).mean() for p in pitches.astype(int).tolist()]
    )
    if not fits.size or fits.max() <= 0:
        return int(np.clip(round(length / ACROSS_PX), 1, MAX_SLOTS))
    # Every second slot repeats too, so the shortest pitch that fits well is the one.
    is_peak = (fits >= np.roll(fits, 1)) & (fits >= np.roll(fits, -1))
    pitch = pitches[np.argmax(is_peak & (fits >= NEARLY_AS_GOOD * fits.max()))]
    return int(np.clip(round(length / pitch), 1, MAX_SLOTS))
