"""What the parts of a session have to tell the user."""

from PySide6.QtCore import QObject, Signal


class Messages(QObject):
    said = Signal(str)
    """A brief message, for the status bar."""
    warned = Signal(str)
    failed = Signal(str)
