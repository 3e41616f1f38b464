"""The heatmap of where the next move goes."""

from functools import lru_cache

import cv2
import numpy as np
from PySide6.QtGui import QImage, QPainter

from kibitz.app.layers.marks import image_of
from kibitz.app.layers.scene import Scene, Viewport
from kibitz.models.suggestions.prediction import Prediction

WAITING_OPACITY = 0.45
ZOOM = 3
"""The map is enlarged before it is coloured, so that its rim is a line and not a blur."""
RIM = 0.3
"""The level, of the root of the hottest, at which colour begins."""
_LEVELS = np.linspace(0, 1, 256)
_INFERNO = np.interp(_LEVELS, (RIM, 1), (35, 235)).astype(np.uint8)[:, None]
# From a dark violet rim to a bright core. Whatever the ground, grass, sand or snow, one of the two
# stands out from it, and the order of lightness holds for colour-blind eyes.
HEAT_COLOURS = np.column_stack(
    [
        cv2.applyColorMap(_INFERNO, cv2.COLORMAP_INFERNO)[:, 0, ::-1],
        np.interp(_LEVELS, (RIM - 0.04, RIM, RIM + 0.05, RIM + 0.1, 1), (0, 200, 170, 115, 190)),
    ]
).astype(np.uint8)


def paint_heatmap(painter: QPainter, view: Viewport, scene: Scene) -> None:
    if (advice := scene.advice) and not advice.is_silenced:
        painter.setOpacity(1 if advice.act else WAITING_OPACITY)
        action_id = scene.style.heatmap_action  # it may be of the run before
        is_known = action_id in advice.prediction.action_probs
        image = _heat_image(advice.prediction, action_id if is_known else None)
        painter.drawImage(view.rect(advice.regions.board), image)
        painter.setOpacity(1)


@lru_cache(maxsize=2)
def _heat_image(prediction: Prediction, action_id: str | None) -> QImage:
    heat = cv2.GaussianBlur(prediction.heatmap(action_id).astype(np.float32), (0, 0), 0.8)
    levels = (np.sqrt(heat / heat.max()) * 255).astype(np.uint8)
    colours = HEAT_COLOURS[
        cv2.resize(levels, None, fx=ZOOM, fy=ZOOM, interpolation=cv2.INTER_CUBIC)
    ]
    # Qt scales this format several times faster than any other.
    return image_of(colours).convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)
