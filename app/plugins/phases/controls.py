"""The Phases panel's controls: what to analyse, and how."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu, QToolButton, QWidget

from kibitz.app.panels.api import widgets
from kibitz.models.analyses.phases.options import (
    MAX_CLUSTERS,
    MAX_WINDOW,
    PhaseMethod,
    PhaseOptions,
)

ALL, OPEN, FILE = range(3)
STICKINESS = {"Short segments": 0.4, "Usual segments": 1.0, "Long segments": 3.0}
EXPORTS = {"Results as JSON…": ".json", "Segments as CSV…": ".csv", "Plots as a picture…": ".png"}


class PhaseControls(QWidget):
    find_asked = Signal()
    file_asked = Signal()
    export_asked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.file: Path | None = None
        self.source = widgets.choice(
            ("All recordings", "This recording"), "Fitted together, a phase means the same in each"
        )
        self.source.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.method = widgets.choice(
            (each.label for each in PhaseMethod),
            "FS-TICC cuts by the state alone, and TICC by decisions too; the others ignore time",
        )
        self.stickiness = widgets.choice(STICKINESS, "How much a change of phase costs")
        self.window_rows = widgets.number_box(
            0, MAX_WINDOW, "How many rows are seen at once", lowest_means="Window: auto"
        )
        self.window_rows.setPrefix("Window: ")
        self.clusters = widgets.number_box(
            0, MAX_CLUSTERS, "How many phases to find", lowest_means="Phases: auto"
        )
        self.clusters.setPrefix("Phases: ")
        self.decisions = QLineEdit(placeholderText="Decision columns, such as kick,dash or 7-9")
        self.decisions.returnPressed.connect(self.find_asked)
        self.go = widgets.button("Find phases", self.find_asked.emit, primary=True)
        self.export = widgets.icon_button("export-variant", "Export", lambda: None)
        self.export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.export.setMenu(menu := QMenu(self))
        for title, suffix in EXPORTS.items():
            menu.addAction(title, partial(self.export_asked.emit, suffix))
        opener = widgets.icon_button(
            "folder-open-outline", "Open a RoboCup log or a table", self.file_asked.emit
        )
        top = widgets.row(self.source, opener, self.go, self.export)
        top.setStretchFactor(self.source, 1)
        self.setLayout(
            widgets.column(
                top,
                widgets.row(self.method, self.stickiness),
                widgets.row(self.clusters, self.window_rows),
                self.decisions,
            )
        )
        self.setMaximumWidth(560)
        self.method.currentIndexChanged.connect(self._offer_what_applies)
        self.source.currentIndexChanged.connect(self._offer_what_applies)
        self.show_options(PhaseOptions())
        self._offer_what_applies()

    @property
    def options(self) -> PhaseOptions:
        return PhaseOptions(
            list(PhaseMethod)[self.method.currentIndex()],
            self.window_rows.value() or None,
            self.clusters.value() or None,
            STICKINESS[self.stickiness.currentText()],
        )

    def show_options(self, options: PhaseOptions) -> None:
        self.method.setCurrentText(options.method.label)
        self.window_rows.setValue(options.window or 0)
        self.clusters.setValue(options.clusters or 0)
        self.stickiness.setCurrentText(
            min(STICKINESS, key=lambda title: abs(STICKINESS[title] - options.stickiness))
        )

    def show_file(self, path: Path) -> None:
        self.file = path
        self.decisions.clear()
        self.source.removeItem(FILE)
        self.source.addItem(path.name)
        self.source.setCurrentIndex(FILE)

    def _offer_what_applies(self) -> None:
        self.window_rows.setEnabled(self.options.method.has_window)
        self.stickiness.setEnabled(self.options.method.has_window)
        self.decisions.setVisible(self.source.currentIndex() == FILE)
