"""The `System` for Windows 10 and later."""

import ctypes
from collections.abc import Callable
from contextlib import ExitStack
from ctypes import wintypes
from typing import Any

import numpy as np
import pywintypes
import win32con
import win32gui
import win32process

from kibitz.core.arrays import Pixels
from kibitz.core.desktop import hooked_mouse
from kibitz.core.desktop.system import OnMouse, Window
from kibitz.core.geometry import MIN_SIDE_PX, Rect

WDA_NONE, WDA_EXCLUDEFROMCAPTURE = 0x00, 0x11
PW_CLIENTONLY, PW_RENDERFULLCONTENT = 1, 2
DWMWA_CLOAKED = 14
PER_MONITOR_DPI_AWARE = 2

libraries: Any = getattr(ctypes, "windll")  # noqa: B009 - for the calls that pywin32 lacks


class Windows:
    def require_capture(self) -> None:
        """Do nothing, since any program may read the screen."""

    def blends_windows(self) -> bool:
        return True

    def windows(self) -> list[Window]:
        handles: list[int] = []
        win32gui.EnumWindows(lambda handle, _: handles.append(handle), None)
        return [
            Window(handle, title, rect, win32process.GetWindowThreadProcessId(handle)[1])
            for handle in handles
            if (rect := self.rect_of(handle)) and (title := win32gui.GetWindowText(handle))
        ]

    def rect_of(self, window_id: int) -> Rect | None:
        cloaked = wintypes.DWORD()  # as on another virtual desktop
        libraries.dwmapi.DwmGetWindowAttribute(
            wintypes.HWND(window_id), DWMWA_CLOAKED, ctypes.byref(cloaked), ctypes.sizeof(cloaked)
        )
        try:
            _, _, width, height = win32gui.GetClientRect(window_id)
            x, y = win32gui.ClientToScreen(window_id, (0, 0))
        except pywintypes.error:
            return None
        shown = win32gui.IsWindowVisible(window_id) and not win32gui.IsIconic(window_id)
        usable = shown and not cloaked.value and min(width, height) >= MIN_SIDE_PX
        return Rect(x, y, width, height) if usable else None

    def read_window(self, window_id: int, part: Rect) -> Pixels | None:
        try:
            with ExitStack() as cleanup:
                _, _, width, height = win32gui.GetClientRect(window_id)
                source = win32gui.GetDC(window_id)
                cleanup.callback(win32gui.ReleaseDC, window_id, source)
                bitmap = win32gui.CreateCompatibleBitmap(source, width, height)
                cleanup.callback(win32gui.DeleteObject, bitmap)
                target = win32gui.CreateCompatibleDC(source)
                cleanup.callback(win32gui.DeleteDC, target)
                replaced = win32gui.SelectObject(target, bitmap)
                flags = PW_CLIENTONLY | PW_RENDERFULLCONTENT
                drawn = libraries.user32.PrintWindow(
                    wintypes.HWND(window_id), wintypes.HDC(int(target)), flags
                )
                win32gui.SelectObject(target, replaced)
                pixels = np.empty((height, width, 4), np.uint8)
                address = ctypes.c_void_p(pixels.ctypes.data)
                copied = libraries.gdi32.GetBitmapBits(
                    wintypes.HBITMAP(int(bitmap)), pixels.nbytes, address
                )
        except pywintypes.error:
            return None
        whole = drawn and copied == pixels.nbytes and part.fits((width, height))
        return part.crop(pixels) if whole else None

    def hide_from_capture(self, own_id: int, hidden: bool) -> None:
        affinity = WDA_EXCLUDEFROMCAPTURE if hidden else WDA_NONE
        libraries.user32.SetWindowDisplayAffinity(wintypes.HWND(own_id), affinity)

    def lets_clicks_through(self, own_id: int) -> bool:
        needed = win32con.WS_EX_LAYERED | win32con.WS_EX_TRANSPARENT
        return bool(win32gui.GetWindowLong(own_id, win32con.GWL_EXSTYLE) & needed == needed)

    def watch_mouse(self, on_mouse: OnMouse, on_ready: Callable[[], None]) -> None:
        libraries.shcore.SetProcessDpiAwareness(PER_MONITOR_DPI_AWARE)  # for places in true pixels
        hooked_mouse.watch(on_mouse, on_ready)

    def close(self) -> None:
        """Do nothing, since nothing is held open."""
