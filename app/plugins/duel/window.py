"""Duel, played with the mouse against the scripted player."""

import time

from PySide6.QtCore import QSizeF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kibitz.app.panels.api import Viewport, image_of, ring, tag
from kibitz.core.duel import painter as art
from kibitz.core.duel.cards import Card
from kibitz.core.duel.players import ScriptedPlayer
from kibitz.core.duel.rules import TICK_S, Duel, Move
from kibitz.core.geometry import Point

FRAME_MS = 25
OUTCOMES = {0: "You win", 1: "You lose", None: "A draw"}


class DuelWindow(QWidget):
    """A window for playing Duel: drag a card onto your half, or click it and then the place."""

    played = Signal(object)

    def __init__(self, seed: int, speed: float = 1.0, *, wait: bool = False) -> None:
        super().__init__()
        self.setWindowTitle("Duel")
        self.resize(*art.SIZE)
        self._seed, self._speed = seed, speed
        self._card: Card | None = None
        self._finger_px: Point | None = None
        self._pressed_card = False
        self._deal()
        self._clock = QTimer(self, interval=FRAME_MS)
        self._clock.timeout.connect(self._advance)
        if not wait:
            self._clock.start()

    @property
    def view(self) -> Viewport:
        return Viewport.fitting(art.SIZE, QSizeF(self.size()))

    def paintEvent(self, event: QPaintEvent) -> None:
        view = self.view
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing
            )
            painter.fillRect(self.rect(), QColor("black"))
            if self.duel.over:
                painter.fillRect(view.frame(art.SIZE), QColor(*art.NIGHT))
                painter.setPen(QColor("white"))
                text = f"{OUTCOMES[self.duel.leader]}\n\nClick to play again"
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, text)
                return
            held = art.Held(self._card, self._finger_px) if self._card and self._finger_px else None
            painter.drawImage(
                view.frame(art.SIZE), image_of(art.paint(self.duel, self._ticks % 1, held))
            )
            if self._card and not held:
                x, _ = art.slot_centre(self.duel.hand(0).index(self._card))
                ring(painter, view.point((x, art.HAND.y - 2)), 3, QColor("white"))
            if not self._clock.isActive():
                top = view.point((art.SIZE[0] / 2, art.BOARD.y / 2))
                tag(
                    painter,
                    top,
                    "Click to start",
                    QColor("white"),
                    view.frame(art.SIZE),
                    solid=True,
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._clock.isActive():
            self._deal()
            self._clock.start()
        if self.duel.over:
            self._seed += 1
            self._deal()
        elif (slot := art.REGIONS.slot_at(self._pixel_under(event))) is not None:
            self._card, self._pressed_card = self.duel.hand(0)[slot], True

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point_px = self._pixel_under(event)
        if self._pressed_card and (self._finger_px or not art.HAND.contains(point_px)):
            self._finger_px = point_px

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        point_px, dragged = self._pixel_under(event), self._finger_px is not None
        self._finger_px, self._pressed_card = None, False
        if self._card and (dragged or not art.HAND.contains(point_px)):
            move, self._card = Move(0, self._card, *art.BOARD.to_unit(point_px)), None
            if self.duel.allows(move) and not self.duel.over:
                self.duel.play(move)
                self.played.emit(move)
        self.repaint()

    def _pixel_under(self, event: QMouseEvent) -> Point:
        return self.view.to_pixels(event.position())

    def _deal(self) -> None:
        self.duel, self._opponent = Duel.deal(self._seed), ScriptedPlayer(1, self._seed)
        self._began_at_s, self._ticks = time.perf_counter(), 0.0
        self._card = None

    def _advance(self) -> None:
        self._ticks = (time.perf_counter() - self._began_at_s) * self._speed / TICK_S
        while self.duel.tick < int(self._ticks) and not self.duel.over:
            if move := self._opponent.act(self.duel):
                self.duel.play(move)
            self.duel.step()
        self.update()
