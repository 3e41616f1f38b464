"""What a plug-in declares."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from kibitz.app.panels.settings import Setting
from kibitz.core.errors import KibitzError
from kibitz.core.project.settings import GAME_FACTS

if TYPE_CHECKING:
    from kibitz.app.panels.host import Host


@dataclass(frozen=True)
class PanelSpec:
    """A plug-in's declaration of its panel: id, title, factory and settings."""

    id: str
    """It names the panel's data in a project, and its place in the saved layout."""
    title: str
    factory: Callable[["Host"], QWidget]
    """Called when the panel is first shown. Import what is slow to load inside it."""
    settings: Sequence[Setting] = ()

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,63}", self.id):
            raise KibitzError(f"{self.id!r}: a panel's id is lower-case letters, digits, - and _")
        if not all(isinstance(each.title, str) for each in (self, *self.settings)):
            raise KibitzError(f"{self.id}: a title must be text")
        for key in (each.key for each in self.settings):
            if not (key.startswith(f"{self.id}.") or key in GAME_FACTS):
                raise KibitzError(f"{key!r}: a setting's key must start with {self.id + '.'!r}")
