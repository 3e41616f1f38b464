"""What the side panels have in common."""

from PySide6.QtWidgets import QWidget


class Dock(QWidget):
    """Qt counts a panel behind another tab as visible, so its dock tells it the truth."""

    on_screen = False

    def set_on_screen(self, on_screen: bool) -> None:
        self.on_screen = on_screen
        if on_screen:
            self.catch_up()

    def catch_up(self) -> None:
        """For a panel that skips its updates while it is off screen."""
