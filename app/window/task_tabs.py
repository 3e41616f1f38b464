"""The tabs that hold the built-in docks on the right, and docks that cannot be moved."""

from collections.abc import Mapping

from PySide6.QtWidgets import QDockWidget, QTabWidget, QWidget

from kibitz.app.docks.dock import Dock


def fixed_dock(title: str, contents: QWidget) -> QDockWidget:
    dock = QDockWidget(title)
    dock.setObjectName(title)
    dock.setWidget(contents)
    dock.setTitleBarWidget(QWidget())
    dock.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
    return dock


class TaskTabs(QTabWidget):
    """The built-in docks on the right, one to a tab.

    Plug-in panels share its dock's place, with tabs of their own below.
    """

    def __init__(self, panels: Mapping[str, Dock]) -> None:
        super().__init__(documentMode=True)
        self._panels, self._uncovered = panels, False
        self.tabBar().setDrawBase(False)
        for title, panel in panels.items():
            self.addTab(panel, title)
        self.dock = fixed_dock("Tasks", self)
        self.dock.visibilityChanged.connect(self._set_uncovered)
        self.currentChanged.connect(self._tell_panels)

    def choose(self, title: str) -> None:
        self.setCurrentWidget(self._panels[title])

    def _set_uncovered(self, uncovered: bool) -> None:
        self._uncovered = uncovered
        self._tell_panels()

    def _tell_panels(self) -> None:
        for panel in self._panels.values():
            panel.set_on_screen(self._uncovered and panel is self.currentWidget())
