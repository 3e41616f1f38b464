"""The state builder. Training, review and live all turn frames into the policy's input here."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from kibitz.core.arrays import Floats, Ints, Pixels
from kibitz.core.geometry import Point, Rect, Regions, Size
from kibitz.core.media.video import Video

BOARD_PX = 256
SLOT_PX = 24
GAUGE_SIZE = (32, 2)
PAST_S = 0.4
TICK_S = 0.2
"""Recordings are sampled and scanned on this lattice, so one state's now is a later one's past."""


@dataclass(frozen=True, eq=False)
class View:
    """The regions of one frame, at the sizes that the policy reads."""

    board: Pixels
    """`[256, 256, 3]`"""
    slots: Pixels | None = None
    """`[slots, 24, 24, 3]`"""
    gauge: Pixels | None = None
    """`[2, 32, 3]`, lying down even if the gauge stands up."""


@dataclass(frozen=True, eq=False)
class State:
    """The policy's input at time `t`: the regions now, and `PAST_S` ago."""

    t: float
    now: View
    past: View

    def tensor(self) -> Floats:
        """Return `[9, 256, 256]`: the board now, the board `PAST_S` ago, and now minus then."""
        now, past = (view.board.astype(np.float32) / 255 for view in (self.now, self.past))
        return np.concatenate([now, past, now - past], axis=2).transpose(2, 0, 1)


def view_of(frame: Pixels, regions: Regions) -> View:
    slots = gauge = None
    if regions.hand:
        grid = regions.slot_grid
        hand = _crop(frame, regions.hand, (SLOT_PX * grid.columns, SLOT_PX * grid.rows))
        by_cell = hand.reshape(grid.rows, SLOT_PX, grid.columns, SLOT_PX, 3).swapaxes(1, 2)
        slots = by_cell.reshape(-1, SLOT_PX, SLOT_PX, 3)
    if regions.gauge:
        if regions.gauge.width >= regions.gauge.height:
            gauge = _crop(frame, regions.gauge, GAUGE_SIZE)
        else:
            gauge = _crop(frame, regions.gauge, GAUGE_SIZE[::-1]).swapaxes(0, 1)
    return View(_crop(frame, regions.board, (BOARD_PX, BOARD_PX)), slots, gauge)


def stacked(crops: list[Pixels | None]) -> Pixels | None:
    """Return one region's crops as an array; None if the region is not marked."""
    return None if crops[0] is None else np.array(crops)


def past_times(times_s: Floats) -> Floats:
    """Return the time of each state's past frame.

    With no frame that early, it is the current one.
    """
    return np.where(times_s >= PAST_S - 1e-6, times_s - PAST_S, times_s)


def tick_times(duration_s: float, every_s: float = TICK_S) -> Floats:
    return np.round(np.arange(0, max(duration_s - 1e-6, 1e-6), every_s), 6)


def ticks_at(ticks_s: Floats, times_s: Floats) -> Ints:
    """Return the number of the latest of these ticks at each time."""
    return np.maximum(np.searchsorted(ticks_s, times_s + 1e-6, side="right") - 1, 0)


def state_at(video: Video, regions: Regions, t: float) -> State:
    past = view_of(video.frame_at(float(past_times(np.array(t)))), regions)
    return State(t, view_of(video.frame_at(t), regions), past)


def states_at(video: Video, regions: Regions, times_s: Floats) -> Iterator[State]:
    """Yield the state at each time, in one pass over the video. The times must be in order."""
    now_numbers = video.index.frames_at(times_s)
    past_numbers = video.index.frames_at(past_times(times_s))
    frames = video.frames(np.concatenate([past_numbers, now_numbers]))
    views: dict[int, View] = {}
    for t, now, past in zip(times_s.tolist(), now_numbers, past_numbers, strict=True):
        while now not in views:
            number, frame = next(frames)
            views[number] = view_of(frame, regions)
        yield State(t, views[now], views[past])
        oldest = video.number_at(t - PAST_S)
        views = {number: view for number, view in views.items() if number >= oldest}


def _crop(frame: Pixels, rect: Rect, size: Size) -> Pixels:
    return shrink(rect.crop(frame), size)


def patch_round(frame: Pixels, centre_px: Point, radius_px: float, side: int) -> Pixels:
    """Return the square patch round a point, resized to `[side, side, 3]`."""
    radius = max(round(radius_px), 2)
    x, y = (int(np.clip(centre_px[axis], 0, frame.shape[1 - axis])) for axis in (0, 1))
    return shrink(
        frame[max(y - radius, 0) : y + radius, max(x - radius, 0) : x + radius], (side, side)
    )


def changes_between(pictures: Sequence[Pixels] | Pixels) -> Floats:
    """Return how much each picture differs from the one before, in levels of 255."""
    return np.asarray(np.abs(np.diff(np.array(pictures, np.int16), axis=0)).mean(axis=(1, 2, 3)))


def shrink(pixels: Pixels, size: Size) -> Pixels:
    """Resize a picture by halving while that fits, then interpolating.

    That is as smooth as area averaging, and far quicker.
    """
    while True:
        height, width = pixels.shape[:2]
        step = max(-(-width // 2), size[0]), max(-(-height // 2), size[1])
        pixels = cv2.resize(pixels, step, interpolation=cv2.INTER_LINEAR)
        if step == size:
            return pixels
