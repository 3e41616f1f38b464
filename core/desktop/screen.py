"""Grabbing the game's picture from the screen, wherever its window goes."""

import os
import time
from dataclasses import dataclass
from typing import Self

import cv2
import mss
import numpy as np

from kibitz.core.arrays import Pixels
from kibitz.core.desktop.system import System, Window, open_system
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import MIN_SIDE_PX, Rect, Size, same_shape

BLACK = 14
"""A bar is no brighter than this, in levels of 255."""
RECHECK_S = 1.0


class NotVisibleError(KibitzError):
    """The error raised when the game cannot be seen for now. It may come back."""


@dataclass(frozen=True)
class CaptureArea:
    """The part of the screen that shows the game, and the window to follow, if any."""

    rect: Rect
    """On the screen, when it was chosen."""
    window: Window | None = None
    """The window to follow."""
    whole_window: bool = False
    """Whether the game is all of the window but its black bars, rather than `rect` of it."""

    @classmethod
    def of_window(cls, window: Window) -> "CaptureArea":
        return cls(window.rect, window, whole_window=True)

    @classmethod
    def of_region(cls, rect: Rect, system: System) -> "CaptureArea":
        """Return the area of `rect`, following the topmost window under it if that holds it all."""
        under = next((each for each in other_windows(system) if each.rect.overlaps(rect)), None)
        return cls(rect, under if under and under.rect.holds(rect) else None)


@dataclass(frozen=True, eq=False)
class Screenshot:
    at_s: float
    """By `time.perf_counter`, at the start of the grab."""
    pixels: Pixels
    rect: Rect
    """On the screen."""


def other_windows(system: System) -> list[Window]:
    return [window for window in system.windows() if window.process_id != os.getpid()]


class ScreenGrabber:
    """A source of screenshots of a capture area, for one thread.

    Make it after the QApplication, since mss sets Windows' scaling mode.
    """

    def __init__(
        self, area: CaptureArea, shape: Size | None = None, *, from_window: bool = False
    ) -> None:
        """Open the screen for capture.

        `shape` is that of the recordings. `from_window` reads the window's own pixels.
        """
        self._area, self._shape, self._from_window = area, shape, from_window
        self._system = open_system()
        self._system.require_capture()
        self._screen = mss.MSS()
        self._checked_at_s = time.perf_counter()
        self._picture: tuple[Size, Rect] | None = None
        """The window's size, and where the game is in a window of that size."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._screen.close()
        self._system.close()

    def grab(self) -> Screenshot:
        at_s, window = time.perf_counter(), self._area.window
        if at_s - self._checked_at_s > RECHECK_S:
            self._screen.close()  # mss lists the monitors only once, and one may be unplugged
            self._screen, self._checked_at_s = mss.MSS(), at_s
        if window is None:
            return Screenshot(at_s, self._read(self._area.rect, self._area.rect), self._area.rect)
        if (frame := self._system.rect_of(window.id)) is None:
            raise NotVisibleError("the game's window is minimised or closed")
        rect = self._picture_in(frame, window).moved(frame.x, frame.y)
        return Screenshot(at_s, self._read(rect, frame), rect)

    def _picture_in(self, frame: Rect, window: Window) -> Rect:
        if not self._area.whole_window:
            part = self._area.rect.moved(-window.rect.x, -window.rect.y)
            return part.rescaled(window.rect.size, frame.size)
        if self._picture and self._picture[0] == frame.size:
            return self._picture[1]
        part = without_bars(self._read(frame, frame), self._shape)
        # A dark moment can pass for bars, so look again until the picture has the right shape.
        if self._shape is None or same_shape(part.size, self._shape):
            self._picture = frame.size, part
        return part

    def _read(self, rect: Rect, frame: Rect) -> Pixels:
        monitors = [
            Rect(m["left"], m["top"], m["width"], m["height"]) for m in self._screen.monitors[1:]
        ]
        if sum(monitor.shared_area(rect) for monitor in monitors) < rect.width * rect.height:
            raise NotVisibleError(
                f"the region {rect} is partly off the screen, or its monitor is unplugged"
            )
        if self._from_window and self._area.window:
            bgra = self._system.read_window(self._area.window.id, rect.moved(-frame.x, -frame.y))
        else:
            try:
                bgra = np.asarray(self._screen.grab((rect.x, rect.y, rect.right, rect.bottom)))
            except mss.ScreenShotError:
                bgra = None
        if bgra is None:
            raise NotVisibleError(f"the region {rect} cannot be read just now")
        return cv2.cvtColor(bgra, cv2.COLOR_BGRA2RGB)


def without_bars(pixels: Pixels, shape: Size | None) -> Rect:
    """Return the rectangle of the picture within black bars.

    Recordings may have dark edges of their own, which stay.
    """
    height, width = pixels.shape[:2]
    x, y, across, down = cv2.boundingRect((pixels.max(axis=2) > BLACK).astype(np.uint8))
    if min(across, down) < MIN_SIDE_PX:
        return Rect(0, 0, width, height)
    lit = Rect(x, y, across, down)
    if shape and not same_shape(lit.size, shape):
        scale = min(width / shape[0], height / shape[1])
        across, down = (max(round(side * scale), MIN_SIDE_PX) for side in shape)
        centred = Rect((width - across) // 2, (height - down) // 2, across, down)
        if centred.shared_area(lit) >= 0.99 * lit.width * lit.height:
            return centred
    return lit
