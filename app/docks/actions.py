"""The actions: click one to label with it, and give each a name, a colour and a key."""

from collections import Counter
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import (
    QColorDialog,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QHeaderView,
    QLineEdit,
    QTreeWidgetItem,
    QWidget,
)

from kibitz.app.docks.dock import Dock
from kibitz.app.layers.marks import image_of
from kibitz.app.session.document import Document
from kibitz.app.session.labeller import Labeller
from kibitz.app.session.playhead import Playhead
from kibitz.app.session.proposal_reviewer import ProposalReviewer
from kibitz.app.widgets import theme
from kibitz.app.widgets.basic import (
    button,
    column,
    confirmed,
    icon_button,
    label,
    listing,
    row,
    tip,
)
from kibitz.core.arrays import Pixels
from kibitz.core.errors import KibitzError
from kibitz.core.media.state import shrink
from kibitz.core.project import edits
from kibitz.core.project.palette import ACTION_KEYS, MAX_COST, MAX_NAME_LENGTH, Action, new_action
from kibitz.core.project.project import Project
from kibitz.models.hand.card_book import CardBook

ICON, SEARCHED_FROM = 26, 10
EMPTY_HINT = "None yet. Click the board and press a digit to make one, or add one with +."


class _SearchBox(QLineEdit):
    def event(self, event: QEvent) -> bool:
        """Keep Enter from the window's shortcuts while the box has the focus."""
        is_enter = isinstance(event, QKeyEvent) and event.text() == "\r"
        if is_enter and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)


class ActionsDock(Dock):
    def __init__(
        self,
        document: Document,
        playhead: Playhead,
        labeller: Labeller,
        proposal_reviewer: ProposalReviewer,
    ) -> None:
        super().__init__()
        self._document, self._playhead, self._labeller = document, playhead, labeller
        self._proposal_reviewer = proposal_reviewer
        self.tree = listing("Name", "Key", "#", "")
        self.tree.headerItem().setToolTip(2, "Labels")
        for place, width in enumerate((34, 34, 22), start=1):
            self.tree.header().setSectionResizeMode(place, QHeaderView.ResizeMode.Fixed)
            self.tree.setColumnWidth(place, width)
        self.tree.itemClicked.connect(self._pick, Qt.ConnectionType.QueuedConnection)
        self._hint = label(EMPTY_HINT, "quiet", wrap=True)
        heading = row(
            label("Actions", "heading"), None, icon_button("plus", "Add an action", self._add)
        )
        self.search = _SearchBox(placeholderText="Search", clearButtonEnabled=True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._pick_first)
        self.setLayout(column(heading, self._hint, self.search, self.tree, margin=8))
        for signal in (playhead.recording_changed, proposal_reviewer.offered):
            signal.connect(self._rebuild)
        document.settings_changed.connect(self._rebuild)
        document.changed.connect(self._count)
        labeller.changed.connect(self._show_armed)
        self._rebuild()

    @property
    def _items(self) -> list[QTreeWidgetItem]:
        return list(filter(None, map(self.tree.topLevelItem, range(self.tree.topLevelItemCount()))))

    def _rebuild(self) -> None:
        self.tree.clear()
        pencil = theme.icon("pencil-outline", theme.QUIET).pixmap(16)
        actions, pictures = (
            self._document.project.settings.actions,
            _pictures(self._document.project),
        )
        events = *self._playhead.events, *(p.event for p in self._proposal_reviewer.pending)
        deck = {event.action_id for event in events}
        self.search.setVisible(bool(actions))
        self.tree.setIconSize(QSize(ICON, ICON) if pictures else QSize())
        # With few actions, an order that never changes is worth more.
        is_long = len(actions) > SEARCHED_FROM
        for action in sorted(actions, key=lambda each: is_long and each.id not in deck):
            item = QTreeWidgetItem(self.tree, [action.id, action.key])
            item.setIcon(0, _icon(action.colour, pictures.get(action.id)))
            item.setIcon(3, pencil)
            item.setToolTip(0, tip(f"{action.id}. Click to label with single clicks."))
            item.setToolTip(3, "Change its name, colour or key")
            item.setForeground(2, QColor(theme.QUIET))
        self._hint.setVisible(not self._items)
        self._count()
        self._show_armed()
        self._filter()

    def _filter(self) -> None:
        for item in self._items:
            item.setHidden(self.search.text().strip().casefold() not in item.text(0).casefold())

    def _pick_first(self) -> None:
        item = next((each for each in self._items if not each.isHidden()), None)
        self.search.clear()
        self.search.clearFocus()
        if item:
            self._pick(item, 0)

    def _count(self) -> None:
        counts = Counter(
            e.action_id for events in self._document.project.events.values() for e in events
        )
        for item in self._items:
            item.setText(2, str(counts[item.text(0)]))

    def _show_armed(self) -> None:
        for item in self._items:
            item.setSelected(item.text(0) == self._labeller.armed)

    def _pick(self, item: QTreeWidgetItem, place: int) -> None:
        labeller, action_id = self._labeller, item.text(0)
        if place == 3:
            self._edit(
                next(a for a in self._document.project.settings.actions if a.id == action_id)
            )
        elif labeller.pending or labeller.selection or self._proposal_reviewer.current:
            labeller.choose(action_id)
        else:
            labeller.arm(None if labeller.armed == action_id else action_id)
        self._show_armed()

    def _add(self) -> None:
        project = self._document.project
        action = new_action(project.unused_id("action_{}"), project.settings.actions)
        dialog = ActionDialog(self, action)

        def add(project: Project) -> Project:
            chosen = dialog.action
            return edits.change_action(
                edits.add_action(project, replace(chosen, key="")), chosen.id, chosen
            )

        if dialog.exec():
            self._document.apply("Add an action", add)
        dialog.deleteLater()

    def _edit(self, action: Action) -> None:
        dialog, apply = ActionDialog(self, action, removable=True), self._document.apply
        outcome = dialog.exec()
        if outcome == ActionDialog.REMOVE:
            apply("Remove an action", partial(edits.remove_action, action_id=action.id))
        elif (
            outcome
            and (name := dialog.name.text().strip()) != action.id
            and name in self._document.project.action_ids
        ):
            if confirmed(self, f"Merge {action.id} into {name}, in every recording?"):
                apply(
                    "Merge actions", partial(edits.rename_action, action_id=action.id, new_id=name)
                )
        elif outcome:
            apply(
                "Change an action",
                lambda project: edits.change_action(project, action.id, dialog.action),
            )
        dialog.deleteLater()


