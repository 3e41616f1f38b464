"""The layers and lanes that plug-in panels have added."""

from PySide6.QtCore import QObject, Signal

from kibitz.app.layers.lane import Lane
from kibitz.app.layers.scene import PaintLayer


class PluginLayers(QObject):
    layers_changed = Signal()
    lanes_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._layers: dict[str, PaintLayer | None] = {}
        self._lanes: dict[str, Lane | None] = {}
        self._covered: set[str] = set()

    @property
    def layers(self) -> tuple[PaintLayer, ...]:
        return tuple(filter(None, self._layers.values()))

    @property
    def uncovered_layers(self) -> tuple[PaintLayer, ...]:
        """Return the layers of panels that are not behind a tab. All would bury the video."""
        return tuple(p for name, p in self._layers.items() if p and name not in self._covered)

    @property
    def lanes(self) -> tuple[Lane, ...]:
        return tuple(filter(None, self._lanes.values()))

    def set_layer(self, panel_id: str, paint: PaintLayer | None) -> None:
        self._layers[panel_id] = paint
        self.layers_changed.emit()

    def set_covered(self, panel_id: str, *, covered: bool) -> None:
        (self._covered.add if covered else self._covered.discard)(panel_id)
        self.layers_changed.emit()

    def set_lane(self, panel_id: str, lane: Lane | None) -> None:
        self._lanes[panel_id] = lane
        self.lanes_changed.emit()
