"""The exact input of the policy: the board now, the board before, and their difference."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kibitz.app.layers.marks import image_of
from kibitz.app.session.run_reviewer import RunReviewer
from kibitz.app.widgets import theme
from kibitz.core.arrays import Pixels
from kibitz.core.media.state import PAST_S

TITLES = ("now", f"{PAST_S} s before", "now minus then")
GAP, CAPTION = 4, 18


class Inspector(QWidget):
    """A view of the three pictures in the policy's input."""

    def __init__(self, reviewer: RunReviewer) -> None:
        super().__init__()
        self._reviewer = reviewer
        self.setFixedHeight(120 + CAPTION)
        reviewer.advice_changed.connect(self.update)

    def pictures(self) -> list[Pixels]:
        """Return the board now, the board before, and their difference, with zero as mid-grey."""
        if (state := self._reviewer.state) is None:
            return []
        now, past, change = np.split(state.tensor().transpose(1, 2, 0), 3, axis=2)
        return [np.round(255 * part).astype(np.uint8) for part in (now, past, (change + 1) / 2)]

    def paintEvent(self, event: QPaintEvent) -> None:
        side = min((self.width() - 2 * GAP) / 3, self.height() - CAPTION)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setPen(QColor(theme.QUIET))
            for number, picture in enumerate(self.pictures()):
                left = number * (side + GAP)
                painter.drawImage(QRectF(left, 0, side, side), image_of(picture))
                painter.drawText(
                    QRectF(left, side, side, CAPTION), Qt.AlignmentFlag.AlignCenter, TITLES[number]
                )
