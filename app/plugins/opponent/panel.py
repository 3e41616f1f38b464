"""The panel itself: its layout, its words and its layer."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QStackedWidget, QWidget

from kibitz.app.panels.api import Host, Scene, Viewport, widgets
from kibitz.app.plugins.opponent.heat import paint_heat
from kibitz.app.plugins.opponent.model import OpponentModel
from kibitz.app.plugins.opponent.table_menu import TableMenu
from kibitz.app.plugins.opponent.views import BoardView, DeckView, GaugeView, OddsView
from kibitz.core.project.events import Side
from kibitz.models.analyses.opponent.report import why_unlabelled
from kibitz.models.analyses.opponent.workflow import OpponentState

SIDE_BY_SIDE_PX = 620
NO_MOVES = (
    "Label the opponent's moves to see their deck, and what they will play next."
    "\n\nPress O to label the other side, or accept the spotter's proposals."
)
LABEL_ON = "Label their moves and check the proposals, or mark the stretch as covered."
UNTAUGHT = "Only counting cards. Label the opponent in another match for a better forecast."


class OpponentPanel(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host, self.model, self.table_menu = (
            host,
            OpponentModel(host, self),
            TableMenu(host, self),
        )
        self.odds, self.deck, self.gauge = OddsView(host), DeckView(host), GaugeView(host)
        self.board = BoardView(host)
        self.hint, self.record = (widgets.label(role="quiet", wrap=True) for _ in range(2))
        self.cycle, self.resource = widgets.label(role="quiet"), widgets.label(role="quiet")
        self.on_video = widgets.tick_box("On the video", "Draw it over the board", ticked=True)
        self.new_match = widgets.button("New match", self.model.start_new_match)
        self._retry = widgets.button("Learn again", self.model.learn)
        self._pages = QStackedWidget()
        self._lay_out()
        self.model.changed.connect(self._show)
        self.on_video.toggled.connect(self._show)
        self.table_menu.table_changed.connect(self.model.learn)
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide, directions = self.width() >= SIDE_BY_SIDE_PX, QBoxLayout.Direction
        self._body.setDirection(directions.LeftToRight if wide else directions.TopToBottom)
        self._body.setStretch(0, wide)

    def _lay_out(self) -> None:
        def heading(text: str, *notes: QWidget) -> QBoxLayout:
            return widgets.row(widgets.label(text, "heading"), None, *notes)

        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        retry = widgets.row(None, self._retry, None)
        self._pages.addWidget(
            widgets.boxed(widgets.column(None, self.hint, retry, None, margin=16))
        )
        cards = widgets.column(
            *(heading("Likely next"), self.odds, heading("Deck", self.cycle), self.deck),
            *(heading("Resource", self.resource), self.gauge, None),
        )
        self._body = widgets.column(cards, self.board)
        self._body.setStretch(1, 1)
        self._body.setSpacing(10)
        cards.setSpacing(5)
        self._pages.addWidget(widgets.boxed(widgets.column(self._body, self.record)))
        table = widgets.button("Card table", lambda: None)
        table.setMenu(self.table_menu)
        foot = widgets.row(self.on_video, None, self.new_match, table)
        self.setLayout(widgets.column(self._pages, foot, margin=8))

    def _show(self) -> None:
        model, hint = self.model, self._hint()
        self.hint.setText(hint)
        self._pages.setCurrentIndex(not hint)
        self._retry.setVisible(not (model.fitted or model.busy))
        self.new_match.setVisible(self._host.is_live)
        if model.state:
            self._show_state(model.state)
        self._host.show_layer(self._paint_layer if self.on_video.isChecked() and not hint else None)

    def _hint(self) -> str:
        """Return what to say when there is nothing to show, or else an empty string."""
        model, moment, state = self.model.fitted, self.model.moment, self.model.state
        if model is None:
            return "Learning the opponent…" if self.model.busy else "Learning has stopped."
        has_moves = moment and any(event.side is Side.OPPONENT for event in moment.events)
        if moment and not moment.is_labelled and (model.has_learnt or has_moves):
            return f"No forecast: {why_unlabelled(moment)}.\n\n{LABEL_ON}"
        if not model.has_learnt and not (state and state.deck):
            return NO_MOVES
        if state is None:
            return "No match is being played here." if self._host.recording else "Open a recording."
        return ""

    def _show_state(self, state: OpponentState) -> None:
        for view in (self.odds, self.deck, self.gauge, self.board):
            view.show_state(state)
        cycle, resource = state.cycle, state.resource
        self.cycle.setText(f"a card is back after {cycle} others" if cycle else "no cycle")
        self.gauge.setVisible(resource is not None)
        level = resource and f"about {resource.level:.0f}{', unsure' * resource.unsure}"
        self.resource.setText(level or "needs the actions' costs")
        score = self.model.validation and self.model.validation.next_action
        if not (self.model.fitted and self.model.fitted.has_learnt):
            self.record.setText(UNTAUGHT)
        elif score:
            self.record.setText(
                f"Names the card in {score.top1:.0%} of {score.plays} held-out plays;"
                f" the commonest card is right in {score.baselines['majority'].top1:.0%}."
            )
        else:
            self.record.clear()

    def _paint_layer(self, painter: QPainter, view: Viewport, scene: Scene) -> None:
        if state := self.model.state:
            box = view.rect(scene.regions.board)
            paint_heat(painter, box, state.forecast, scene.settings, on_video=True)
