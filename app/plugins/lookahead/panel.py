"""The Lookahead panel: the search if the game has rules, or else suggestions with replies."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from kibitz.app.panels.api import Host, widgets


class LookaheadPanel(QWidget):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host, self._rules = host, host.project.settings.rules
        self._layout = widgets.column(margin=8)
        self.setLayout(self._layout)
        self.view = self._make_view()
        host.project_changed.connect(self._follow_rules)

    def _follow_rules(self) -> None:
        if (rules := self._host.project.settings.rules) != self._rules:
            self._rules = rules
            self.view.close()
            self.view = self._make_view()

    def _make_view(self) -> QWidget:
        view: QWidget
        if self._rules:
            from kibitz.app.plugins.lookahead.search import SearchView

            view = SearchView(self._host)
        else:
            from kibitz.app.plugins.lookahead.replies import RepliesView

            view = RepliesView(self._host)
        view.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._layout.addWidget(view)
        return view
