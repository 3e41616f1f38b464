"""A dock for each plug-in panel. Whatever goes wrong in a panel is shown in its own dock."""

import traceback
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractSpinBox, QDockWidget, QLineEdit, QWidget

from kibitz.app.jobs.job import failure_message
from kibitz.app.panels.host import Host
from kibitz.app.panels.spec import PanelSpec
from kibitz.app.session.project_session import ProjectSession
from kibitz.app.widgets.basic import boxed, column
from kibitz.app.widgets.notices import Notice
from kibitz.core.errors import KibitzError
from kibitz.core.plugins import PLUGIN_ERRORS, Plugin, find_plugins

GROUP, ATTRIBUTE = "kibitz.panels", "PANEL"
FIELD_KEYS = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Up, Qt.Key.Key_Down


class PluginDock(QDockWidget):
    """The dock of one plug-in panel.

    The panel is made when the dock first shows, and is gone once the dock is closed.
    """

    def __init__(
        self, make_host: Callable[[str, QWidget], Host], plugin: Plugin, spec: PanelSpec
    ) -> None:
        super().__init__(spec.title.replace("&", "&&"))
        self.setObjectName(f"plug-in {spec.id}")
        self._make_host, self._plugin, self.spec = make_host, plugin, spec
        self.host: Host | None = None
        self.panel: QWidget | None = None
        self.notice = Notice()
        self._layout = column(self.notice, None)
        self.setWidget(boxed(self._layout))
        self.visibilityChanged.connect(self._follow_visibility)

    def raised_in(self, error: BaseException) -> bool:
        """Return whether the error came up through this plug-in's code."""
        modules = (
            frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(error.__traceback__)
        )
        return any(f"{module}.".startswith(f"{self._plugin.module}.") for module in modules)

    def event(self, event: QEvent) -> bool:
        """Leave Enter and the arrows to a field being typed in.

        Enter would otherwise also accept a proposal.
        """
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            typing = isinstance(self.focusWidget(), QLineEdit | QAbstractSpinBox)
            if typing and event.key() in FIELD_KEYS:
                event.accept()
                return True
        return super().event(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.discard_panel()
        super().closeEvent(event)

    def discard_panel(self) -> None:
        if self.host:
            self.host.close()
        for part in filter(None, (self.panel, self.host)):
            part.deleteLater()
        if self.panel:
            self._layout.removeWidget(self.panel)
            self.panel.hide()
        self.host = self.panel = None
        self.notice.hide()

    def _follow_visibility(self, visible: bool) -> None:
        if self.host:
            self.host.set_on_screen(visible)
        elif visible:
            self._make_panel()

    def _make_panel(self) -> None:
        self.host = self._make_host(self.spec.id, self)
        self.host.failed.connect(self.notice.error)
        self.host.retried.connect(self.notice.hide)
        try:
            panel = self.spec.factory(self.host)
            if not isinstance(panel, QWidget):
                raise KibitzError(f"{self._plugin.name}: its factory must return a QWidget")
        except PLUGIN_ERRORS as error:
            self.host.close()
            self.notice.error(failure_message(error))
        else:
            self.panel = panel
            self._layout.insertWidget(1, panel, stretch=1)


def plugin_docks(session: ProjectSession) -> dict[str, PluginDock]:
    """Return a dock for each plug-in panel, by id. One that fails to load gets one, to say why."""
    docks: dict[str, PluginDock] = {}
    for number, plugin in enumerate(find_plugins(GROUP, ATTRIBUTE)):
        try:
            if not isinstance(spec := plugin.load(), PanelSpec):
                raise KibitzError(f"{plugin.name}: {ATTRIBUTE} must be a PanelSpec")
            if spec.id in docks:
                raise KibitzError(f"{plugin.name}: another panel has the id {spec.id!r}")
        except PLUGIN_ERRORS as error:
            spec = PanelSpec(f"broken-{number}", f"{plugin.name} (broken)", partial(_fail, error))
        docks[spec.id] = PluginDock(partial(Host, session), plugin, spec)
    return docks


def _fail(error: BaseException, _: Host) -> QWidget:
    raise error
