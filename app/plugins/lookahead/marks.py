"""The lookahead's layer and lane."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from kibitz.app.panels.api import Scene, Strip, Viewport, faded, ring, tag, theme
from kibitz.core.geometry import Point
from kibitz.models.analyses.lookahead.workflow import MatchReview


class MoveMark(NamedTuple):
    """A move to mark on the board, with its caption."""

    text: str
    action_id: str
    board_xy: Point | None
    own: bool


def paint_marks(marks: Sequence[MoveMark], painter: QPainter, view: Viewport, scene: Scene) -> None:
    """Paint moves, the player's solid and the opponent's dashed, with the first on top."""
    board, step = scene.regions.board, QPointF(0, painter.fontMetrics().height() + 3)
    placed: list[tuple[MoveMark, QPointF, QPointF]] = []
    for mark in marks:
        if mark.board_xy:
            point = view.point(board.to_pixels(mark.board_xy))
            plate = point + step * 1.2
            while any(
                abs(p.x() - plate.x()) < 80 and abs(p.y() - plate.y()) < step.y()
                for *_, p in placed
            ):
                plate += step / 4
            placed.append((mark, point, plate))
    for mark, point, _ in reversed(placed):
        ring(painter, point, 11, scene.colour(mark.action_id), dashed=not mark.own)
    for mark, _, plate in reversed(placed):
        room = view.frame(scene.regions.frame_size or (board.right, board.bottom))
        tag(painter, plate, mark.text, scene.colour(mark.action_id), room, solid=mark.own)


def paint_chances(review: MatchReview, painter: QPainter, strip: Strip) -> None:
    box, middle = strip.box, strip.box.center().y()
    curve = [
        QPointF(strip.x(t), box.bottom() - chance * box.height()) for t, chance in review.chances
    ]
    area = QPolygonF([QPointF(curve[0].x(), middle), *curve, QPointF(curve[-1].x(), middle)])
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    half = box.height() / 2
    for colour, part in (
        (theme.ACCENT, box.adjusted(0, 0, 0, -half)),
        (theme.BAD, box.adjusted(0, half, 0, 0)),
    ):
        painter.setClipRect(part)
        painter.setBrush(faded(colour, 0.7))
        painter.drawPolygon(area)
    painter.setClipRect(box)
    painter.setPen(QPen(QColor(theme.LINE), 1))
    painter.drawLine(QLineF(box.left(), middle, box.right(), middle))
    strip.ticks(painter, (each.t for each in review.mistakes), theme.MIDDLING, inset=half - 4)
