"""The rows that a plug-in can add to the project's settings.

A key starts with the panel's id, as "tempo.pause_s" does, or else is one of `GAME_FACTS`.
Its value is None until the user sets it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from kibitz.app.widgets.basic import choice, number_box
from kibitz.core.errors import KibitzError
from kibitz.core.project.settings import Value

MAX_NUMBER = 10**9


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

    def __post_init__(self) -> None:
        are_whole = isinstance(self.low, int) and isinstance(self.high, int)
        if not (are_whole and -MAX_NUMBER <= self.low <= self.high <= MAX_NUMBER):
            raise KibitzError(f"{self.key}: needs whole limits, in order, within ±{MAX_NUMBER:,}")

    def editor(self, value: Value) -> SettingEditor:
        box = number_box(self.low - 1, self.high, lowest_means=self.unset)
        box.setValue(
            min(max(value, self.low), self.high) if isinstance(value, int) else self.low - 1
        )
        return SettingEditor(box, lambda: box.value() if box.value() >= self.low else None)


@dataclass(frozen=True)
class ChoiceSetting:
    """A setting that is one of some names, which are listed afresh whenever the dialog opens."""

    key: str
    title: str
    choices: Callable[[], Sequence[str]]
    unset: str = "default"

    def __post_init__(self) -> None:
        if not callable(self.choices):
            raise KibitzError(f"{self.key}: its choices must be a function that returns the names")

    def editor(self, value: Value) -> SettingEditor:
        values = list(dict.fromkeys([None, value, *self.choices()]))
        box = choice(self.unset if each is None else str(each) for each in values)
        box.setCurrentIndex(values.index(value))
        return SettingEditor(box, lambda: values[box.currentIndex()])


Setting = NumberSetting | ChoiceSetting
