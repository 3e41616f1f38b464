"""The Formation panel's entry point."""

from PySide6.QtWidgets import QWidget

from kibitz.app.panels.api import Host, PanelSpec


def _make(host: Host) -> QWidget:
    from kibitz.app.plugins.formation.panel import FormationPanel

    return FormationPanel(host)


PANEL = PanelSpec("formation", "Formation", _make)
