"""The suggestion on show, its runners-up and its slot; and where a selected card should go."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from kibitz.app.layers.board import cell_rect
from kibitz.app.layers.marks import SHADE, ring, tag
from kibitz.app.layers.scene import NEUTRAL, Layer, Scene, Viewport
from kibitz.models.suggestions.advice import Advice
from kibitz.models.suggestions.prediction import Suggestion

MIN_RUNNER_UP = 0.1
"""The least chance of a runner-up, as a share of the top move's. A fainter one is clutter."""


def paint_suggestions(painter: QPainter, view: Viewport, scene: Scene) -> None:
    """Paint the move on show, with its playable runners-up.

    While the advice is to wait, moves are painted only if NOOP is excluded.
    """
    advice, ranking = scene.advice, scene.style.ranking
    if not advice:
        return
    board = view.rect(advice.regions.board)
    if advice.is_silenced:
        tag(painter, board.center(), "Not play: no suggestion", QColor(NEUTRAL), board)
        return
    if not (advice.act or ranking.exclude_noop):
        return
    moves = advice.playable(ranking.top) if advice.act else advice.ranked(ranking)
    top = advice.shown or moves[0]
    taken = {top.grid_id}
    for move in moves:
        chance = move.action_prob * move.cell_prob
        if move.grid_id not in taken and chance >= MIN_RUNNER_UP * top.action_prob * top.cell_prob:
            taken.add(move.grid_id)
            cell, colour = _cell_of(view, advice, move), scene.colour(move.action_id)
            _outline(painter, cell, colour, 2, Qt.PenStyle.DashLine)
            tag(painter, cell.topLeft() + QPointF(10, 11), str(len(taken)), colour, board)
    painter.setOpacity(1 if advice.act else 0.7)
    _paint_top(painter, view, scene, advice, top)
    painter.setOpacity(1)


def paint_selected(painter: QPainter, view: Viewport, scene: Scene) -> None:
    if not (advice := scene.advice) or not (move := advice.selected):
        return
    colour, point = scene.colour(move.action_id), _point_of(view, advice, move)
    ring(painter, point, 15, QColor("white"))
    ring(painter, point, 9, colour)
    shown = advice.shown if Layer.SUGGESTIONS in scene.style.layers else None
    if not (shown and (shown.action_id, shown.grid_id) == (move.action_id, move.grid_id)):
        board = view.rect(advice.regions.board)
        tag(painter, point + QPointF(0, 27), f"{move.action_id} goes here", colour, board)


def _cell_of(view: Viewport, advice: Advice, move: Suggestion) -> QRectF:
    return cell_rect(view.rect(advice.regions.board), advice.prediction.grid, move.grid_id)


def _point_of(view: Viewport, advice: Advice, move: Suggestion) -> QPointF:
    return view.point(advice.regions.board.to_pixels(move.board_xy or (0.5, 0.5)))


def _outline(
    painter: QPainter,
    box: QRectF,
    colour: QColor,
    width: float,
    style: Qt.PenStyle = Qt.PenStyle.SolidLine,
) -> None:
    """Outline a box over a dark band, so that it shows on any ground."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for pen in (QPen(SHADE, width + 3), QPen(colour, width, style)):
        painter.setPen(pen)
        painter.drawRoundedRect(box.adjusted(2, 2, -2, -2), 5, 5)


def _paint_top(
    painter: QPainter, view: Viewport, scene: Scene, advice: Advice, move: Suggestion
) -> None:
    regions, colour = advice.regions, scene.colour(move.action_id)
    if regions.hand and (slot := advice.slot_of(move.action_id)) is not None:
        _outline(painter, cell_rect(view.rect(regions.hand), regions.slot_grid, slot), colour, 3)
    cell, point = _cell_of(view, advice, move), _point_of(view, advice, move)
    _outline(painter, cell, colour, 3)
    ring(painter, point, 3, colour)
    text = move.action_id
    if advice.since_s is not None and scene.lead_s:
        left_s = max(advice.since_s + scene.lead_s - advice.prediction.t, 0)
        text += f"  {left_s:.1f} s" if left_s >= 0.05 else "  now"
        painter.setPen(QPen(QColor("white"), 2.5, c=Qt.PenCapStyle.RoundCap))
        dial = QRectF(point - QPointF(11, 11), point + QPointF(11, 11))
        painter.drawArc(dial, 90 * 16, round(360 * 16 * left_s / scene.lead_s))
    board = view.rect(regions.board)  # off the board, the tag might cover the hand or the gauge
    y = cell.top() - 11 if cell.top() - 22 >= board.top() else cell.bottom() + 11
    tag(painter, QPointF(cell.center().x(), y), text, colour, board, solid=True)
