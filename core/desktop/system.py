"""What Kibitz needs from an operating system. Each has one module that supplies it.

Places are in the units that the system captures in: pixels on Windows and X11, points on macOS.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from kibitz.core.arrays import Pixels
from kibitz.core.geometry import Rect

OnMouse = Callable[[bool, int, int], None]
"""A callback that is told whether the left button went down or up, and where."""


@dataclass(frozen=True)
class Window:
    """A top-level window on the desktop."""

    id: int
    title: str
    rect: Rect
    """Of its contents, without the title bar."""
    process_id: int


class System(Protocol):
    """One operating system's screen, windows and mouse, for one thread.

    Methods that take `own_id` want a Qt window's `winId`.
    """

    def require_capture(self) -> None:
        """Raise an error that says what to do, if the screen cannot be read."""

    def blends_windows(self) -> bool:
        """Return whether a window can be see-through."""

    def windows(self) -> list[Window]:
        """Return the windows on show, the topmost first."""

    def rect_of(self, window_id: int) -> Rect | None:
        """Return the rectangle of a window's contents; None while it is minimised or closed."""

    def read_window(self, window_id: int, part: Rect) -> Pixels | None:
        """Return part of a window's contents as BGRA, whatever lies over it; None if unreadable."""

    def hide_from_capture(self, own_id: int, hidden: bool) -> None:
        """Hide one of our windows from screen capture, or show it again.

        It may not work, so probe afterwards.
        """

    def lets_clicks_through(self, own_id: int) -> bool: ...

    def watch_mouse(self, on_mouse: OnMouse, on_ready: Callable[[], None]) -> None:
        """Call `on_ready`, then `on_mouse` at each press and release of the left button.

        It never returns, unless the mouse cannot be watched.
        """

    def close(self) -> None: ...


def open_system() -> System:
    if sys.platform == "win32":
        from kibitz.core.desktop.windows import Windows as Current
    elif sys.platform == "darwin":
        from kibitz.core.desktop.macos import MacOS as Current
    else:
        from kibitz.core.desktop.x11 import X11 as Current  # noqa: N811
    return Current()
