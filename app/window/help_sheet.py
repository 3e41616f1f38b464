"""Every key on one sheet."""

from collections.abc import Iterable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from kibitz.app.window.widgets import label

MOUSE = (
    ("Save a move", "Click, then its key"),
    ("Select a label", "Right-click"),
    ("Zoom", "Wheel"),
    ("Pan", "Right-drag"),
)
ROWS = 24


def show_keys(parent: QWidget, actions: Iterable[QAction]) -> QDialog:
    native = QKeySequence.SequenceFormat.NativeText
    keyed = (action for action in actions if action.shortcuts())
    lines = [
        *MOUSE,
        *(
            (a.text().rstrip("…"), ",  ".join(k.toString(native) for k in a.shortcuts()[:2]))
            for a in keyed
        ),
    ]
    dialog = QDialog(parent)
    dialog.setWindowTitle("Keys")
    grid = QGridLayout(dialog)
    grid.setHorizontalSpacing(24)
    for number, (title, keys) in enumerate(lines):
        block, line = divmod(number, ROWS)
        grid.addWidget(label(title), line, 2 * block)
        grid.addWidget(label(keys, "quiet"), line, 2 * block + 1)
    dialog.show()
    return dialog
