import sys

import numpy as np
import pytest
from PySide6.QtCore import QRect, QRectF

from kibitz.app.live.screens import Screen, from_qt, to_qt
from kibitz.core.desktop.screen import without_bars
from kibitz.core.desktop.system import open_system
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Rect

# A 4K screen at 200% to the left of and above a plain one, as Qt reports them on Windows.
MIXED = [Screen(QRect(0, 0, 1920, 1080), 1.0), Screen(QRect(-3840, -600, 1920, 1080), 2.0)]


@pytest.mark.parametrize(
    ("captured", "logical"),
    [
        (Rect(-1840, -200, 720, 1280), QRect(-2840, -400, 360, 640)),
        (Rect(5, 6, 70, 80), QRect(5, 6, 70, 80)),
    ],
)
def test_places_map_both_ways_on_screens_of_mixed_scale(captured, logical):
    assert to_qt(captured, MIXED) == QRectF(logical)
    assert from_qt(logical, MIXED) == captured


def test_black_bars_go_but_a_recordings_own_dark_edge_stays():
    window = np.zeros((200, 300, 3), np.uint8)
    window[20:, 100:200] = 90
    assert without_bars(window, None) == Rect(100, 20, 100, 180)
    assert without_bars(window, (500, 1000)) == Rect(100, 0, 100, 200)


@pytest.mark.skipif(sys.platform != "linux", reason="Wayland is Linux's")
def test_wayland_gets_a_clear_message(monkeypatch):
    monkeypatch.setenv("XDG_SESSION_TYPE", "wayland")
    with pytest.raises(KibitzError, match="Wayland does not let"):
        open_system()
