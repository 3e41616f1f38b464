"""The line above the canvas that says what to do next."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from kibitz.app.session.document import Document
from kibitz.app.session.labeller import Labeller, Tool
from kibitz.app.session.next_step import Step
from kibitz.app.session.playhead import Playhead
from kibitz.app.widgets.basic import boxed, button, label, number_box, row
from kibitz.core.geometry import MAX_GRID_SIDE, MAX_SLOTS, Grid
from kibitz.core.project import edits


class StepBanner(QFrame):
    def __init__(
        self,
        document: Document,
        playhead: Playhead,
        labeller: Labeller,
        next_step: Callable[[], Step],
        actions: Mapping[str, QAction],
    ) -> None:
        super().__init__()
        self._document, self._playhead = document, playhead
        self._next_step, self._step = next_step, Step("")
        self.setProperty("role", "step")
        self.text = label(wrap=True)
        self.button = button("", lambda: actions[self._step.command].trigger(), primary=True)
        self.other = button("", lambda: actions[self._step.other[0]].trigger())
        self.columns, self.rows = (
            number_box(1, MAX_GRID_SIDE, what) for what in ("Columns", "Rows")
        )
        self.slots = number_box(1, MAX_SLOTS, "Slots in the hand")
        self._boxes = {
            Tool.BOARD: boxed(row(self.columns, label("×"), self.rows)),
            Tool.HAND: boxed(row(self.slots, label("slots"))),
        }
        for box in (self.columns, self.rows):
            box.valueChanged.connect(self._set_grid)
        self.slots.valueChanged.connect(labeller.set_slots)
        for box in (self.columns, self.rows, self.slots):
            box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # digits are for labelling until then
            box.setKeyboardTracking(True)
        layout = row(self.text, *self._boxes.values(), self.button, self.other)
        layout.setStretch(0, 1)
        layout.setContentsMargins(12, 0, 6, 0)
        self.setLayout(layout)
        self.setFixedHeight(40)  # so that the canvas never shifts under a click

    def refresh(self) -> None:
        self._step = self._next_step()
        self.text.setText(self._step.text)
        self.button.setText(self._step.button)
        self.button.setVisible(bool(self._step.command))
        self.other.setText(self._step.other[1])
        self.other.setVisible(bool(self._step.other[0]))
        for tool, boxes in self._boxes.items():
            boxes.setVisible(tool is self._step.asks)
        grid, regions = self._document.project.settings.grid, self._playhead.regions
        values = grid.columns, grid.rows, regions.slots if regions else 1
        for box, value in zip((self.columns, self.rows, self.slots), values, strict=True):
            if box.value() != value:
                with QSignalBlocker(box):
                    box.setValue(value)

    def _set_grid(self) -> None:
        grid = Grid(self.columns.value(), self.rows.value())
        self._document.apply("Change the grid", partial(edits.change_settings, grid=grid))
