"""The Lookahead panel."""

from PySide6.QtWidgets import QWidget

from kibitz.app.panels.api import Host, PanelSpec


def _make(host: Host) -> QWidget:
    from kibitz.app.plugins.lookahead.panel import LookaheadPanel

    return LookaheadPanel(host)


PANEL = PanelSpec("lookahead", "Lookahead", _make)
