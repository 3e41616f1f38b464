"""The `System` for Linux under X11."""

import os
from collections.abc import Callable
from typing import Any

import mss
import numpy as np
from mss.linux import xcbgen as xcb
from Xlib import X, display, error
from Xlib.ext import record, shape
from Xlib.protocol import rq

from kibitz.core.arrays import Pixels
from kibitz.core.desktop.system import OnMouse, Window
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import MIN_SIDE_PX, Rect


class X11:
    def __init__(self) -> None:
        self.require_capture()
        try:
            self._display = display.Display()
        except error.DisplayError as cause:
            raise KibitzError(f"there is no X11 display to watch: {cause}") from None
        self._root = self._display.screen().root
        self._reader: Any = None
        self._reading = 0

    def require_capture(self) -> None:
        if os.environ.get("XDG_SESSION_TYPE") == "wayland" or os.environ.get("WAYLAND_DISPLAY"):
            raise KibitzError(
                "Wayland does not let Kibitz read the screen; log in with Xorg instead"
            )

    def blends_windows(self) -> bool:
        manager = self._display.intern_atom(f"_NET_WM_CM_S{self._display.get_default_screen()}")
        return bool(self._display.get_selection_owner(manager))

    def windows(self) -> list[Window]:
        found = []
        for window_id in reversed(self._property(self._root.id, "_NET_CLIENT_LIST_STACKING")):
            title = self._property(window_id, "_NET_WM_NAME") or self._property(
                window_id, "WM_NAME"
            )
            if rect := self.rect_of(window_id):
                process_id = next(iter(self._property(window_id, "_NET_WM_PID")), 0)
                found.append(
                    Window(window_id, bytes(title).decode(errors="replace"), rect, process_id)
                )
        return found

    def rect_of(self, window_id: int) -> Rect | None:
        window = self._window(window_id)
        try:
            size, corner = window.get_geometry(), self._root.translate_coords(window, 0, 0)
            shown = window.get_attributes().map_state == X.IsViewable
        except error.XError:
            return None
        usable = shown and min(size.width, size.height) >= MIN_SIDE_PX
        return Rect(corner.x, corner.y, size.width, size.height) if usable else None

    def read_window(self, window_id: int, part: Rect) -> Pixels | None:
        """Return part of a window's contents as BGRA; None if it cannot be read.

        Under a compositor, each window keeps its own pixels.
        """
        try:
            if self._reading != window_id:
                # mss has no option for one window, but its shared-memory reader takes any drawable,
                # and is ten times quicker than fetching the image through python-xlib.
                self._reader, window = self._reader or mss.MSS(), self._window(window_id)
                backend = self._reader._impl
                backend.drawable = xcb.Drawable(window_id)
                backend.drawable_depth = window.get_geometry().depth
                backend.drawable_visual_id = xcb.Visualid(window.get_attributes().visual)
                self._reading = window_id
            return np.asarray(self._reader.grab((part.x, part.y, part.right, part.bottom)))
        except (mss.ScreenShotError, error.XError):
            return None

    def hide_from_capture(self, own_id: int, hidden: bool) -> None:
        """Do nothing, since X11 has no way to hide a window from capture."""

    def lets_clicks_through(self, own_id: int) -> bool:
        return not self._window(own_id).shape_get_rectangles(shape.SK.Input).rectangles

    def watch_mouse(self, on_mouse: OnMouse, on_ready: Callable[[], None]) -> None:
        def handle(reply: Any) -> None:
            if reply.category == record.StartOfData:
                on_ready()
            data = reply.data if reply.category == record.FromServer else b""
            while data:
                event, data = rq.EventField(None).parse_binary_value(
                    data, self._display.display, None, None
                )
                if event.detail == X.Button1:
                    on_mouse(event.type == X.ButtonPress, event.root_x, event.root_y)

        unwanted = ("core_requests", "core_replies", "delivered_events", "errors")
        wanted: dict[str, Any] = dict.fromkeys(unwanted, (0, 0))
        wanted |= dict.fromkeys(("ext_requests", "ext_replies"), (0, 0, 0, 0))
        wanted |= {"client_started": False, "client_died": False}
        wanted["device_events"] = X.ButtonPress, X.ButtonRelease
        context = self._display.record_create_context(0, [record.AllClients], [wanted])
        self._display.record_enable_context(context, handle)

    def close(self) -> None:
        if self._reader:
            self._reader.close()
        self._display.close()

    def _window(self, window_id: int) -> Any:
        return self._display.create_resource_object("window", window_id)

    def _property(self, window_id: int, name: str) -> Any:
        try:
            found = self._window(window_id).get_full_property(
                self._display.get_atom(name), X.AnyPropertyType
            )
        except error.XError:
            return []
        return found.value if found else []
