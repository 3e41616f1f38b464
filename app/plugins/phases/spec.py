"""The Phases panel's entry point."""

from PySide6.QtWidgets import QWidget

from kibitz.app.panels.api import Host, PanelSpec


def _make(host: Host) -> QWidget:
    from kibitz.app.plugins.phases.panel import PhasesPanel

    return PhasesPanel(host)


PANEL = PanelSpec("phases", "Phases", _make)
