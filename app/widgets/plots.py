"""Plots in the window's theme, and saving any widget as a picture."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QWidget

from kibitz.app.layers.marks import pixels_of
from kibitz.app.widgets import theme
from kibitz.core.media.writer import write_picture


def make_plot(x_title: str = "", y_title: str = "") -> Any:
    """Return a pyqtgraph `PlotWidget` in the window's theme.

    It reads titles as HTML, so pass users' text through `tip`.
    """
    import pyqtgraph  # slow to load

    plot = pyqtgraph.PlotWidget(background=theme.BASE, enableMenu=False)
    plot.setMouseEnabled(False, False)
    plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    plot.hideButtons()
    for side, title in (("bottom", x_title), ("left", y_title)):
        axis = plot.getAxis(side)
        axis.setTextPen(theme.QUIET)
        axis.setPen(theme.LINE)
        axis.enableAutoSIPrefix(False)
        if title:
            axis.setLabel(title, color=theme.QUIET)
    return plot


def save_picture(
    make_widget: Callable[[], QWidget], path: Path, size: tuple[int, int] = (1200, 800)
) -> None:
    """Draw a new widget off screen and save it. A command may call this with no display."""
    theme.prepare_drawing()
    widget, holder = make_widget(), QWidget()
    widget.setParent(holder)  # as a window, it would have the offscreen platform print warnings
    widget.resize(*size)
    holder.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    holder.show()
    QApplication.sendPostedEvents()  # layouts, and pyqtgraph's ranges, settle through events
    widget.grab()
    QApplication.sendPostedEvents()
    pixels = pixels_of(widget.grab().toImage())
    holder.close()
    holder.deleteLater()
    write_picture(path, pixels)
