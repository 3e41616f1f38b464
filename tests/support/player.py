"""Stands in for a game: plays a video on a loop in its own window, and reports its clicks.

python player.py VIDEO WIDTH HEIGHT [STILL_AT_SECONDS]
"""

import json
import sys
import time
from pathlib import Path

import cv2
from PySide6.QtCore import QTimer
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QApplication, QLabel

from kibitz.app.layers.marks import image_of
from kibitz.core.media.video import Video


class Player(QLabel):
    def __init__(self, path, width, height, still_s=None):
        super().__init__()
        self.setWindowTitle("Game")
        self.setFixedSize(int(width), int(height))
        self.video, self.still_s, self.number = Video(Path(path)), still_s, None
        self.began_at_s = time.perf_counter()
        self.timer = QTimer(self, interval=10)
        self.timer.timeout.connect(self.advance)
        self.timer.start()
        print(json.dumps({"began_at_s": self.began_at_s}), flush=True)

    def advance(self):
        t = float(self.still_s or (time.perf_counter() - self.began_at_s) % self.video.duration_s)
        if (number := self.video.number_at(t)) != self.number:
            self.number = number
            pixels = cv2.resize(self.video.frame(number), self.size().toTuple())
            self.setPixmap(QPixmap.fromImage(image_of(pixels)))

    def mousePressEvent(self, event):
        print(json.dumps({"click": event.position().toPoint().toTuple()}), flush=True)


if __name__ == "__main__":
    application = QApplication([])
    (player := Player(*sys.argv[1:])).show()
    application.exec()
