"""The spotter's input: how the board changes round one tick.

It sees differences between frames and never the frames themselves, so the arena, and whatever
stands still in it, is nothing to learn.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from kibitz.core.arrays import Ints, Pixels
from kibitz.core.media.state import shrink
from kibitz.models.dataset.cached_recording import STEP_TICKS, CachedRecording

SIDE_PX = 128
OFFSETS = np.array([-10, -4, -1, 0, 2, 6])
"""The ticks of a clip, from the first that shows a release. The earliest is from before a drag,
and by the last, a unit that comes late has come."""
SIZED = ((3, 2), (4, 2), (4, 3), (2, 1), (4, 0), (5, 4), (5, 0), (5, 2))
"""Pairs of a clip's frames. The size of each one's difference is a channel."""
LASTING = ((4, 0), (5, 0), (4, 2), (5, 2))
"""What all of these have in common came with the release and stayed. It is one more channel."""
COLOURED = ((4, 0), (3, 2), (5, 2))
"""These differences are given in colour too, about a level of 128."""
DETAILED = ((5, 0), (3, 2))
"""For these, the gain in fine detail is a channel likewise. It tells a coming from a going."""
SIZES = len(SIZED) + 1
COLOUR_CHANNELS = slice(SIZES, SIZES + 3 * len(COLOURED))
CHANNELS = COLOUR_CHANNELS.stop + len(DETAILED)
WASH_BLOCKS = 16


def changes_of(clip: Sequence[Pixels]) -> Pixels:
    """Return the `[128, 128, CHANNELS]` changes among the `[128, 128, 3]` boards at `OFFSETS`."""
    steps = {
        (a, b): _without_wash(cv2.subtract(clip[a], clip[b], dtype=cv2.CV_16S)) for a, b in SIZED
    }
    sizes = {}
    for pair, step in steps.items():
        red, green, blue = cv2.split(cv2.convertScaleAbs(step))
        sizes[pair] = cv2.max(cv2.max(red, green), blue)
    lasting = np.minimum.reduce([sizes[pair] for pair in LASTING])
    colours = (cv2.convertScaleAbs(steps[pair], alpha=0.5, beta=128) for pair in COLOURED)
    gains = (cv2.addWeighted(_detail(clip[a]), 1, _detail(clip[b]), -1, 128) for a, b in DETAILED)
    return np.asarray(cv2.merge([*sizes.values(), lasting, *colours, *gains]), np.uint8)


def changes_at(recording: CachedRecording, ticks: Ints) -> Iterator[Pixels]:
    """Yield `changes_of` each of these ticks, which are in order. It fetches what it needs."""
    ticks_s = recording.all_ticks_s
    for start in range(0, len(ticks), STEP_TICKS):
        clips = (ticks[start : start + STEP_TICKS, None] + OFFSETS).clip(0, len(ticks_s) - 1)
        needed = np.unique(clips)
        recording.fetch_ticks(ticks_s[needed], lambda _: None)
        boards = {n: small(recording.views(ticks_s[[n]])[0].board) for n in needed.tolist()}
        yield from (changes_of([boards[tick] for tick in clip]) for clip in clips.tolist())


def small(board: Pixels) -> Pixels:
    return shrink(board, (SIDE_PX, SIDE_PX))


def _detail(board: Pixels) -> np.ndarray:
    edges = cv2.morphologyEx(
        cv2.cvtColor(board, cv2.COLOR_RGB2GRAY), cv2.MORPH_GRADIENT, np.ones((2, 2))
    )
    return cv2.blur(edges, (3, 3))


def _without_wash(step: np.ndarray) -> np.ndarray:
    """Take out a change of tint over much of the board, such as selecting a card may bring."""
    blocks = cv2.resize(step, (WASH_BLOCKS, WASH_BLOCKS), interpolation=cv2.INTER_AREA)
    wash = cv2.resize(
        cv2.medianBlur(blocks, 3), (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_NEAREST
    )
    return np.asarray(step - wash)
