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
"""Whether the left button went down or up, and where."""


@dataclass(frozen=True)
class Window:
    id: int
    title: str
    rect: Rect
    """Of its contents, without the title bar."""
    process_id: int


class System(Protocol):
    """For one thread. Methods that take `own_id` want a Qt window's `winId`."""

    def require_capture(self) -> None:
        """Raises, saying what to do, if the screen cannot be read."""

    def blends_windows(self) -> bool:
        """Whether a window can be see-through."""

    def windows(self) -> list[Window]:
        """Those on show, the topmost first."""

    def rect_of(self, window_id: int) -> Rect | None:
        """None while it is minimised or closed."""

    def read_window(self, window_id: int, part: Rect) -> Pixels | None:
        """BGRA of part of its contents, whatever lies over it; None if it cannot be read."""

    def hide_from_capture(self, own_id: int, hidden: bool) -> None:
        """It may not work, so probe afterwards."""

    def lets_clicks_through(self, own_id: int) -> bool: ...

    def watch_mouse(self, on_mouse: OnMouse, on_ready: Callable[[], None]) -> None:
        """Never returns."""

    def close(self) -> None: ...


def open_system() -> System:
    if sys.platform == "win32":
        from kibitz.core.desktop.windows import Windows as Current
    elif sys.platform == "darwin":
        from kibitz.core.desktop.macos import MacOS as Current
    else:
        from kibitz.core.desktop.x11 import X11 as Current  # noqa: N811
    return Current()
