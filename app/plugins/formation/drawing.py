"""Painting shapes and formation intervals, for the panel, the video, the timeline and exports."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from kibitz.app.panels.api import Strip, faded, theme
from kibitz.core.arrays import Floats
from kibitz.core.project.palette import COLOURS
from kibitz.models.analyses.formation.shape import Shape
from kibitz.models.analyses.formation.sources import Positions
from kibitz.models.analyses.formation.workflow import Formation

MAX_DOTS = 2500


def cluster_colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def placed(positions: Positions, box: QRectF, xy: Floats) -> list[QPointF]:
    """Return where points fall when the pitch or the board fills `box`, less the absent ones."""
    unit = positions.to_unit(xy[~np.isnan(xy).any(axis=-1)])
    pixels = unit * (box.width(), box.height()) + (box.left(), box.top())
    return [QPointF(x, y) for x, y in pixels.tolist()]


def paint_dots(painter: QPainter, points: Sequence[QPointF], colour: QColor, size: float) -> None:
    painter.setPen(QPen(colour, size, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
    painter.drawPoints(QPolygonF(points))


def paint_clusters(painter: QPainter, positions: Positions, box: QRectF, shape: Shape) -> None:
    """Paint each cluster's points in its colour, with the halo fainter than the core."""
    count = len(shape.labels)
    # At random, since every tenth point of a team would always be the same player.
    shown = np.random.default_rng(0).random(count) < MAX_DOTS / count
    size, strength = (3, 0.6) if count > 500 else (7, 0.95)
    for number in range(len(shape.clusters)):
        for core, alpha in ((False, 0.45 * strength), (True, strength)):
            points = shape.graph.points[shown & (shape.labels == number) & (shape.core == core)]
            colour = faded(cluster_colour(number), alpha)
            paint_dots(painter, placed(positions, box, points), colour, size)


def paint_lines(painter: QPainter, positions: Positions, box: QRectF, shape: Shape) -> None:
    for line in shape.lines:
        places = placed(positions, box, line)
        for colour, extra in ((faded(theme.BASE, 0.8), 3), (QColor(theme.TEXT), 0)):
            painter.setPen(QPen(colour, 1.6 + extra))
            painter.drawPolyline(QPolygonF(places))
            paint_dots(painter, places, colour, 8 + extra)


def paint_intervals(painter: QPainter, strip: Strip, formations: Sequence[Formation]) -> None:
    """Paint a row of formation intervals for each side. The match's formation is blue."""
    height = strip.box.height() / len(formations)
    for row, formation in enumerate(formations):
        for interval in formation.intervals:
            box = strip.span((interval.start_s, interval.end_s)) & strip.box
            box = QRectF(box.left(), strip.box.top() + row * height, box.width() - 1, height - 1)
            usual = interval.name == formation.shape.name
            painter.fillRect(box, faded(theme.ACCENT if usual else theme.MIDDLING, 0.28))
            painter.setPen(QColor(theme.TEXT))
            if painter.fontMetrics().horizontalAdvance(interval.name) + 4 < box.width():
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, interval.name)
