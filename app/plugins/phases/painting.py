"""A phase's colour, its lane on the timeline, and its name over the game."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from kibitz.app.panels.api import Scene, Strip, Viewport, tag, theme
from kibitz.core.project.palette import COLOURS
from kibitz.models.analyses.phases.workflow import PhaseResult, letter


def phase_colour(phase: int) -> QColor:
    return QColor(COLOURS[phase % len(COLOURS)])


def paint_lane(result: PhaseResult, source: str, painter: QPainter, strip: Strip) -> None:
    """Paint a source's segments in their phases' colours.

    Each has its name where that fits, or else its letter, so that colour is never the only sign.
    """
    width_of = painter.fontMetrics().horizontalAdvance
    painter.setPen(QColor(theme.BASE))
    for segment in result.segments:
        if segment.source != source:
            continue
        box = strip.span((segment.start_t, segment.end_t)).intersected(strip.box)
        painter.fillRect(box.adjusted(0, 1, -0.5, -1), phase_colour(segment.phase))
        texts = result.names[segment.phase], letter(segment.phase)
        text = next((text for text in texts if width_of(text) + 4 < box.width()), "")
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def paint_name(name: str, phase: int, painter: QPainter, view: Viewport, scene: Scene) -> None:
    board = view.rect(scene.regions.board)
    tag(painter, board.topLeft() + QPointF(0, 12), name, phase_colour(phase), board, solid=True)
