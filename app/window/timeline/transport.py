"""The row under the canvas: play, step, the time, and the speed."""

from collections.abc import Mapping

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from kibitz.app.session.playhead import SPEEDS, Playhead
from kibitz.app.widgets.basic import action_button, choice, label, row
from kibitz.app.widgets.theme import icon
from kibitz.core.clock import clock

BUTTONS = ("back_second", "back_frame", "play", "forward_frame", "forward_second")


class Transport(QWidget):
    """The playback buttons, with the time and the choice of speed."""

    def __init__(self, playhead: Playhead, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._playhead, self._play = playhead, actions["play"]
        self._time, self._number = label(), label(role="quiet")
        self._time.setFixedWidth(self.fontMetrics().horizontalAdvance("000:00.00 / 00:00"))
        speed = choice((f"{each:g}×" for each in SPEEDS), "Playback speed")
        speed.setCurrentIndex(SPEEDS.index(playhead.speed))
        speed.currentIndexChanged.connect(self._set_speed)
        buttons = (action_button(actions[name]) for name in BUTTONS)
        layout = row(*buttons, self._time, self._number, None, speed)
        layout.setContentsMargins(8, 3, 12, 0)
        self.setLayout(layout)
        playhead.frame_changed.connect(self._show_time)
        playhead.playing_changed.connect(self._show_playing)

    def _set_speed(self, index: int) -> None:
        self._playhead.speed = SPEEDS[index]

    def _show_playing(self) -> None:
        self._play.setIcon(icon("pause" if self._playhead.playing else "play"))

    def _show_time(self) -> None:
        frame, recording = self._playhead.frame, self._playhead.recording
        self._time.setText(
            f"{clock(frame.t)} / {clock(recording.duration_s, 0)}" if frame and recording else ""
        )
        self._number.setText(f"frame {frame.number}" if frame and recording else "")
