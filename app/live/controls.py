"""The small window beside the game: the readout, the switches, and if need be a mirror."""

from functools import partial

from PySide6.QtCore import QSizeF, Qt, Signal
from PySide6.QtGui import QCloseEvent, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QWidget

from kibitz.app.layers.marks import image_of
from kibitz.app.layers.scene import Layer, Scene, Viewport
from kibitz.app.layers.stack import paint_scene
from kibitz.app.session.live_session import LiveSession
from kibitz.app.widgets import theme
from kibitz.app.widgets.basic import boxed, button, column, label, row, tick_box
from kibitz.app.widgets.pace import PaceSlider
from kibitz.core.arrays import Pixels
from kibitz.core.clock import clock
from kibitz.core.geometry import Size
from kibitz.core.media.state import shrink
from kibitz.models.live.capture_loop import LiveResult

WIDTH = 290
LAYERS = {
    "Move": Layer.SUGGESTIONS,
    "Heat": Layer.HEATMAP,
    "Hand": Layer.HAND,
    "Grid": Layer.GRID,
    "Where my card should go": Layer.SELECTED,
    "Panels' layers": Layer.PANELS,
}


class MirrorView(QWidget):
    """A copy of the game's picture with the layers on it, for when no overlay can be used."""

    def __init__(self) -> None:
        super().__init__()
        self._pixels: Pixels | None = None
        self._scene: Scene | None = None

    def display(self, pixels: Pixels | None, scene: Scene | None) -> None:
        self._pixels, self._scene = pixels, scene
        self.repaint()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.BASE))
            if self._pixels is not None:
                size = self._pixels.shape[1], self._pixels.shape[0]
                view = Viewport.fitting(size, QSizeF(self.size()))
                painter.drawImage(
                    view.frame(size),
                    image_of(shrink(self._pixels, _fit(view, size, self.devicePixelRatioF()))),
                )
                if self._scene:
                    paint_scene(painter, view, self._scene)


def _fit(view: Viewport, size: Size, ratio: float) -> Size:
    return max(round(size[0] * view.scale * ratio), 1), max(round(size[1] * view.scale * ratio), 1)


class LiveControls(QWidget):
    closed = Signal()

    def __init__(self, session: LiveSession, mirror_because: str | None) -> None:
        kind = Qt.WindowType
        super().__init__(
            None, kind.Tool | kind.WindowStaysOnTopHint | kind.WindowDoesNotAcceptFocus
        )
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_MacAlwaysShowToolWindow)
        self.setWindowTitle("Kibitz live")
        self._live = live = session.live
        self.layers = Layer.SUGGESTIONS | Layer.HEATMAP | Layer.SELECTED | Layer.PANELS
        self.pause = button("Pause", lambda: live.adjust(paused=not live.options.paused))
        self.stop = button("Stop", self.close)
        self.readout, self.recording = label(wrap=True), label(role="alert")
        self.readout.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self.readout.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.record = tick_box("Record", "Save the game as a recording in the project")
        self.label = tick_box(
            "Label my plays", "Record, and turn your clicks in the game into labels"
        )
        self.record.clicked.connect(
            lambda on: live.adjust(record=on, label=on and live.options.label)
        )
        self.label.clicked.connect(
            lambda on: live.adjust(record=on or live.options.record, label=on)
        )
        self.opacity = QSlider(Qt.Orientation.Horizontal)
        self.opacity.setRange(20, 100)
        self.opacity.setValue(90)
        *boxes, selected, panels = (self._switch(title, layer) for title, layer in LAYERS.items())
        opacity = boxed(row(label("Opacity"), self.opacity))
        self._for_a_run = boxed(
            column(row(*boxes), selected, opacity, PaceSlider(session.document, session.loader))
        )
        self.mirror, why = (
            MirrorView(),
            label(f"This mirror stands in for the overlay: {mirror_because}.", "quiet", wrap=True),
        )
        layout = column(
            row(self.pause, self.stop),
            row(self.record, self.label),
            self.recording,
            self.readout,
            self.mirror,
            why,
            panels,
            self._for_a_run,
            margin=8,
        )
        layout.setStretchFactor(self.mirror, 1)
        self.setLayout(layout)
        for widget in (self.mirror, why):
            widget.setVisible(mirror_because is not None)
        panels.setVisible(bool(session.plugin_layers.layers))
        opacity.setVisible(mirror_because is None)
        live.changed.connect(self._show_options)
        self._show_options()

    def report(self, result: LiveResult, pace: str) -> None:
        advice = result.advice
        if result.problem:
            standing = result.problem[0].upper() + result.problem[1:]
        elif advice:
            standing = f"Play {advice.shown.action_id}" if advice.shown else "Wait"
        else:
            standing = "No trained run yet"
        self.readout.setText(f"{standing}\n{pace}")
        text = "" if result.recorded_s is None else f"● Recording {clock(result.recorded_s, 0)}"
        self.recording.setText(
            text + ("" if result.clicks is None else f", and your clicks: {result.clicks}")
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()

    def _switch(self, title: str, layer: Layer) -> QWidget:
        box = tick_box(title, ticked=layer in self.layers)
        box.toggled.connect(partial(self._show_layer, layer))
        return box

    def _show_layer(self, layer: Layer, shown: bool) -> None:
        self.layers = self.layers | layer if shown else self.layers & ~layer

    def _show_options(self) -> None:
        options = self._live.options
        self.pause.setText("Resume" if options.paused else "Pause")
        self._for_a_run.setEnabled(options.run is not None)
        self.record.setChecked(options.record)
        self.label.setChecked(options.label)
