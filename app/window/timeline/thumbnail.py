"""The small picture that follows the mouse over the timeline."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from kibitz.app.layers.marks import image_of
from kibitz.app.session.side_reader import SideReader
from kibitz.core.arrays import Pixels
from kibitz.core.media.state import shrink
from kibitz.core.media.video import Video

SIDE = 150


class Thumbnail(QLabel):
    def __init__(self, reader: SideReader, timeline: QWidget) -> None:
        super().__init__(timeline, Qt.WindowType.ToolTip | Qt.WindowType.WindowTransparentForInput)
        self._reader = reader
        self._foot: QPoint | None = None

    def follow(self, t: float, foot: QPoint) -> None:
        """Show the frame at `t`, just above the point `foot` of the screen."""
        self._foot, side_px = foot, SIDE * self.devicePixelRatioF()

        def read(video: Video) -> Pixels:
            width, height = (max(round(side * side_px / max(video.size)), 1) for side in video.size)
            return shrink(video.frame_at(t), (width, height))

        self._reader.read(read, self._display)

    def dismiss(self) -> None:
        self._foot = None
        self.hide()

    def _display(self, pixels: Pixels) -> None:
        if self._foot is not None:
            picture = QPixmap.fromImage(image_of(pixels))
            picture.setDevicePixelRatio(self.devicePixelRatioF())
            self.setPixmap(picture)
            self.adjustSize()
            self.move(self._foot - QPoint(self.width() // 2, self.height() + 4))
            self.show()
