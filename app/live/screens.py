"""Converting between the units that the system captures in, and Qt's own.

On Windows and X11 a screen's corner is at the same place in both, and distances from it are scaled
by that screen's ratio. macOS uses points for both.
"""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSize
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QWidget

from kibitz.core.geometry import MIN_SIDE_PX, Rect


class Screen(NamedTuple):
    """A screen's geometry in Qt's units, and the ratio of captured units to those."""

    geometry: QRect
    ratio: float

    @property
    def captured(self) -> Rect:
        size = self.geometry.size() * self.ratio
        return Rect(self.geometry.x(), self.geometry.y(), size.width(), size.height())


def screens() -> list[Screen]:
    scaled = sys.platform != "darwin"
    return [
        Screen(s.geometry(), s.devicePixelRatio() if scaled else 1.0)
        for s in QGuiApplication.screens()
    ]


def to_qt(rect: Rect, among: Sequence[Screen] = ()) -> QRectF:
    screen = max(among or screens(), key=lambda each: each.captured.shared_area(rect))
    corner = QPointF(screen.geometry.topLeft())
    top_left = corner + (QPointF(rect.x, rect.y) - corner) / screen.ratio
    return QRectF(top_left.x(), top_left.y(), rect.width / screen.ratio, rect.height / screen.ratio)


def from_qt(rect: QRect, among: Sequence[Screen] = ()) -> Rect:
    def shared(screen: Screen) -> int:
        size = screen.geometry.intersected(rect).size()
        return size.width() * size.height()

    screen = max(among or screens(), key=shared)
    corner = screen.geometry.topLeft()
    top_left = corner + (rect.topLeft() - corner) * screen.ratio
    size = (rect.size() * screen.ratio).expandedTo(QSize(MIN_SIDE_PX, MIN_SIDE_PX))
    return Rect(top_left.x(), top_left.y(), size.width(), size.height())


def beside(game: QRect, size: QSize, gap: int) -> QPoint:
    """Return where a window of this size goes so as not to cover the game, if it can."""
    rooms = [screen.availableGeometry() for screen in QGuiApplication.screens()]
    rooms.sort(key=lambda room: not room.intersects(game))
    for room in rooms:
        top = max(min(game.top(), room.bottom() - size.height()), room.top())
        left = max(min(game.left(), room.right() - size.width()), room.left())
        for point in (
            QPoint(game.right() + gap, top),
            QPoint(game.left() - gap - size.width(), top),
            QPoint(left, game.bottom() + gap),
            QPoint(left, game.top() - gap - size.height()),
            room.topLeft(),
        ):
            if room.contains(QRect(point, size)) and not game.intersects(QRect(point, size)):
                return point
    return rooms[0].topLeft()


def our_windows(but: QWidget | None = None) -> tuple[Rect, ...]:
    """Return where our own windows are on show, since a grab of the screen would see them."""
    shown = (w for w in QApplication.topLevelWidgets() if w.isVisible() and not w.isMinimized())
    return tuple(from_qt(each.frameGeometry()) for each in shown if each is not but)
