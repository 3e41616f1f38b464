"""Checking what this computer lets Kibitz do, on a test window of our own."""

import os
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QScreen
from PySide6.QtWidgets import QLabel

from kibitz.app.live.overlay import Overlay
from kibitz.app.live.probe import probe, wait
from kibitz.app.live.screens import from_qt
from kibitz.core.desktop.mouse import MouseWatcher
from kibitz.core.desktop.screen import CaptureArea, ScreenGrabber
from kibitz.core.desktop.system import System, open_system
from kibitz.core.errors import KibitzError
from kibitz.models.devices import Device, prefers_bfloat16

TITLE, COLOUR = "Kibitz doctor", (40, 90, 160)


class Check(NamedTuple):
    """The outcome of one of `kibitz doctor`'s checks."""

    name: str
    passed: bool
    finding: str


def examine() -> Iterator[Check]:
    try:
        with closing(open_system()) as system:
            system.require_capture()
            for number, screen in enumerate(QGuiApplication.screens(), start=1):
                yield from (
                    c._replace(name=f"screen {number}: {c.name}")
                    for c in _on_screen(system, screen)
                )
    except KibitzError as error:
        yield Check("capture", False, str(error))
    else:
        try:
            MouseWatcher().close()
            yield Check("mouse", True, "clicks can be followed, for labelling by playing")
        except KibitzError as error:
            yield Check("mouse", False, str(error))
    devices = [each for each in Device if each is not Device.AUTO and each.is_available()]
    precision = "bfloat16" if prefers_bfloat16(Device.AUTO.resolve()) else "float32"
    yield Check("devices", True, f"{', '.join(devices)}; training uses {precision}")


def _on_screen(system: System, screen: QScreen) -> Iterator[Check]:
    game, overlay = QLabel("Checking…", alignment=Qt.AlignmentFlag.AlignCenter), Overlay()
    try:
        game.setWindowTitle(TITLE)
        game.setStyleSheet(f"background: rgb{COLOUR}")
        game.setGeometry(
            screen.availableGeometry().x() + 120, screen.availableGeometry().y() + 120, 300, 300
        )
        game.show()
        wait(500)
        rect = from_qt(game.geometry().adjusted(30, 30, -30, -30))
        ours = (each for each in system.windows() if each.process_id == os.getpid())
        area = CaptureArea(rect, next((each for each in ours if each.rect.holds(rect)), None))
        with ScreenGrabber(area) as grabber:
            corners = grabber.grab().pixels[[0, 0, -1, -1], [0, -1, 0, -1]]
        yield Check("capture", True, f"{screen.name()} can be read")
        true = bool((abs(corners.astype(int) - COLOUR) < 40).all())
        where = "where Kibitz expects" if true else "not where Kibitz expects, or is covered"
        yield Check("scaling", true, f"at {screen.devicePixelRatio():.0%}, a window is {where}")
        method = probe(area, None, overlay)
        overlay.cover(rect)
        wait(100)
        through = system.lets_clicks_through(int(overlay.winId()))
        yield Check(
            "click-through",
            through,
            f"the overlay {'lets clicks pass' if through else 'takes clicks'}",
        )
        yield Check(
            "clean pixels",
            method.overlay,
            method.how + ("" if method.overlay else "; a side window is used"),
        )
    finally:
        overlay.close()
        game.close()
