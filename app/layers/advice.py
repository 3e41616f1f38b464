"""The heatmap, the suggestions, and what was read of the hand."""

import math
from functools import lru_cache

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from kibitz.app.layers.board import cell_rect
from kibitz.app.layers.marks import SHADE, faded, image_of, ring, tag
from kibitz.app.layers.scene import NEUTRAL, Scene, Viewport
from kibitz.models.hand.cards import EMPTY
from kibitz.models.policy.prediction import Prediction, Suggestion
from kibitz.models.workflows.advice import Advice

WAITING_OPACITY = 0.4
_RAMP = np.arange(256, dtype=np.uint8)
# The bright part of inferno, fading to nothing: apart from grass and water, and colour-blind safe.
HEAT_COLOURS = np.column_stack(
    [
        cv2.applyColorMap(110 + _RAMP[:, None] // 2, cv2.COLORMAP_INFERNO)[:, 0, ::-1],
        np.clip(_RAMP * 1.1 - 25, 0, 190),
    ]
).astype(np.uint8)


def paint_heatmap(painter: QPainter, view: Viewport, scene: Scene) -> None:
    if advice := scene.advice:
        painter.setOpacity(1 if advice.act else WAITING_OPACITY)
        image = _heat_image(advice.prediction, scene.style.heatmap_action)
        painter.drawImage(view.rect(advice.regions.board), image)
        painter.setOpacity(1)


@lru_cache(maxsize=2)
def _heat_image(prediction: Prediction, action_id: str | None) -> QImage:
    heat = prediction.heatmap(action_id)
    levels = (np.sqrt(heat / heat.max()) * 255).astype(np.uint8)
    # Qt scales this format several times faster than any other.
    return image_of(HEAT_COLOURS[levels]).convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def paint_suggestions(painter: QPainter, view: Viewport, scene: Scene) -> None:
    """The move on show, over fainter runners-up. While waiting, only if NOOP is excluded."""
    advice, ranking = scene.advice, scene.style.ranking
    if not advice or not (advice.act or ranking.exclude_noop):
        return
    moves = advice.prediction.moves(ranking.top, ranking.mode)
    top = advice.shown or moves[0]
    board, grid = view.rect(advice.regions.board), advice.prediction.grid
    taken = {top.grid_id}
    for move in moves:
        if move.grid_id not in taken:
            taken.add(move.grid_id)
            painter.setOpacity(0.55)
            _paint_cell(
                painter, cell_rect(board, grid, move.grid_id), scene.colour(move.action_id), 1.5
            )
    painter.setOpacity(1 if advice.act else 0.7)
    _paint_top(painter, view, scene, advice, top)
    painter.setOpacity(1)


def _paint_cell(painter: QPainter, cell: QRectF, colour: QColor, width: float) -> None:
    for pen, brush in (
        (QPen(SHADE, width + 2), QColor(0, 0, 0, 0)),
        (QPen(colour, width), faded(colour, 0.15)),
    ):
        painter.setPen(pen)
        painter.setBrush(brush)
        painter.drawRoundedRect(cell.adjusted(2, 2, -2, -2), 5, 5)


def _paint_top(
    painter: QPainter, view: Viewport, scene: Scene, advice: Advice, move: Suggestion
) -> None:
    board, colour = view.rect(advice.regions.board), scene.colour(move.action_id)
    cell = cell_rect(board, advice.prediction.grid, move.grid_id)
    _paint_cell(painter, cell, colour, 3)
    point = view.point(advice.regions.board.to_pixels(move.board_xy or (0.5, 0.5)))
    ring(painter, point, 3, colour)
    text = move.action_id
    if advice.since_s is not None and scene.lead_s:
        left_s = max(advice.since_s + scene.lead_s - advice.prediction.t, 0)
        text += f"  {left_s:.1f} s" if left_s >= 0.05 else "  now"
        painter.setPen(QPen(QColor("white"), 2.5, c=Qt.PenCapStyle.RoundCap))
        dial = QRectF(point - QPointF(11, 11), point + QPointF(11, 11))
        painter.drawArc(dial, 90 * 16, round(360 * 16 * left_s / scene.lead_s))
    tag(painter, QPointF(cell.center().x(), cell.top() - 11), text, colour, board, solid=True)


def paint_hand(painter: QPainter, view: Viewport, scene: Scene) -> None:
    if not (advice := scene.advice):
        return
    regions, hand = advice.regions, advice.prediction.hand
    font = painter.font()
    font.setPixelSize(10)
    font.setBold(False)
    painter.setFont(font)
    if regions.hand:
        for slot, (action, playable) in enumerate(zip(hand.actions, hand.playable, strict=True)):
            box = cell_rect(view.rect(regions.hand), regions.slot_grid, slot)
            name = (
                advice.prediction.action_ids[action]
                if action >= 0
                else "empty"
                if action == EMPTY
                else "unknown"
            )
            colour = scene.colour(name) if playable else QColor(NEUTRAL)
            tag(
                painter,
                QPointF(box.center().x(), box.bottom()),
                name,
                colour,
                box,
                solid=bool(playable),
            )
    if regions.gauge and not math.isnan(level := float(hand.levels)):
        box = view.rect(regions.gauge)
        room = box.adjusted(-40, -20, 0, 20)
        tag(painter, QPointF(box.right(), box.center().y()), f"{level:.0%}", QColor("white"), room)
