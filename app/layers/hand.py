"""What was read of the hand and the gauge."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter

from kibitz.app.layers.board import cell_rect
from kibitz.app.layers.marks import tag
from kibitz.app.layers.scene import NEUTRAL, Scene, Viewport
from kibitz.models.hand.cards import EMPTY
from kibitz.models.hand.tracker import Touch

TOUCH_MARKS = {Touch.NONE: "", Touch.SELECTED: "▲ ", Touch.HELD: "↑ "}
TAG_HEIGHT = 17


def paint_hand(painter: QPainter, view: Viewport, scene: Scene) -> None:
    """Paint a tag for each slot, solid if its card is ready, and the level beside the gauge."""
    if not (advice := scene.advice) or advice.is_silenced:
        return
    regions, hand, names = advice.regions, advice.prediction.hand, advice.prediction.action_ids
    font = painter.font()
    font.setPixelSize(10)
    font.setBold(False)
    painter.setFont(font)
    for slot, action in enumerate(hand.actions.tolist() if regions.hand else ()):
        box = cell_rect(view.rect(regions.hand or regions.board), regions.slot_grid, slot)
        name = names[action] if action >= 0 else "empty" if action == EMPTY else "unknown"
        is_ready = bool(hand.ready[slot]) and action >= 0
        colour = scene.colour(name) if is_ready else QColor(NEUTRAL)
        text = TOUCH_MARKS[Touch(hand.touches[slot])] + name
        tag(painter, QPointF(box.center().x(), box.bottom()), text, colour, box, solid=is_ready)
    if regions.gauge and (level := advice.prediction.gauge_level) is not None:
        box, board = view.rect(regions.gauge), view.rect(regions.board)
        inwards = 1 if box.center().x() < board.center().x() else -1
        centre = QPointF(
            (box.right() if inwards > 0 else box.left()) + 20 * inwards, box.center().y()
        )
        room = box.adjusted(-60, -TAG_HEIGHT, 60, TAG_HEIGHT)
        tag(painter, centre, f"{level:.0%}", QColor(Qt.GlobalColor.white), room)
