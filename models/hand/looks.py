"""Comparing pictures of hand slots. A look is one way that a slot can appear."""

import numpy as np

from kibitz.core.arrays import Floats, Ints, Pixels
from kibitz.core.media.state import SLOT_PX

MARGIN_PX = 4
"""Left out on each side: a slot's frame is the same for every card."""
SHIFT_PX = 2
"""A card may sit this far off, as a selected one does, or under a loosely drawn box."""
SAME_LOOK = 0.9
FLAT_CONTRAST = 4.0
GREY_WEIGHTS = ((1 / 3, 1 / 3, 1 / 3), (0.299, 0.587, 0.114))
"""The two usual ways of greying a card out."""


def middle(slots: Pixels | Floats, dx: int = 0, dy: int = 0) -> Floats:
    """`[N, 24, 24, 3]` to `[N, 16 * 16 * 3]`."""
    low, high = MARGIN_PX, SLOT_PX - MARGIN_PX
    crops = slots[:, low + dy : high + dy, low + dx : high + dx]
    return crops.reshape(len(slots), (high - low) ** 2 * 3).astype(np.float32)


def describe(slots: Pixels | Floats, dx: int = 0, dy: int = 0) -> Floats:
    """Unit vectors whose dot product is the correlation of two pictures, in colour."""
    vectors = middle(slots, dx, dy)
    vectors -= vectors.mean(axis=1, keepdims=True)
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-3)
    return unit


def describe_shifted(slots: Pixels | Floats) -> Floats:
    """`[N, shifts, features]`"""
    steps = range(-SHIFT_PX, SHIFT_PX + 1)
    shifts = [(dx, dy) for dy in steps for dx in steps if abs(dx) + abs(dy) <= SHIFT_PX]
    return np.stack([describe(slots, *shift) for shift in shifts], axis=1)


def similarity(slots: Pixels | Floats, shifted: Floats) -> Floats:
    """`[slots, looks]`: the correlation at the best shift."""
    looks, shifts, features = shifted.shape
    scores = (shifted.reshape(-1, features) @ describe(slots).T).T
    best: Floats = scores.reshape(len(slots), looks, shifts).max(axis=2)
    return best


def greyed(slots: Pixels | Floats) -> list[Floats]:
    greys = (slots @ np.array(weights, np.float32) for weights in GREY_WEIGHTS)
    return [np.repeat(grey[..., None], 3, axis=-1) for grey in greys]


def _by_channel(slots: Pixels | Floats) -> Floats:
    """`[N, 3, pixels]`"""
    pixels = middle(slots).reshape(len(slots), (SLOT_PX - 2 * MARGIN_PX) ** 2, 3)
    return np.ascontiguousarray(pixels.swapaxes(1, 2))


def contrast(slots: Pixels | Floats) -> Floats:
    spread: Floats = _by_channel(slots).std(axis=2).max(axis=1)
    return spread


def colourfulness(slots: Pixels | Floats) -> Floats:
    spread: Floats = np.ptp(_by_channel(slots), axis=1).mean(axis=1)
    return spread


def group_by_look(slots: Pixels) -> Ints:
    """A look number for each picture, counted from 0 in order of first appearance."""
    numbers = np.full(len(slots), -1)
    while (rest := np.flatnonzero(numbers < 0)).size:
        leader = describe_shifted(slots[rest[:1]])
        alike = similarity(slots[rest], leader)[:, 0] >= SAME_LOOK
        alike[0] = True
        numbers[rest[alike]] = numbers.max() + 1
    return numbers
