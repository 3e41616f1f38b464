"""The panel's four views of the opponent's state: the odds, the deck, the resource, the board."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from kibitz.app.panels.api import Host, colour_of, faded, image_of, theme
from kibitz.app.plugins.opponent.heat import paint_heat
from kibitz.models.analyses.opponent.workflow import DeckCard, OpponentState

LEFT, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
GAP = 4


class OpponentView(QWidget):
    """The base class of the widgets that paint an `OpponentState`."""

    def __init__(self, host: Host, tooltip: str) -> None:
        super().__init__(toolTip=tooltip)
        self.state: OpponentState | None = None
        self._host = host

    @property
    def line(self) -> int:
        return self.fontMetrics().height()

    def show_state(self, state: OpponentState) -> None:
        self.state = state
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.state:
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                self._paint(painter, self.state)

    def _paint(self, painter: QPainter, state: OpponentState) -> None:
        raise NotImplementedError

    def _colour(self, action_id: str) -> QColor:
        return colour_of(self._host.project.settings, action_id)


class OddsView(OpponentView):
    ROWS = 4

    def __init__(self, host: Host) -> None:
        super().__init__(host, "The chance of each card, if the opponent plays now")
        self.setFixedHeight(self.ROWS * (self.line + 6 + GAP) - GAP)

    def _paint(self, painter: QPainter, state: OpponentState) -> None:
        replies = state.forecast.replies
        rows = [(each.chance, each.action_id, self._colour(each.action_id)) for each in replies]
        rows.append((1 - sum(row[0] for row in rows), "a card not seen yet", QColor(theme.QUIET)))
        rows.sort(key=lambda row: -row[0])
        for n, (chance, name, colour) in enumerate(rows[: self.ROWS]):
            box = QRectF(0, n * (self.line + 6 + GAP), self.width(), self.line + 6)
            _plate(painter, box, theme.BASE)
            _plate(painter, _part(box, chance), faded(colour, 0.42))
            _plate(painter, QRectF(box.topLeft(), QSizeF(4, box.height())), colour)
            _write(painter, box.adjusted(12, 0, -48, 0), name, theme.TEXT)
            _write(painter, box.adjusted(0, 0, -8, 0), f"{chance:.0%}", theme.TEXT, RIGHT)


class DeckView(OpponentView):
    COLUMNS, MAX_ROWS = 4, 4

    def __init__(self, host: Host) -> None:
        super().__init__(host, "The cards that the opponent has shown, in the order they come back")

    def show_state(self, state: OpponentState) -> None:
        rows = max(math.ceil(len(self._slots(state)) / self.COLUMNS), 1)
        self.setFixedHeight(rows * (2 * self.line + 10 + GAP) - GAP)
        super().show_state(state)

    def _slots(self, state: OpponentState) -> Sequence[DeckCard | None]:
        return [*[None] * state.unseen, *state.deck][-self.COLUMNS * self.MAX_ROWS :]

    def _paint(self, painter: QPainter, state: OpponentState) -> None:
        width, height = (self.width() + GAP) / self.COLUMNS, 2 * self.line + 10 + GAP
        for n, card in enumerate(self._slots(state)):
            row, column = divmod(n, self.COLUMNS)
            box = QRectF(column * width, row * height, width - GAP, height - GAP)
            if card:
                self._paint_card(painter, box, card, has_cycle=state.cycle > 0)
            else:
                painter.setPen(QPen(QColor(theme.LINE), 1, Qt.PenStyle.DashLine))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
                _write(painter, box, "?", theme.QUIET, Qt.AlignmentFlag.AlignHCenter)

    def _paint_card(
        self, painter: QPainter, box: QRectF, card: DeckCard, *, has_cycle: bool
    ) -> None:
        colour, away = self._colour(card.action_id), card.back_in > 0
        _plate(painter, box, theme.BASE if away else faded(colour, 0.25))
        _plate(painter, QRectF(box.topLeft(), QSizeF(box.width(), 3)), faded(colour, 1 - away / 2))
        name = QRectF(box.left() + 6, box.top() + 6, box.width() - 12, self.line)
        _write(painter, name, card.action_id, theme.QUIET if away else theme.TEXT)
        below, cost = name.translated(0, self.line), "" if card.cost is None else f"{card.cost:g}"
        _write(painter, below, cost, theme.MIDDLING, RIGHT)
        if has_cycle:
            below.adjust(0, 0, -self.fontMetrics().horizontalAdvance(cost), 0)
            _write(painter, below, f"back in {card.back_in}" if away else "in hand", theme.QUIET)


class GaugeView(OpponentView):
    def __init__(self, host: Host) -> None:
        super().__init__(host, "Estimated from the cards' costs and the usual rate of spending")
        self.setFixedHeight(10)

    def _paint(self, painter: QPainter, state: OpponentState) -> None:
        if resource := state.resource:
            box, cap = QRectF(self.rect()), resource.income.cap
            _plate(painter, box, theme.BASE)
            _plate(painter, _part(box, resource.level / cap), faded(theme.MIDDLING, 0.35))
            _plate(painter, _part(box, (resource.level - resource.doubt) / cap), theme.MIDDLING)
            for tenth in range(1, 10):
                x = box.width() * tenth / 10 - 1
                painter.fillRect(QRectF(x, 0, 2, box.height()), QColor(theme.WINDOW))


class BoardView(OpponentView):
    def __init__(self, host: Host) -> None:
        super().__init__(host, "Where the opponent's next card is likely to land")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        host.frame_changed.connect(self.update)

    def _paint(self, painter: QPainter, state: OpponentState) -> None:
        frame, regions = self._host.frame, self._host.regions
        if frame is None or regions is None or self.height() < 4 * self.line:
            return
        board, room = regions.board, QRectF(self.rect())
        box = QRectF()
        box.setSize(QSizeF(*board.size).scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(room.center())
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(box, image_of(board.crop(frame)))
        painter.fillRect(box, faded(theme.BASE, 0.5))
        paint_heat(painter, box, state.forecast, self._host.project.settings)


def _part(box: QRectF, share: float) -> QRectF:
    return QRectF(box.topLeft(), QSizeF(box.width() * max(share, 0), box.height()))


def _plate(painter: QPainter, box: QRectF, colour: QColor | str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(box, 3, 3)


def _write(
    painter: QPainter, box: QRectF, text: str, colour: str, align: Qt.AlignmentFlag = LEFT
) -> None:
    painter.setPen(QColor(colour))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.drawText(box, align | Qt.AlignmentFlag.AlignVCenter, text)
