"""Showing live suggestions, from the probe until Stop."""

import statistics
import time
from collections import deque

from PySide6.QtCore import QObject, QSize, Signal

from kibitz.app.layers.scene import Layer, Scene, Style
from kibitz.app.live.controls import WIDTH, LiveControls
from kibitz.app.live.overlay import MARK_THICKNESS, EdgeMarks, Overlay
from kibitz.app.live.probe import probe
from kibitz.app.live.screens import beside, our_windows, to_qt
from kibitz.app.session.live_session import LiveSession
from kibitz.core.desktop.screen import CaptureArea, ScreenGrabber
from kibitz.core.geometry import Rect
from kibitz.models.live.capture_loop import LiveResult

MIRROR_HEIGHT = 400
TITLE_BAR = 40


class LiveDisplay(QObject):
    """The overlay or the mirror, and the controls, kept up to date with the capture loop."""

    painted = Signal(object, float)
    """A `LiveResult`, and the milliseconds from the start of its grab to the end of its paint."""
    ended = Signal()

    def __init__(self, session: LiveSession, area: CaptureArea) -> None:
        super().__init__()
        self._session, self._live, self._area = session, session.live, area
        self._recent: deque[tuple[float, float]] = deque(maxlen=20)
        self._live.stop()
        self.overlay, self._marks = Overlay(), EdgeMarks()
        shape = session.project.frame_size
        try:
            self.method = probe(area, shape, self.overlay)
            with ScreenGrabber(area, shape, from_window=self.method.from_window) as grabber:
                self.first = grabber.grab()
        except Exception:
            self.overlay.close()
            raise
        self.controls = LiveControls(session, None if self.method.overlay else self.method.how)

    def start(self, *, record: bool = False, label: bool = False) -> None:
        controls = self.controls
        size = QSize(
            WIDTH, controls.sizeHint().height() + (0 if self.method.overlay else MIRROR_HEIGHT)
        )
        controls.resize(size)
        controls.move(
            beside(
                to_qt(self.first.rect).toAlignedRect(),
                size + QSize(0, TITLE_BAR),
                2 * MARK_THICKNESS,
            )
        )
        controls.show()
        controls.closed.connect(self.stop)
        self._live.start(self._area, from_window=self.method.from_window)
        self._live.adjust(record=record or label, label=label, in_the_way=self._in_the_way())
        self._live.result_changed.connect(self._display)

    def stop(self) -> None:
        self._live.stop()

    def _display(self) -> None:
        if not self._live.watching:
            self._end()
            return
        result, controls = self._live.result, self.controls
        shot, scene = result.shot, self._scene(result)
        if self.method.overlay:
            if shot:
                self.overlay.cover(shot.rect)
            if self.overlay.windowOpacity() != (opacity := controls.opacity.value() / 100):
                self.overlay.setWindowOpacity(opacity)
            self.overlay.display(scene)
        else:
            controls.mirror.display(shot.pixels if shot else None, scene)
            self._marks.display(shot.rect if shot else None, scene)
        if shot:
            latency_ms = (time.perf_counter() - shot.at_s) * 1000
            self._recent.append((shot.at_s, latency_ms))
            self.painted.emit(result, latency_ms)
        controls.report(result, self._rate_text() if shot else "")
        if (in_the_way := self._in_the_way()) != self._live.options.in_the_way:
            self._live.adjust(in_the_way=in_the_way)

    def _scene(self, result: LiveResult) -> Scene | None:
        """Return the scene for a result; None with nothing to draw, which is most of the time."""
        advice, layers, options = result.advice, self.controls.layers, self._live.options
        if not (advice and advice.act):
            layers &= ~(Layer.SUGGESTIONS | Layer.HEATMAP)
        if not (advice and advice.selected):
            layers &= ~Layer.SELECTED
        if not (plugin_layers := self._session.plugin_layers.layers):
            layers &= ~Layer.PANELS
        if not (result.regions and result.familiar and layers):
            return None
        lead_s = options.run.info.lead_s if options.run else None
        settings, style = options.project.settings, Style(layers)
        return Scene(
            result.t,
            settings,
            result.regions,
            (),
            advice,
            lead_s,
            style,
            plugin_layers=plugin_layers,
        )

    def _in_the_way(self) -> tuple[Rect, ...]:
        return () if self.method.from_window else our_windows(but=self.overlay)

    def _rate_text(self) -> str:
        if len(self._recent) < 2:
            return ""
        times_s, latencies_ms = zip(*self._recent, strict=True)
        rate = (len(times_s) - 1) / (times_s[-1] - times_s[0])
        return f"{rate:.0f} states a second · {statistics.median(latencies_ms):.0f} ms"

    def _end(self) -> None:
        self._live.result_changed.disconnect(self._display)
        self._marks.close()
        for widget in (self.overlay, self.controls):
            widget.hide()
            widget.deleteLater()
        self.ended.emit()
