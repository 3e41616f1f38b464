"""The base class of the built-in docks."""

from PySide6.QtWidgets import QWidget


class Dock(QWidget):
    """A built-in dock's contents, which know whether they are on screen.

    Qt counts a widget behind another tab as visible, so its container calls `set_on_screen`.
    """

    on_screen = False

    def set_on_screen(self, on_screen: bool) -> None:
        self.on_screen = on_screen
        if on_screen:
            self.catch_up()

    def catch_up(self) -> None:
        """Make the updates that were skipped while off screen. By default there are none."""
