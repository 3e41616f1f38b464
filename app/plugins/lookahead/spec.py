"""The Lookahead panel's entry point."""

from PySide6.QtWidgets import QWidget

from kibitz.app.panels.api import ChoiceSetting, Host, PanelSpec
from kibitz.core.rules import rules_names


def _make(host: Host) -> QWidget:
    from kibitz.app.plugins.lookahead.panel import LookaheadPanel

    return LookaheadPanel(host)


RULES = ChoiceSetting("rules", "Rules plug-in", rules_names, unset="none")
PANEL = PanelSpec("lookahead", "Lookahead", _make, [RULES])
