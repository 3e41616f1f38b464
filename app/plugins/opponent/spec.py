"""The Opponent panel's entry point."""

from PySide6.QtWidgets import QWidget

from kibitz.app.panels.api import Host, NumberSetting, PanelSpec
from kibitz.core.project.palette import MAX_ACTIONS


def _make(host: Host) -> QWidget:
    from kibitz.app.plugins.opponent.panel import OpponentPanel

    return OpponentPanel(host)


CYCLE = NumberSetting("cycle", "Plays before a card returns", 0, MAX_ACTIONS, unset="learn it")
PANEL = PanelSpec("opponent", "Opponent", _make, [CYCLE])
