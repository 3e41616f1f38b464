"""The pitch or the board, with one side's clusters and lines."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from kibitz.app.panels.api import faded, tag, theme
from kibitz.app.plugins.formation.drawing import paint_clusters, paint_dots, paint_lines, placed
from kibitz.models.analyses.formation.shape import Shape
from kibitz.models.analyses.formation.sources import Positions
from kibitz.models.analyses.formation.squad import Squad

GRASS, RIVALS, BALL = "#14231f", "#7d8898", "#ff6fb0"
BOXES_M = ((16.5, 40.3), (5.5, 18.3))
CIRCLE_M = 9.15
ARROWS = {(1, 0): "→", (-1, 0): "←", (0, 1): "↓", (0, -1): "↑"}


class FieldView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(160, 130)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._shown: tuple[Positions, Squad, Shape | None] | None = None
        self._t: float | None = None
        self._board: QImage | None = None

    def show_shape(self, positions: Positions, squad: Squad, shape: Shape | None) -> None:
        self._shown = positions, squad, shape
        self.update()

    def show_moment(self, t: float | None, board: QImage | None = None) -> None:
        """Show the board as it is now behind the clusters, or a log's players at `t` over them."""
        self._t, self._board = t, board
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._shown is None:
            return
        positions, squad, shape = self._shown
        room = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        size = QSizeF(*positions.size).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        box = QRectF(QPointF(), size)
        box.moveCenter(room.center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            self._paint_ground(painter, positions, box)
            if shape:
                paint_clusters(painter, positions, box, shape)
                paint_lines(painter, positions, box, shape)
            else:
                tag(painter, box.center(), "too little play here", QColor(theme.QUIET), box)
            self._paint_players(painter, positions, box, squad)
            corner = box.bottomLeft() + QPointF(0, -10)
            words = f"attacks {ARROWS[squad.forward]}"
            tag(painter, corner, words, QColor(theme.QUIET), box.adjusted(3, 3, -3, -3))

    def _paint_ground(self, painter: QPainter, positions: Positions, box: QRectF) -> None:
        painter.fillRect(box, QColor(GRASS if positions.tracking else theme.BASE))
        if self._board:
            painter.drawImage(box, self._board)
            painter.fillRect(box, faded(theme.BASE, 0.7))
        painter.setPen(QPen(QColor(theme.LINE), 1))
        painter.drawRect(box)
        if positions.tracking:
            metre, middle = box.width() / positions.size[0], box.center()
            painter.drawLine(QPointF(middle.x(), box.top()), QPointF(middle.x(), box.bottom()))
            painter.drawEllipse(middle, CIRCLE_M * metre, CIRCLE_M * metre)
            for depth, width in np.multiply(BOXES_M, metre).tolist():
                for left in (box.left(), box.right() - depth):
                    painter.drawRect(QRectF(left, middle.y() - width / 2, depth, width))

    def _paint_players(
        self, painter: QPainter, positions: Positions, box: QRectF, squad: Squad
    ) -> None:
        if (tracking := positions.tracking) is None or self._t is None:
            return
        frame = max(int(np.searchsorted(tracking.times_s, self._t, side="right")) - 1, 0)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for team in tracking.teams:
            painter.setPen(QPen(QColor(theme.TEXT if team.side == squad.side else RIVALS), 1.5))
            for place in placed(positions, box, team.xy[frame]):
                painter.drawEllipse(place, 4, 4)
        ball = placed(positions, box, tracking.ball_xy[[frame]])
        paint_dots(painter, ball, QColor(BALL), 7)
