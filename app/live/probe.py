"""Proving that the model will not see the overlay: paint a marker on it, grab, and look.

No way of getting clean pixels works on every computer, and some claim to work and do not.
"""

import time
from contextlib import closing
from dataclasses import dataclass

import cv2
import numpy as np
from PySide6.QtCore import QEventLoop, QTimer

from kibitz.app.live.overlay import Overlay
from kibitz.core.arrays import Pixels
from kibitz.core.desktop.screen import CaptureArea, NotVisibleError, ScreenGrabber
from kibitz.core.desktop.system import open_system
from kibitz.core.geometry import Rect, Size

SIDE = 24
"""The marker is a picture this many blocks across, most of them clear."""
SEEN_WITHIN_S, SETTLE_MS = 1.5, 120
SAME_PICTURE = 20.0
"""Mean difference, in levels of 255, of two grabs of a moving game."""


@dataclass(frozen=True)
class CaptureMethod:
    """The way to capture the game without the overlay, as the probe found it."""

    overlay: bool
    """Whether an overlay can be used at all."""
    from_window: bool
    how: str


def probe(area: CaptureArea, shape: Size | None, overlay: Overlay) -> CaptureMethod:
    """Return how to capture the game so that the model does not see the overlay.

    The overlay is left up, and blank, if it can be used.
    """
    with closing(open_system()) as system, ScreenGrabber(area, shape) as screen:
        bare = screen.grab()
        if not system.blends_windows():
            return CaptureMethod(
                False, False, "no compositor is running, so nothing can be see-through"
            )
        overlay.cover(bare.rect)
        system.hide_from_capture(int(overlay.winId()), False)
        overlay.display_marker(_marker())
        # First the marker must be seen. Otherwise not seeing it would prove nothing.
        give_up_s = time.perf_counter() + SEEN_WITHIN_S
        while (
            not (in_place := _shows_marker(screen.grab().pixels))
            and time.perf_counter() < give_up_s
        ):
            wait(20)
        method = CaptureMethod(False, False, "the overlay did not appear where it was put")
        if in_place:
            system.hide_from_capture(int(overlay.winId()), True)
            wait(SETTLE_MS)
            if _is_clean(screen, bare.pixels):
                method = CaptureMethod(True, False, "the overlay is left out of capture")
            elif area.window and _window_is_clean(area, shape, bare.pixels):
                method = CaptureMethod(True, True, "the game's own window is read")
            else:
                advice = "" if area.window else "; choosing the game's window may cure it"
                method = CaptureMethod(False, False, f"the model would see an overlay here{advice}")
    overlay.display(None)
    overlay.setVisible(method.overlay)
    wait(SETTLE_MS)
    return method


def reads_own_pixels(area: CaptureArea) -> bool:
    """Return whether the game can be seen even while another window lies over it."""
    with closing(open_system()) as system:
        window = area.window
        if not (window and system.blends_windows()):
            return False
        pixels = system.read_window(window.id, Rect(0, 0, *window.rect.size))
        return pixels is not None and bool(pixels[..., :3].any())


def _marker() -> Pixels:
    """Return the RGBA marker: magenta and green blocks, spread so a wrong scale misses them."""
    marker = np.zeros((SIDE, SIDE, 4), np.uint8)
    marker[3::6, 3::6] = 255, 0, 255, 255
    marker[3::6, 4::6] = 0, 255, 0, 255
    return marker


def _blocks(pixels: Pixels) -> Pixels:
    return cv2.resize(pixels, (SIDE, SIDE), interpolation=cv2.INTER_NEAREST_EXACT).astype(int)


def _marker_share(pixels: Pixels) -> float:
    """Return the share of the marker's blocks that show in a grab.

    Colours are matched loosely, since a screen's colour profile shifts them.
    """
    marker = _marker()
    painted = marker[..., 3] > 0
    return float((np.abs(_blocks(pixels) - marker[..., :3])[painted].max(axis=1) < 125).mean())


def _shows_marker(pixels: Pixels) -> bool:
    return _marker_share(pixels) > 0.9


def _is_clean(grabber: ScreenGrabber, bare: Pixels) -> bool:
    """Return whether a grab is free of the marker and still the game. Some systems give black."""
    pixels = grabber.grab().pixels
    same = np.abs(_blocks(pixels) - _blocks(bare)).mean() < SAME_PICTURE
    return bool(same and _marker_share(pixels) <= _marker_share(bare) + 0.2)


def _window_is_clean(area: CaptureArea, shape: Size | None, bare: Pixels) -> bool:
    try:
        with ScreenGrabber(area, shape, from_window=True) as grabber:
            return _is_clean(grabber, bare)
    except NotVisibleError:
        return False


def wait(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
