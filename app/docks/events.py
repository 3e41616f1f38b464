"""The open recording's events, as a table."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QLineEdit, QTableView

from kibitz.app.docks.dock import Dock
from kibitz.app.layers.scene import colour_of, name_of
from kibitz.app.session.document import Document
from kibitz.app.session.labeller import Labeller
from kibitz.app.session.playhead import Playhead
from kibitz.app.widgets.basic import column, label
from kibitz.app.widgets.theme import swatch
from kibitz.core.clock import clock
from kibitz.core.project.events import Event

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
COLUMNS: dict[str, Callable[[Event], str]] = {
    "Time": lambda event: clock(event.t),
    "Action": lambda event: name_of(event.action_id),
    "Side": lambda event: str(event.side),
    "Place": lambda event: f"{event.x:.0f}, {event.y:.0f}" if event.point_px else "",
}
SORT_KEYS = attrgetter("t"), attrgetter("action_id"), attrgetter("side"), attrgetter("y", "x")
ACTION_COLUMN = 1


class EventModel(QAbstractTableModel):
    def __init__(self, document: Document, playhead: Playhead) -> None:
        super().__init__()
        self._document, self._playhead = document, playhead
        self.events: list[Event] = []
        self._order, self._words = (0, False), list[str]()

    def reload(self) -> None:
        self.beginResetModel()
        events: Sequence[Event] = self._playhead.events
        for word in self._words:
            events = [e for e in events if word in f"{name_of(e.action_id)} {e.side}".casefold()]
        self.events = sorted(events, key=SORT_KEYS[self._order[0]], reverse=self._order[1])
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = column, order == Qt.SortOrder.DescendingOrder
        self.reload()

    def filter(self, text: str) -> None:
        self._words = text.casefold().split()
        self.reload()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.events)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(COLUMNS)

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        titled = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return list(COLUMNS)[section] if titled else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.DisplayRole:
            return list(COLUMNS.values())[index.column()](self.events[index.row()])
        if role == Role.DecorationRole and index.column() == ACTION_COLUMN:
            return swatch(
                colour_of(self._document.project.settings, self.events[index.row()].action_id)
            )
        return None


class EventsDock(Dock):
    def __init__(self, document: Document, playhead: Playhead, labeller: Labeller) -> None:
        super().__init__()
        self._playhead, self._labeller = playhead, labeller
        self._model = EventModel(document, playhead)
        self._following = False
        self.table = QTableView(showGrid=False, wordWrap=False)
        self.table.setModel(self._model)
        self.table.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(24)
        header = self.table.horizontalHeader()
        header.setDefaultSectionSize(80)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setSectionResizeMode(ACTION_COLUMN, QHeaderView.ResizeMode.Stretch)
        self._hint = label("This recording has no labels yet.", "quiet")
        self.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
        self.table.setSortingEnabled(True)
        self.filter = QLineEdit(placeholderText="Filter by action or side", clearButtonEnabled=True)
        self.filter.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.filter.textChanged.connect(self._model.filter)
        self.filter.returnPressed.connect(self.table.setFocus)
        self._model.modelReset.connect(self._show_selection)
        self.setLayout(column(self.filter, self._hint, self.table, margin=8))
        self.table.selectionModel().selectionChanged.connect(self._select)
        document.changed.connect(self._reload)
        playhead.recording_changed.connect(self._reload)
        labeller.selection_changed.connect(self._show_selection)

    def _reload(self) -> None:
        self._model.reload()
        self._hint.setVisible(not self._playhead.events)

    def _select(self) -> None:
        if self._following:
            return
        rows = sorted(index.row() for index in self.table.selectionModel().selectedRows())
        events = [self._model.events[row] for row in rows]
        self._following = True
        self._labeller.select(events)
        self._following = False
        if len(events) == 1:
            self._playhead.pause()
            self._playhead.seek(events[0].t)

    def _show_selection(self) -> None:
        if self._following:
            return
        chosen, model, selection = (
            set(self._labeller.selection),
            self._model,
            QItemSelection(),
        )
        rows = [row for row, event in enumerate(model.events) if event in chosen] if chosen else []
        for row in rows:
            selection.select(model.index(row, 0), model.index(row, len(COLUMNS) - 1))
        self._following = True
        self.table.selectionModel().select(
            selection, QItemSelectionModel.SelectionFlag.ClearAndSelect
        )
        self._following = False
        if rows:
            self.table.scrollTo(model.index(rows[0], 0))
