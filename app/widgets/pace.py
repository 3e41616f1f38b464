"""When suggestions come: the slider for how often, and the switch for unfamiliar pictures."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from kibitz.app.session.document import Document
from kibitz.app.session.run_loader import RunLoader
from kibitz.app.widgets.basic import column, icon_button, label, row, tick_box
from kibitz.core.project import edits


class PaceSlider(QWidget):
    """The slider for suggestions a minute, with the switch to suggest on any picture."""

    def __init__(self, document: Document, loader: RunLoader) -> None:
        super().__init__()
        self._document, self._loader, self._text = document, loader, label()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMinimum(1)
        self.slider.setPageStep(2)
        self.slider.setTracking(False)
        self.slider.valueChanged.connect(self._set)
        self.slider.sliderMoved.connect(self._describe)
        self._reset = icon_button(
            "restore", "Back to the run's own choice", partial(self._set, None)
        )
        self.anywhere = tick_box(
            "Suggest on any picture", "Even where it does not look like the game, as in a menu"
        )
        self.anywhere.clicked.connect(self._overrule)
        self.setLayout(column(self._text, row(self.slider, self._reset), self.anywhere))
        loader.run_changed.connect(self._refresh)
        document.settings_changed.connect(self._refresh)
        self._refresh()

    def _set(self, per_min: int | None) -> None:
        edit = partial(edits.change_settings, suggestions_per_min=per_min and float(per_min))
        self._document.apply("Change the pace", edit)

    def _overrule(self, anywhere: bool) -> None:
        edit = partial(edits.change_settings, suggest_anywhere=anywhere)
        self._document.apply("Change where suggestions show", edit)

    def _refresh(self) -> None:
        self.anywhere.setChecked(self._document.project.settings.suggest_anywhere)
        if run := self._loader.run:
            chosen, pace = self._document.project.settings.suggestions_per_min, run.info.pace
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(
                    round(max(*pace.per_min, pace.player_per_min, chosen or 0, 2))
                )
                self.slider.setValue(round(chosen or pace.rate(run.info.threshold)))
            self._reset.setEnabled(chosen is not None)
            self._describe(self.slider.value(), f" (player: {pace.player_per_min:.0f})")

    def _describe(self, per_min: int, remark: str = "") -> None:
        self._text.setText(f"{per_min} suggestions a minute{remark}")
