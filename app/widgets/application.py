"""Starting and ending the Qt application."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QWidget

from kibitz.app.preferences import log_path
from kibitz.app.widgets.theme import apply_theme
from kibitz.core.errors import KibitzError


def make_application() -> QApplication:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(os.environ.get(name) for name in screens):
        raise KibitzError("there is no display to open a window on; see kibitz --help for commands")
    application = QApplication(["kibitz"])
    application.setApplicationName("Kibitz")
    apply_theme(application)
    with suppress(OSError):  # the log then goes to standard error
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), maxBytes=1 << 20, backupCount=1, encoding="utf-8")
        logging.basicConfig(handlers=[handler], format="%(asctime)s %(name)s: %(message)s")
    return application


def close_on_interrupt(application: QApplication) -> None:
    """Make Ctrl-C close every window. Raised in a slot, it would be printed and lost."""
    interrupted = threading.Event()
    signal.signal(signal.SIGINT, lambda *_: interrupted.set())
    # Python handles Ctrl-C only while it is running, so it is woken now and then.
    waker = QTimer(application, interval=200)
    waker.timeout.connect(lambda: application.closeAllWindows() if interrupted.is_set() else None)
    waker.start()


def run_until_closed(application: QApplication) -> int:
    close_on_interrupt(application)
    return application.exec()


def run_widget(make_widget: Callable[[], QWidget]) -> int:
    """Show a widget as a window of its own until it is closed, and return the exit code."""
    application, widget = make_application(), make_widget()
    widget.show()
    return run_until_closed(application)