def _pictures(project: Project) -> dict[str, Pixels]:
    try:
        return CardBook(project).pictures()
    except (KibitzError, OSError):
        return {}  # whatever needs the book says what is wrong with it


def _icon(colour: str, picture: Pixels | None) -> QIcon:
    """Return a card's picture over a strip of its colour, or else a swatch."""
    if picture is None:
        return QIcon(theme.swatch(colour))
    pixmap = QPixmap.fromImage(image_of(shrink(picture, (2 * ICON, 2 * ICON))))
    with QPainter(pixmap) as painter:
        painter.fillRect(0, 2 * ICON - 8, 2 * ICON, 8, QColor(colour))
    return QIcon(pixmap)


class ActionDialog(QDialog):
    REMOVE = 2

    def __init__(self, parent: QWidget, action: Action, *, removable: bool = False) -> None:
        super().__init__(parent)
        self.setWindowTitle("Action")
        self._action = action
        self.name = QLineEdit(action.id, maxLength=MAX_NAME_LENGTH)
        self.name.selectAll()
        self.key = QComboBox()
        self.key.addItems(["", *ACTION_KEYS])
        self.key.setCurrentText(action.key)
        self.cost = QDoubleSpinBox(minimum=-1, maximum=MAX_COST)
        self.cost.setSpecialValueText("unknown")
        self.cost.setValue(-1 if action.cost is None else action.cost)
        self._colour = button("Choose…", self._choose_colour)
        self._colour.setAutoDefault(False)
        self._colour.setIcon(theme.swatch(action.colour))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        if removable:
            remove = button("Remove", partial(self.done, self.REMOVE))
            buttons.addButton(remove, QDialogButtonBox.ButtonRole.ResetRole)
        form = QFormLayout(self)
        form.addRow("Name", self.name)
        form.addRow("Key", self.key)
        form.addRow("Cost", self.cost)
        form.addRow("Colour", self._colour)
        form.addRow(buttons)

    @property
    def action(self) -> Action:
        """Return the action as edited. A bad name raises, so read it inside an edit."""
        name, cost = self.name.text().strip(), self.cost.value()
        return replace(
            self._action, id=name, key=self.key.currentText(), cost=cost if cost >= 0 else None
        )

    def _choose_colour(self) -> None:
        if (colour := QColorDialog.getColor(QColor(self._action.colour), self)).isValid():
            self._action = replace(self._action, colour=colour.name())
            self._colour.setIcon(theme.swatch(colour))
