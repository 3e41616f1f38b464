"""The `System` for macOS."""

from collections.abc import Callable
from typing import Any

import AppKit
import numpy as np
import objc
import Quartz

from kibitz.core.arrays import Pixels
from kibitz.core.desktop import hooked_mouse
from kibitz.core.desktop.system import OnMouse, Window
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import MIN_SIDE_PX, Rect

TITLE_BAR_PT = 28
"""macOS does not say where another program's title bar ends. This is the standard one's height."""


class MacOS:
    def require_capture(self) -> None:
        # Without the permission, a capture silently shows only the wallpaper.
        if not Quartz.CGPreflightScreenCaptureAccess():
            Quartz.CGRequestScreenCaptureAccess()
            raise KibitzError(
                "macOS has not let Kibitz read the screen: allow your terminal under System"
                " Settings > Privacy & Security > Screen Recording, then start Kibitz again"
            )

    def blends_windows(self) -> bool:
        return True

    def windows(self) -> list[Window]:
        options = (
            Quartz.kCGWindowListOptionOnScreenOnly | Quartz.kCGWindowListExcludeDesktopElements
        )
        return [
            Window(
                int(each[Quartz.kCGWindowNumber]),
                str(each.get(Quartz.kCGWindowName) or each.get(Quartz.kCGWindowOwnerName, "")),
                rect,
                int(each[Quartz.kCGWindowOwnerPID]),
            )
            for each in Quartz.CGWindowListCopyWindowInfo(options, Quartz.kCGNullWindowID)
            if each[Quartz.kCGWindowLayer] == 0 and (rect := _contents(each))
        ]

    def rect_of(self, window_id: int) -> Rect | None:
        with objc.autorelease_pool():
            found = Quartz.CGWindowListCopyWindowInfo(
                Quartz.kCGWindowListOptionIncludingWindow, window_id
            )
            return (
                _contents(found[0]) if found and found[0].get(Quartz.kCGWindowIsOnscreen) else None
            )

    def read_window(self, window_id: int, part: Rect) -> Pixels | None:
        if (rect := self.rect_of(window_id)) is None:
            return None
        area = Quartz.CGRectMake(rect.x + part.x, rect.y + part.y, part.width, part.height)
        options = Quartz.kCGWindowImageBoundsIgnoreFraming | Quartz.kCGWindowImageNominalResolution
        with objc.autorelease_pool():
            only_it = Quartz.kCGWindowListOptionIncludingWindow
            if (image := Quartz.CGWindowListCreateImage(area, only_it, window_id, options)) is None:
                return None
            data = bytes(Quartz.CGDataProviderCopyData(Quartz.CGImageGetDataProvider(image)))
            width, height = Quartz.CGImageGetWidth(image), Quartz.CGImageGetHeight(image)
            rows = np.frombuffer(data, np.uint8, height * Quartz.CGImageGetBytesPerRow(image))
            return rows.reshape(height, -1, 4)[:, :width]

    def hide_from_capture(self, own_id: int, hidden: bool) -> None:
        sharing = AppKit.NSWindowSharingNone if hidden else AppKit.NSWindowSharingReadOnly
        _own_window(own_id).setSharingType_(sharing)

    def lets_clicks_through(self, own_id: int) -> bool:
        return bool(_own_window(own_id).ignoresMouseEvents())

    def watch_mouse(self, on_mouse: OnMouse, on_ready: Callable[[], None]) -> None:
        hooked_mouse.watch(on_mouse, on_ready)

    def close(self) -> None:
        """Do nothing, since nothing is held open."""


def _own_window(own_id: int) -> Any:
    """Return the NSWindow of one of our windows. Qt's `winId` is the address of an NSView."""
    return objc.objc_object(c_void_p=own_id).window()


def _contents(description: Any) -> Rect | None:
    bounds = description[Quartz.kCGWindowBounds]
    x, y, width, height = (round(bounds[key]) for key in ("X", "Y", "Width", "Height"))
    if min(width, height - TITLE_BAR_PT) < MIN_SIDE_PX:
        return None
    return Rect(x, y + TITLE_BAR_PT, width, height - TITLE_BAR_PT)
