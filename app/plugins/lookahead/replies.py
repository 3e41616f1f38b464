"""For a game with no rules plug-in: each top suggestion, with the opponent's likely replies."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from kibitz.app.panels.api import Host, colour_of, theme, widgets
from kibitz.app.plugins.lookahead.marks import MoveMark, paint_marks
from kibitz.core.errors import KibitzError
from kibitz.core.progress import Progress
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.models.analyses.lookahead.exchanges import (
    Exchange,
    ReplyModel,
    exchanges,
    learn_replies,
)

LEARN = "Learning the opponent"
SETTLE_MS = 500
WHY = "A win chance needs a search, and a search needs a rules plug-in in the project's settings."


class RepliesView(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host, self._chosen = host, 0
        self._model: ReplyModel | None = None
        self._problem = ""
        self.exchanges: list[Exchange] = []
        self.status = widgets.label(role="quiet", wrap=True)
        self.moves = widgets.listing("If you play… they may answer", "Chance")
        self.moves.setToolTip("Click a suggestion to see its replies on the board")
        self.moves.itemPressed.connect(self._choose)
        self.setLayout(
            widgets.column(self.status, self.moves, widgets.label(WHY, "quiet", wrap=True))
        )
        self._settled = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settled.timeout.connect(self._learn)
        host.project_changed.connect(self._learn_soon)
        host.recording_changed.connect(self._learn)
        host.advice_changed.connect(self._show)
        self._learn()

    def closeEvent(self, event: QCloseEvent) -> None:
        self._settled.stop()
        self._host.cancel(LEARN)
        self._host.show_layer(None)

    def _learn_soon(self) -> None:
        self._settled.start()

    def _learn(self) -> None:
        host = self._host
        host.cancel(LEARN)
        self._use("")
        if host.recording:
            host.start_job(
                LEARN,
                partial(_model_or_why_not, host.project, host.recording),
                self._use,
                in_process=True,
            )

    def _use(self, learnt: ReplyModel | str) -> None:
        self._model, self._problem = (None, learnt) if isinstance(learnt, str) else (learnt, "")
        self._show()

    def _show(self) -> None:
        host, advice = self._host, self._host.advice
        self.exchanges = (
            exchanges(host.project, host.recording, advice, self._model) if advice else []
        )
        self.status.setText(
            self._problem if advice else "Suggestions show here once a policy is trained."
        )
        self.status.setVisible(bool(self.status.text()))
        self.moves.clear()
        grid = advice.prediction.grid if advice else host.project.settings.grid  # the run's own
        for each in self.exchanges:
            cell = grid.coordinates(each.suggestion.grid_id)
            item = self._item(each.suggestion.action_id, " at {}, {}".format(*cell), each.chance)
            item.addChildren(
                [self._item(reply.action_id, "", reply.chance) for reply in each.replies]
            )
            self.moves.addTopLevelItem(item)
        self.moves.expandAll()
        self._draw()

    def _choose(self, item: QTreeWidgetItem) -> None:
        self._chosen = self.moves.indexOfTopLevelItem(item.parent() or item)
        self._draw()

    def _draw(self) -> None:
        marks = []
        for each in self.exchanges[self._chosen : self._chosen + 1]:
            move = each.suggestion
            marks.append(MoveMark(f"if {move.action_id}", move.action_id, move.board_xy, own=True))
            marks += [
                MoveMark(
                    f"{reply.action_id} {reply.chance:.0%}",
                    reply.action_id,
                    reply.board_xy,
                    own=False,
                )
                for reply in each.replies
            ]
        self._host.show_layer(partial(paint_marks, marks) if len(marks) > 1 else None)

    def _item(self, action_id: str, where: str, chance: float) -> QTreeWidgetItem:
        item = QTreeWidgetItem([action_id + where, f"{chance:.0%}"])
        item.setIcon(0, theme.swatch(colour_of(self._host.project.settings, action_id)))
        return item


def _model_or_why_not(
    project: Project, recording: Recording, progress: Progress
) -> ReplyModel | str:
    try:
        return learn_replies(project, recording, progress)
    except KibitzError as error:
        return str(error)
