"""The few shapes that every layer is made of."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen

from kibitz.core.arrays import Pixels

INK = QColor("#10131a")
SHADE = QColor(16, 19, 26, 215)


def faded(colour: QColor | str, alpha: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(alpha)
    return result


def image_of(pixels: Pixels) -> QImage:
    """Return RGB or RGBA pixels as an image, which shares their memory and keeps them alive."""
    pixels = np.ascontiguousarray(pixels)
    height, width, channels = pixels.shape
    kind = QImage.Format.Format_RGB888 if channels == 3 else QImage.Format.Format_RGBA8888
    return QImage(pixels.data, width, height, width * channels, kind)


def pixels_of(image: QImage) -> Pixels:
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    shape = image.height(), image.width(), 4
    return np.frombuffer(image.constBits(), np.uint8).reshape(shape)[..., :3].copy()


def tag(
    painter: QPainter,
    centre: QPointF,
    text: str,
    colour: QColor,
    within: QRectF,
    *,
    solid: bool = False,
) -> None:
    """Paint text on a small plate, nudged so that it stays `within`."""
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, max(int(within.width()) - 4, 20))
    plate = QRectF(0, 0, metrics.horizontalAdvance(text) + 8, metrics.height() + 2)
    plate.moveCenter(centre)
    plate.moveLeft(max(min(plate.left(), within.right() - plate.width()), within.left()))
    plate.moveTop(max(min(plate.top(), within.bottom() - plate.height()), within.top()))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour if solid else SHADE)
    painter.drawRoundedRect(plate, 4, 4)
    painter.setPen((INK if colour.lightnessF() > 0.25 else QColor("white")) if solid else colour)
    painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)


def ring(
    painter: QPainter, centre: QPointF, radius: float, colour: QColor, *, dashed: bool = False
) -> None:
    """Paint a ring with a dark edge, so that it shows on any ground."""
    painter.setBrush(Qt.BrushStyle.NoBrush)
    style = Qt.PenStyle.DotLine if dashed else Qt.PenStyle.SolidLine
    for pen in (QPen(SHADE, 4.5), QPen(colour, 2.2, style)):
        painter.setPen(pen)
        painter.drawEllipse(centre, radius, radius)
