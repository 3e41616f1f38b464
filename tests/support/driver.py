"""Using the window as a person does: by mouse and keyboard."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from kibitz.core.project.store import open_project

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window

    @property
    def workspace(self):
        return self.window.workspace

    @property
    def session(self):
        return self.workspace.session

    @property
    def canvas(self):
        return self.workspace.canvas

    @property
    def saved(self):
        """The open recording's events, as they are on disk."""
        return open_project(self.session.project.folder).events[
            self.session.playhead.recording.name
        ]

    def until(self, condition, seconds=20):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=seconds * 1000)

    def open(self, *paths):
        self.window.open_paths(paths)
        self.until(lambda: self.workspace and self.session.playhead.frame)

    def shows(self, t):
        """Waits for the frame of this time."""
        self.until(lambda: abs(self.session.playhead.frame.t - t) < 1e-3)

    def seek(self, t):
        self.session.playhead.seek(t)
        self.shows(t)

    def keys(self, *names):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        for name in names:
            QTest.keySequence(self.window.windowHandle(), QKeySequence(name))

    def open_panel(self, panel_id):
        """From the Panels menu."""
        dock = self.workspace.plugins[panel_id]
        dock.toggleViewAction().trigger()
        self.until(lambda: dock.host)
        return dock

    def at(self, point_px):
        return self.canvas.view.point(point_px).toPoint()

    def click(self, point_px, button=LEFT):
        QTest.mouseClick(self.canvas, button, pos=self.at(point_px))

    def drag(self, start_px, end_px):
        drag(self.canvas, self.at(start_px), self.at(end_px))

    def click_row(self, tree, row, place=0):
        centre = tree.visualRect(tree.model().index(row, place)).center()
        QTest.mouseClick(tree.viewport(), LEFT, pos=centre)
        QApplication.processEvents()


def drag(widget, start, end, button=LEFT, held=Qt.KeyboardModifier.NoModifier):
    QTest.mousePress(widget, button, held, start)
    QTest.mouseMove(widget, end)
    QTest.mouseRelease(widget, button, held, end)


def wheel(widget, point, notches):
    point, none = QPointF(point), Qt.KeyboardModifier.NoModifier
    turn = QPoint(0, 120 * notches)
    event = QWheelEvent(
        point,
        point,
        QPoint(),
        turn,
        Qt.MouseButton.NoButton,
        none,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(widget, event)
