"""A scorecard in the window."""

from collections.abc import Iterable
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QLabel, QTableWidget, QTableWidgetItem, QWidget

from kibitz.app.layers.marks import faded
from kibitz.app.widgets import theme
from kibitz.app.widgets.basic import boxed, column, label, tick_box
from kibitz.app.widgets.curves import LinePlot
from kibitz.models.suggestions import verdict
from kibitz.models.suggestions.scorecard import Scorecard

MAX_PROBLEMS = 30
CELL = 24


class ScorecardView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.verdict = label(wrap=True)
        self.figures = QLabel(textFormat=Qt.TextFormat.RichText)
        self._curve = LinePlot("labels", "right")
        self._confusion = QTableWidget()
        self._confusion.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self._confusion.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self._confusion.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for header in (self._confusion.horizontalHeader(), self._confusion.verticalHeader()):
            header.setMinimumSectionSize(CELL)
            header.setDefaultSectionSize(CELL)
        self._confusion.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._problems = label(role="quiet", wrap=True)
        self._problems_heading = label("Labels to check", "heading")
        confusion_heading = label("Played (rows) against suggested (columns)", "heading")
        self.headlines = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.unfold = tick_box("Show every figure")
        self.details = boxed(column(self.figures, confusion_heading, self._confusion))
        self.details.hide()
        self.unfold.toggled.connect(self.details.setVisible)
        self.setLayout(
            column(
                self.verdict,
                self.headlines,
                self._curve,
                self._problems_heading,
                self._problems,
                self.unfold,
                self.details,
            )
        )

    def display(self, card: Scorecard | None) -> None:
        self.setVisible(card is not None)
        if card is None:
            return
        self.verdict.setText(card.verdict)
        self.headlines.setText(_headlines_html(card))
        self.figures.setText(_figures_html(card))
        points = card.learning_curve
        names = ("action", "cell", "both")
        self._curve.draw(
            [p.labels for p in points], {n: [getattr(p, n) for p in points] for n in names}
        )
        self._show_confusion(*verdict.confusion_table(card))
        self._problems.setText("\n".join(card.label_problems[:MAX_PROBLEMS]))
        for widget in (self._problems_heading, self._problems):
            widget.setVisible(bool(card.label_problems))

    def _show_confusion(self, names: list[str], counts: list[list[int]]) -> None:
        table = self._confusion
        table.setRowCount(len(names))
        table.setColumnCount(len(names))
        table.setHorizontalHeaderLabels([str(number + 1) for number in range(len(names))])
        table.setVerticalHeaderLabels(
            [f"{number + 1} {name[:16]}" for number, name in enumerate(names)]
        )
        table.setFixedHeight(CELL * (min(len(names), 14) + 1) + 6)
        for played, line in enumerate(counts):
            for suggested, count in enumerate(line):
                item = QTableWidgetItem(str(count or ""))
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
                colour = QColor(theme.GOOD if played == suggested else theme.BAD)
                item.setBackground(faded(colour, 0.7 * count / max(sum(line), 1)))
                table.setItem(played, suggested, item)


def _headlines_html(card: Scorecard) -> str:
    rows = (
        f"<tr><td>{each.title}</td>"
        f'<td align="right" style="font-size:22px; font-weight:600;'
        f' color:{theme.GOOD if each.beats_peer else theme.TEXT}">{each.value:.0%}</td>'
        f"<td>{each.meaning}<br>"
        f'<span style="color:{theme.QUIET}">against {each.peer}</span></td></tr>'
        for each in verdict.headlines(card)
    )
    return f'<table cellpadding="4" style="vertical-align:middle">{"".join(rows)}</table>'


def _figures_html(card: Scorecard) -> str:
    def quiet(text: str) -> str:
        return f'<span style="color:{theme.QUIET}; font-size:10px">{escape(text)}</span>'

    def line(title: str, cells: Iterable[str]) -> str:
        return (
            f"<tr><td>{title}</td>"
            + "".join(f'<td align="center">{c}</td>' for c in cells)
            + "</tr>"
        )

    header = line(
        quiet("With 95% intervals"),
        (quiet(t).replace("Always ", "Always<br>") for t in verdict.COLUMNS),
    )
    lines = (
        line(
            escape(title), (value + (f"<br>{quiet(span)}" if span else "") for value, span in cells)
        )
        for title, cells in verdict.table(card)
    )
    return f'<table width="100%" cellpadding="2">{header}{"".join(lines)}</table>'
