"""An analysis laid out for a narrow dock or a wide window."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QTabBar, QWidget

from kibitz.app.panels.api import widgets
from kibitz.app.plugins.formation.field import FieldView
from kibitz.app.plugins.formation.model import FormationModel
from kibitz.app.plugins.formation.plots import ShapePlots
from kibitz.core.clock import clock
from kibitz.models.analyses.formation.report import headline


class ResultView(QWidget):
    """A formation analysis on show: a tab for each side, with its field and plots."""

    def __init__(self, model: FormationModel) -> None:
        super().__init__()
        self._model = model
        self.sides = QTabBar(drawBase=False, usesScrollButtons=False)
        self.sides.setElideMode(Qt.TextElideMode.ElideMiddle)
        self.sides.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.caption = widgets.label(role="quiet", wrap=True)
        self.field, self.plots = FieldView(), ShapePlots()
        self._body = widgets.column(self.field, self.plots)
        self._body.setStretch(0, 3)
        self._body.setStretch(1, 2)
        page = widgets.column(self.sides, self.caption)
        page.addLayout(self._body, 1)
        self.setLayout(page)
        self.sides.tabBarClicked.connect(self._show_side)
        self.plots.picked.connect(lambda point: model.toggle_centre(self.side, point))

    @property
    def side(self) -> int:
        return max(self.sides.currentIndex(), 0)

    def refresh(self) -> None:
        if (analysis := self._model.analysis) is None:
            return
        squads, shapes, window = (
            analysis.positions.squads,
            self._model.shapes,
            self._model.window,
        )
        while self.sides.count() > len(squads):
            self.sides.removeTab(self.sides.count() - 1)
        for number, (squad, found) in enumerate(zip(squads, shapes, strict=True)):
            if number == self.sides.count():
                self.sides.addTab("")
            name = squad.name.replace("&", "&&")  # or Qt takes it for a shortcut
            self.sides.setTabText(number, f"{name}   {found.name if found else '?'}")
        shape = shapes[self.side]
        if window:
            words = [f"{clock(window[0], 0)} to {clock(window[1], 0)}"]
        elif analysis.formations[self.side].is_of_whole_match:
            words = ["Whole match"]
        else:
            words = ["While in its longest-held formation"]
        if shape:
            is_team = squads[self.side].is_team
            words += [
                headline(shape, alternatives=1) if is_team else "tenths by line, from the back"
            ]
            words += ["your centres"] * bool(self._model.picks.get(squads[self.side].side))
        self.caption.setText(" · ".join(words))
        self.field.show_shape(analysis.positions, squads[self.side], shape)
        self.plots.show_shape(shape)

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide, ways = self.width() > 1.3 * self.height(), QBoxLayout.Direction
        self._body.setDirection(ways.LeftToRight if wide else ways.TopToBottom)
        self.plots.stack(upright=wide)

    def _show_side(self, side: int) -> None:
        self.sides.setCurrentIndex(side)
        self.refresh()
