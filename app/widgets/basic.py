"""Small widgets, set up the way the whole window uses them."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QScrollArea,
    QSpinBox,
    QToolButton,
    QTreeWidget,
    QVBoxLayout,
    QWidget,
)

from kibitz.app.widgets.theme import icon

Item = QWidget | QLayout | None
"""None is a stretch."""


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Return a plain-text label. Qt would otherwise take a name such as <b> for markup."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    if wrap:
        widget.setMinimumWidth(50)  # or one long path would widen the window
    return widget


def tip(text: str) -> str:
    """Return a tooltip that shows `text` as it is."""
    return f"<qt>{html.escape(text)}</qt>"


def button(text: str, on_click: Callable[[], object], *, primary: bool = False) -> QPushButton:
    widget = QPushButton(text)
    widget.setProperty("primary", primary)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: on_click())
    return widget


def icon_button(name: str, tooltip: str, on_click: Callable[[], object]) -> QToolButton:
    widget = QToolButton()
    widget.setIcon(icon(name))
    widget.setToolTip(tooltip)
    widget.setAccessibleName(tooltip)
    widget.clicked.connect(lambda: on_click())
    return widget


def choice(items: Iterable[str], tooltip: str = "") -> QComboBox:
    widget = QComboBox()
    widget.addItems(list(items))
    widget.setToolTip(tooltip)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return widget


def tick_box(text: str, tooltip: str = "", *, ticked: bool = False) -> QCheckBox:
    widget = QCheckBox(text)
    widget.setToolTip(tooltip)
    widget.setChecked(ticked)
    return widget


def number_box(low: int, high: int, tooltip: str = "", *, lowest_means: str = "") -> QSpinBox:
    """Return a spin box that reports a number only once it is typed in full."""
    widget = QSpinBox(minimum=low, maximum=high)
    widget.setSpecialValueText(lowest_means)
    widget.setKeyboardTracking(False)
    widget.setToolTip(tooltip)
    return widget


def listing(*headers: str) -> QTreeWidget:
    """Return a flat list whose first column takes the room. It leaves the keys to the canvas."""
    widget = QTreeWidget()
    widget.setHeaderLabels(headers)
    widget.setHeaderHidden(not any(headers))
    widget.setRootIsDecorated(False)
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    header = widget.header()
    header.setStretchLastSection(False)
    header.setMinimumSectionSize(20)
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return widget


def action_button(action: QAction) -> QToolButton:
    widget = QToolButton()
    widget.setDefaultAction(action)
    return widget


def row(*items: Item, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, margin)


def column(*items: Item, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, margin)


def boxed(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QBoxLayout:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(boxed(layout))
    return column(area)


def confirmed(parent: QWidget, question: str) -> bool:
    buttons = QMessageBox.StandardButton
    box = QMessageBox(
        QMessageBox.Icon.Question, "Kibitz", question, buttons.Yes | buttons.Cancel, parent
    )
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box.exec() == buttons.Yes


def _filled(layout: QBoxLayout, items: tuple[Item, ...], margin: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QWidget):
            layout.addWidget(item)
        else:
            layout.addLayout(item)
    return layout
