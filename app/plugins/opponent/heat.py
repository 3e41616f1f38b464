"""Where the next card will land, painted on the video or on the panel's own board."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from kibitz.app.panels.api import cell_rect, colour_of, faded, tag, theme
from kibitz.core.project.settings import Settings
from kibitz.models.analyses.opponent.predictor import Forecast

FAINTEST, STRONGEST, STRONGEST_ON_VIDEO = 0.04, 0.7, 0.35
MIN_TAGGED_CHANCE = 0.1


def paint_heat(
    painter: QPainter,
    box: QRectF,
    forecast: Forecast,
    settings: Settings,
    *,
    on_video: bool = False,
) -> None:
    """Paint where the opponent's next card may land, and tag the likeliest cards.

    It is in tiles, so that it is not mistaken for the player's own heatmap, which is smooth.
    """
    if forecast.heat is None:
        return
    levels = forecast.heat / forecast.heat.max()
    strongest = STRONGEST_ON_VIDEO if on_video else STRONGEST
    painter.setPen(Qt.PenStyle.NoPen)
    for cell in np.flatnonzero(levels > FAINTEST).tolist():
        painter.setBrush(faded(theme.BAD, strongest * levels[cell] ** 0.7))
        painter.drawRoundedRect(cell_rect(box, forecast.grid, cell).adjusted(1, 1, -1, -1), 3, 3)

    line = painter.fontMetrics().height() + 3
    taken: list[QRectF] = []
    # Over the game, words hide the play and could be taken for advice.
    count, whose = (1, "their ") if on_video else (3, "")
    for reply in forecast.replies[:count]:
        if reply.board_xy and reply.chance >= MIN_TAGGED_CHANCE:
            (x, y), text = reply.board_xy, f"{whose}{reply.action_id} {reply.chance:.0%}"
            plate = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(text) + 24, line)
            plate.moveCenter(box.topLeft() + QPointF(x * box.width(), y * box.height()))
            while any(map(plate.intersects, taken)):
                plate.translate(0, line if y < 0.5 else -line)
            taken.append(plate)
            tag(painter, plate.center(), text, colour_of(settings, reply.action_id), box)
