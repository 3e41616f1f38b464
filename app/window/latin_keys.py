"""Letter keys under a keyboard layout that has no Latin letters, such as Russian or Greek."""

import sys

from PySide6.QtCore import QEvent, QKeyCombination, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QWidget

ROWS = {16: "QWERTYUIOP", 30: "ASDFGHJKL", 44: "ZXCVBNM"}
"""The rows of letters, by the scan code of each one's first key on a PC. X11 and Wayland add 8."""
BY_SCAN_CODE = {
    first + n + 8 * (sys.platform == "linux"): letter
    for first, row in ROWS.items()
    for n, letter in enumerate(row)
}
BY_LETTER = dict(zip("ЙЦУКЕНГШЩЗФЫВАПРОЛДЯЧСМИТЬІ", "".join(ROWS.values()) + "S", strict=True))
"""macOS gives no scan codes, so there the usual Cyrillic layouts are known by their letters."""
NOT_LATIN = range(0x370, 0x10000)


class LatinKeys(QObject):
    """An event filter that makes a non-Latin key act as the English key in its place does."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        window.winId()  # so that it has a handle
        window.windowHandle().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        focus = QApplication.focusWidget()
        is_typing = focus and focus.testAttribute(Qt.WidgetAttribute.WA_InputMethodEnabled)
        if is_typing or event.key() not in NOT_LATIN or QApplication.activeModalWidget():
            return False
        letter = BY_SCAN_CODE.get(event.nativeScanCode()) or BY_LETTER.get(chr(event.key()).upper())
        if not letter:
            return False
        keys = QKeySequence(QKeyCombination(event.modifiers(), Qt.Key(ord(letter))))
        for action in self._window.findChildren(QAction):
            if action.isEnabled() and keys in action.shortcuts():
                action.trigger()
                return True
        for shortcut in self._window.findChildren(QShortcut):
            if keys in shortcut.keys() and not event.isAutoRepeat():  # noqa: SIM118
                shortcut.activated.emit()
                return True
        return False
