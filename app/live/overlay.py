"""The windows that float over or round the game: click-through, on top, and never focused."""

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kibitz.app.layers.board import cell_rect
from kibitz.app.layers.marks import INK, image_of
from kibitz.app.layers.scene import Scene, Viewport
from kibitz.app.layers.stack import paint_scene
from kibitz.app.live.screens import to_qt
from kibitz.core.arrays import Pixels
from kibitz.core.geometry import Rect

MARK_THICKNESS, MARK_GAP = 10, 2


class Floating(QWidget):
    """A frameless window that stays on top, lets clicks through and never takes the focus."""

    def __init__(self) -> None:
        kind, attribute = Qt.WindowType, Qt.WidgetAttribute
        flags = (
            kind.Tool
            | kind.FramelessWindowHint
            | kind.WindowStaysOnTopHint
            | kind.NoDropShadowWindowHint
        )
        # Some X11 window managers take the clicks unless they are bypassed.
        flags |= (
            kind.WindowTransparentForInput
            | kind.WindowDoesNotAcceptFocus
            | kind.X11BypassWindowManagerHint
        )
        super().__init__(None, flags)
        self.setAttribute(attribute.WA_ShowWithoutActivating)
        self.setAttribute(attribute.WA_MacAlwaysShowToolWindow)


class Overlay(Floating):
    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground)
        self._place = QRectF()
        self._scene: Scene | None = None
        self._marker: Pixels | None = None

    def cover(self, rect: Rect) -> None:
        self._place = to_qt(rect)
        if self.geometry() != self._place.toAlignedRect():
            self.setGeometry(self._place.toAlignedRect())
        self.show()

    def display(self, scene: Scene | None) -> None:
        """Show a scene, or nothing. It is painted before this returns."""
        changed = scene or self._scene or self._marker is not None
        self._scene, self._marker = scene, None
        if changed:
            self.repaint()

    def display_marker(self, marker: Pixels) -> None:
        self._marker = marker
        self.repaint()

    def paintEvent(self, event: QPaintEvent) -> None:
        corner = self._place.topLeft() - QPointF(self.geometry().topLeft())
        with QPainter(self) as painter:
            if self._marker is not None:
                painter.drawImage(QRectF(corner, self._place.size()), image_of(self._marker))
            elif self._scene and (size := self._scene.regions.frame_size):
                paint_scene(painter, Viewport(self._place.width() / size[0], corner), self._scene)


class EdgeMarks:
    """Bars just outside the game, in line with the move, for when nothing may be drawn over it."""

    def __init__(self) -> None:
        self.bars = [_Bar() for _ in range(4)]

    def display(self, rect: Rect | None, scene: Scene | None) -> None:
        advice = scene.advice if scene else None
        if not (rect and scene and advice and advice.shown and (size := scene.regions.frame_size)):
            for bar in self.bars:
                bar.hide()
            return
        game = to_qt(rect)
        board = Viewport(game.width() / size[0], game.topLeft()).rect(scene.regions.board)
        cell = cell_rect(board, scene.grid, advice.shown.grid_id).toRect()
        outer = game.toAlignedRect().adjusted(-MARK_GAP, -MARK_GAP, MARK_GAP, MARK_GAP)
        places = (
            *(
                QRect(cell.x(), y, cell.width(), MARK_THICKNESS)
                for y in (outer.y() - MARK_THICKNESS, outer.bottom() + 1)
            ),
            *(
                QRect(x, cell.y(), MARK_THICKNESS, cell.height())
                for x in (outer.x() - MARK_THICKNESS, outer.right() + 1)
            ),
        )
        for bar, place in zip(self.bars, places, strict=True):
            bar.colour = scene.colour(advice.shown.action_id)
            bar.setGeometry(place)
            bar.show()
            bar.update()

    def close(self) -> None:
        for bar in self.bars:
            bar.close()


class _Bar(Floating):
    colour = QColor()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), INK)
            painter.fillRect(self.rect().adjusted(1, 1, -1, -1), self.colour)
