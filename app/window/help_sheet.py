"""Every key on one sheet, where each can be changed."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QKeySequenceEdit, QWidget

from kibitz.app.preferences import preferences
from kibitz.app.widgets.basic import button, column, label, row, scrolling
from kibitz.core.project.palette import ACTION_KEYS

MOUSE = (
    "Canvas: click, then press a key. Right-click selects, the wheel zooms, right-drag pans.\n"
    "Timeline: drag a label to move it, Ctrl-drag to select many. Shift-drag marks a"
    " covered span or a match, right-drag clears, and dragging an end trims."
)
COLUMNS = 3
RESERVED = ("Ctrl+O", "Ctrl+W", "Ctrl+Q", "F1", *ACTION_KEYS)
"""Keys that cannot be rebound: the window's own, and those set in the Actions list."""


def use_saved_keys(actions: Mapping[str, QAction]) -> None:
    saved = preferences()
    for name, action in actions.items():
        if action.data() is None:
            action.setData(QKeySequence.listToString(action.shortcuts()))
        text = str(saved.value(f"keys/{name}", action.data()))
        action.setShortcuts([key for key in QKeySequence.listFromString(text) if not key.isEmpty()])
        key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{action.text().rstrip('…')}  ({key})" if key else action.text())


class KeysSheet(QDialog):
    def __init__(self, parent: QWidget, actions: Mapping[str, QAction]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._actions, self._status = (
            actions,
            label("Click a key and press another to change it.", "quiet"),
        )
        self.boxes = {name: QKeySequenceEdit(maximumSequenceLength=1) for name in actions}
        grid, rows = QGridLayout(), -(-len(actions) // COLUMNS)
        grid.setVerticalSpacing(2)
        for number, (name, box) in enumerate(self.boxes.items()):
            block, line = divmod(number, rows)
            box.setFixedWidth(120)
            box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            box.keySequenceChanged.connect(partial(self._rebind, name))
            grid.addWidget(
                label(actions[name].text().rstrip("…")),
                line,
                2 * block,
                Qt.AlignmentFlag.AlignRight,
            )
            grid.addWidget(box, line, 2 * block + 1)
        footer = row(
            self._status,
            None,
            button("Restore the defaults", self._restore),
            button("Close", self.close),
        )
        self.setLayout(column(label(MOUSE, wrap=True), scrolling(grid), footer, margin=12))
        self.resize(1150, 640)
        self._show_keys()

    def _rebind(self, name: str, key: QKeySequence) -> None:
        if key.isEmpty() or key == self._actions[name].shortcut():
            return
        if key.toString() in RESERVED:
            self._status.setText(f"{key.toString()} is kept for the window or for an action.")
        else:
            saved = preferences()
            for other, action in self._actions.items():
                if key in action.shortcuts():
                    saved.setValue(
                        f"keys/{other}",
                        QKeySequence.listToString([k for k in action.shortcuts() if k != key]),
                    )
                    self._status.setText(f"{key.toString()} was taken from “{action.text()}”.")
            saved.setValue(f"keys/{name}", key.toString())
        self._show_keys()

    def _restore(self) -> None:
        preferences().remove("keys")
        self._show_keys()

    def _show_keys(self) -> None:
        use_saved_keys(self._actions)
        for name, box in self.boxes.items():
            box.setKeySequence(self._actions[name].shortcut())
