"""The list of phases, and what sets one apart."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QGridLayout, QLineEdit, QTreeWidgetItem, QWidget

from kibitz.app.panels.api import theme, widgets
from kibitz.app.plugins.phases.painting import phase_colour
from kibitz.models.analyses.phases.naming import MAX_NAME_LENGTH
from kibitz.models.analyses.phases.report import TRAITS, traits
from kibitz.models.analyses.phases.summary import Phase
from kibitz.models.analyses.phases.workflow import PhaseResult, default_name

LISTED = 6


class Traits(QWidget):
    """A table of what sets one phase apart."""

    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        self._rows = {}
        for row, (heading, meaning) in enumerate(TRAITS.items()):
            self._rows[heading] = widgets.label(heading, "quiet"), widgets.label(wrap=True)
            for column, label in enumerate(self._rows[heading]):
                label.setToolTip(meaning)
                label.setAlignment(Qt.AlignmentFlag.AlignTop)
                grid.addWidget(label, row, column)

    def show_phase(self, phase: Phase) -> None:
        lines = traits(phase)
        for heading, (title, words) in self._rows.items():
            words.setText("\n".join(lines[heading]))
            title.setVisible(bool(lines[heading]))
            words.setVisible(bool(lines[heading]))


class Legend(QWidget):
    chosen = Signal(int)
    named = Signal(int, str)

    def __init__(self) -> None:
        super().__init__()
        self._result: PhaseResult | None = None
        self._phase = 0
        self.list = widgets.listing("Phase", "Time", "Visits")
        self.list.setToolTip("Click a phase to jump to its next visit")
        self.list.itemClicked.connect(self._click)
        self.name = QLineEdit(maxLength=MAX_NAME_LENGTH)
        self.name.editingFinished.connect(self._give_name)
        self.name.returnPressed.connect(self.name.clearFocus)
        self.name.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._traits = Traits()
        details = widgets.scrolling(widgets.column(self._traits, None))
        self.setLayout(widgets.column(self.list, self.name, details))

    def show_result(self, result: PhaseResult) -> None:
        self._result = result
        self.list.clear()
        for number, (name, phase) in enumerate(zip(result.names, result.phases, strict=True)):
            item = QTreeWidgetItem(self.list, [name, f"{phase.share:.0%}", str(phase.visits)])
            item.setIcon(0, QIcon(theme.swatch(phase_colour(number))))
        rows_px = min(len(result.phases), LISTED) * self.list.sizeHintForRow(0)
        self.list.setFixedHeight(rows_px + self.list.header().sizeHint().height() + 2)
        self._select(min(self._phase, len(result.phases) - 1))

    def follow(self, phase: int) -> None:
        """Select a phase, unless a name is being typed, which would then go to the wrong one."""
        if not self.name.hasFocus():
            self._select(phase)

    def _select(self, phase: int) -> None:
        if self._result:
            self._phase, name = phase, self._result.names[phase]
            self.list.setCurrentIndex(self.list.model().index(phase, 0))
            self.name.setText("" if name == default_name(phase) else name)
            self.name.setPlaceholderText(f"Give {default_name(phase)} a name")
            self._traits.show_phase(self._result.phases[phase])

    def _click(self, item: QTreeWidgetItem) -> None:
        phase = self.list.indexOfTopLevelItem(item)
        self._give_name()
        self.name.clearFocus()
        self.chosen.emit(phase)
        self._select(phase)

    def _give_name(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            self.named.emit(self._phase, self.name.text())
