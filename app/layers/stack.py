"""The layers in the order that they are painted, and painting them into a picture."""

from PySide6.QtGui import QImage, QPainter

from kibitz.app.layers import advice, board, hand, heatmap
from kibitz.app.layers.marks import image_of, pixels_of
from kibitz.app.layers.scene import Layer, Scene, Viewport
from kibitz.core.arrays import Pixels


def _paint_plugin_layers(painter: QPainter, view: Viewport, scene: Scene) -> None:
    for paint in scene.plugin_layers:
        paint(painter, view, scene)


PAINTERS = {
    Layer.HEATMAP: heatmap.paint_heatmap,
    Layer.GRID: board.paint_grid,
    Layer.PANELS: _paint_plugin_layers,
    Layer.LABELS: board.paint_labels,
    Layer.SUGGESTIONS: advice.paint_suggestions,
    Layer.SELECTED: advice.paint_selected,
    Layer.SHOWN: board.paint_shown,
    Layer.PROPOSALS: board.paint_proposals,
    Layer.HAND: hand.paint_hand,
}
EXPORT_SIDE = 640
"""Marks in an export are the size that they would be on a canvas this tall."""


def paint_scene(painter: QPainter, view: Viewport, scene: Scene) -> None:
    painter.save()
    painter.setRenderHints(
        QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
    )
    font = painter.font()
    font.setPixelSize(12)
    font.setBold(True)
    painter.setFont(font)
    for layer, paint in PAINTERS.items():
        if layer in scene.style.layers:
            paint(painter, view, scene)
    painter.restore()


def drawn_in(pixels: Pixels, scene: Scene) -> Pixels:
    """Return a copy of a frame with the layers on it. Any thread may call this."""
    height, width = pixels.shape[:2]
    image = image_of(pixels).convertToFormat(QImage.Format.Format_RGBX8888)
    zoom = max(max(width, height) / EXPORT_SIDE, 1)
    with QPainter(image) as painter:
        painter.scale(zoom, zoom)
        paint_scene(painter, Viewport(1 / zoom), scene)
    return pixels_of(image)
