"""Starting and ending the program's window."""

import logging
import os
import signal
import sys
from collections.abc import Callable
from logging.handlers import RotatingFileHandler

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from kibitz.app.window.main_window import MainWindow
from kibitz.app.window.preferences import log_path
from kibitz.app.window.theme import apply_theme
from kibitz.core.errors import KibitzError


def make_application() -> QApplication:
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(os.environ.get(name) for name in screens):
        raise KibitzError("there is no display to open a window on; see kibitz --help for commands")
    application = QApplication(["kibitz"])
    application.setApplicationName("Kibitz")
    apply_theme(application)
    log_path().parent.mkdir(parents=True, exist_ok=True)
    handler = RotatingFileHandler(log_path(), maxBytes=1 << 20, backupCount=1, encoding="utf-8")
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(name)s: %(message)s")
    return application


def run_until_closed(application: QApplication) -> int:
    signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, application.closeAllWindows))
    # Python handles Ctrl-C only while it is running, so it is woken now and then.
    waker = QTimer(interval=200)
    waker.timeout.connect(lambda: None)
    waker.start()
    return application.exec()


def run_window(start: Callable[[MainWindow], None]) -> int:
    application = make_application()
    window = MainWindow()
    sys.excepthook = lambda _, error, __: window.report(error)
    window.show()
    start(window)
    return run_until_closed(application)
