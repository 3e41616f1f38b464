"""The rows that a plug-in can add to the project's settings.

A key starts with the panel's id, as "tempo.pause_s" does, or else is one of `GAME_FACTS`.
Its value is None until the user sets it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from kibitz.app.widgets.basic import choice, number_box
from kibitz.core.project.settings import Value


class SettingEditor(NamedTuple):
    """A setting's widget, and the function that reads its value."""

    widget: QWidget
    value: Callable[[], Value]


@dataclass(frozen=True)
class NumberSetting:
    """A setting that is a whole number from `low` to `high`."""

    key: str
    title: str
    low: int
    high: int
    unset: str = "default"
    """What the dialog shows for None."""

    def editor(self, value: Value) -> SettingEditor:
        box = number_box(self.low - 1, self.high, lowest_means=self.unset)
        box.setValue(value if isinstance(value, int) else box.minimum())
        return SettingEditor(box, lambda: box.value() if box.value() >= self.low else None)


@dataclass(frozen=True)
class ChoiceSetting:
    """A setting that is one of some names, which are listed afresh whenever the dialog opens."""

    key: str
    title: str
    choices: Callable[[], Sequence[str]]
    unset: str = "default"

    def editor(self, value: Value) -> SettingEditor:
        values = list(dict.fromkeys([None, value, *self.choices()]))
        box = choice(self.unset if each is None else str(each) for each in values)
        box.setCurrentIndex(values.index(value))
        return SettingEditor(box, lambda: values[box.currentIndex()])


Setting = NumberSetting | ChoiceSetting
