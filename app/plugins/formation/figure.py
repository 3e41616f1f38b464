"""A whole analysis as one picture."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from kibitz.app.panels.api import save_picture, widgets
from kibitz.app.plugins.formation.field import FieldView
from kibitz.app.plugins.formation.plots import ShapePlots
from kibitz.app.plugins.formation.scrubber import Scrubber
from kibitz.core.clock import clock
from kibitz.core.storage.files import refuse_to_overwrite
from kibitz.models.analyses.formation.report import headline
from kibitz.models.analyses.formation.workflow import Analysis

WIDTH_PX, ROW_PX = 1300, 400


def save_figure(analysis: Analysis, path: Path) -> None:
    refuse_to_overwrite(analysis.positions.path, path)
    size = WIDTH_PX, ROW_PX * len(analysis.formations) + 90
    save_picture(partial(_figure, analysis), path, size)


def _figure(analysis: Analysis) -> QWidget:
    page = widgets.column(margin=12)
    for each in analysis.formations:
        field, plots = FieldView(), ShapePlots()
        field.show_shape(analysis.positions, each.squad, each.shape)
        plots.show_shape(each.shape)
        title = f"{each.squad.name}: {headline(each.shape)}"
        title += "" if each.is_of_whole_match else ", while it held that formation"
        page.addWidget(widgets.label(title, "heading", wrap=True))
        row = widgets.row(field, plots)
        row.setStretch(0, 3)
        row.setStretch(1, 4)
        page.addLayout(row, 1)
    intervals = Scrubber()
    intervals.show_analysis(analysis)
    start, end = (widgets.label(clock(t, 0), "quiet") for t in analysis.positions.span_s)
    page.addLayout(widgets.row(start, intervals, end))
    return widgets.boxed(page)
