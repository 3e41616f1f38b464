"""Choosing where the game is: drag a box over a still of the screen, or click a window."""

import sys
from contextlib import closing

from PySide6.QtCore import QEventLoop, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QScreen,
)
from PySide6.QtWidgets import QWidget

from kibitz.app.layers.marks import tag
from kibitz.app.live.screens import from_qt, to_qt
from kibitz.app.widgets import theme
from kibitz.core.desktop.screen import CaptureArea, other_windows
from kibitz.core.desktop.system import Window, open_system
from kibitz.core.geometry import Size

HINT = "Click the game's window, or drag a box round the whole game picture. Esc cancels."
MIN_DRAG = 20


def pick_area(shape: Size | None) -> CaptureArea | None:
    """Let the user click a window or drag a box, and return that area; None if cancelled.

    A dragged box keeps to `shape`, that of the recordings, unless Shift is held.
    """
    with closing(open_system()) as system:
        system.require_capture()
        chosen: list[Window | QRect] = []
        loop = QEventLoop()
        sheets = [
            _Sheet(screen, other_windows(system), shape) for screen in QGuiApplication.screens()
        ]
        for sheet in sheets:
            sheet.chosen.connect(chosen.append)
            sheet.ended.connect(loop.quit)
            # On macOS, full screen would slide away to a desktop of its own.
            sheet.show() if sys.platform == "darwin" else sheet.showFullScreen()
            sheet.activateWindow()
        loop.exec()
        for sheet in sheets:
            sheet.hide()
            sheet.deleteLater()
        if not chosen:
            return None
        if isinstance(chosen[0], Window):
            return CaptureArea.of_window(chosen[0])
        return CaptureArea.of_region(from_qt(chosen[0]), system)


class _Sheet(QWidget):
    chosen = Signal(object)
    ended = Signal()

    def __init__(self, screen: QScreen, windows: list[Window], shape: Size | None) -> None:
        super().__init__(
            None, Qt.WindowType.FramelessWindowHint | Qt.WindowType.WindowStaysOnTopHint
        )
        self._still, self._windows, self._shape = screen.grabWindow(0), windows, shape
        self._corner = screen.geometry().topLeft()
        self._start: QPoint | None = None
        self._choice: Window | QRect | None = None
        self.setWindowTitle("Choose the game")
        self.setScreen(screen)
        self.setGeometry(screen.geometry())
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._still)
            painter.fillRect(self.rect(), QColor(0, 0, 0, 130))
            if choice := self._choice:
                box = to_qt(choice.rect).toRect() if isinstance(choice, Window) else choice
                painter.setClipRect(box := box.translated(-self._corner))
                painter.drawPixmap(0, 0, self._still)
                painter.setPen(QPen(QColor(theme.ACCENT), 4))
                painter.drawRect(box)
                painter.setClipping(False)
            room = QRectF(self.rect())
            tag(
                painter,
                (room.topLeft() + room.topRight()) / 2 + QPoint(0, 40),
                HINT,
                QColor(theme.ACCENT),
                room,
                solid=True,
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._start = event.globalPosition().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, start = event.globalPosition().toPoint(), self._start
        if start is None or (point - start).manhattanLength() < MIN_DRAG:
            self._choice = next((w for w in self._windows if to_qt(w.rect).contains(point)), None)
        else:
            size = QSize(abs(point.x() - start.x()), abs(point.y() - start.y()))
            if self._shape and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                size = QSize(*self._shape).scaled(
                    size, Qt.AspectRatioMode.KeepAspectRatioByExpanding
                )
            left = start.x() - size.width() * (point.x() < start.x())
            self._choice = QRect(
                QPoint(left, start.y() - size.height() * (point.y() < start.y())), size
            )
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self._start = None
        if event.button() == Qt.MouseButton.LeftButton and self._choice:
            self.chosen.emit(self._choice)
        self.ended.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.ended.emit()

    def closeEvent(self, event: object) -> None:
        self.ended.emit()
