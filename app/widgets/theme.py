"""One dark theme, the same on every system."""

import sys
from importlib.resources import files

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QColor, QIcon, QPalette, QPixmap
from PySide6.QtWidgets import QApplication

WINDOW, BASE, RAISED, LINE = "#1b1f27", "#12151b", "#2a303b", "#39414f"
TEXT, QUIET, ACCENT = "#e4e8ee", "#8e99a9", "#56b4e9"
GOOD, MIDDLING, BAD = "#2bb88f", "#e8d95a", "#e8702a"


def apply_theme(application: QApplication) -> None:
    role = QPalette.ColorRole
    colours = {
        WINDOW: (role.Window, role.AlternateBase),
        BASE: (role.Base, role.ToolTipBase),
        RAISED: (role.Button,),
        LINE: (role.Mid, role.Light),
        TEXT: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText),
        QUIET: (role.PlaceholderText,),
        ACCENT: (role.Link, role.Accent),
        "#2b4a6b": (role.Highlight,),
    }
    palette = QPalette(QColor(RAISED), QColor(WINDOW))
    for colour, roles in colours.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in colours[TEXT]:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor("#5b6574"))
    application.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    application.setStyle("Fusion")
    application.setPalette(palette)
    QDir.setSearchPaths("assets", [str(files("kibitz.assets"))])
    application.setStyleSheet((files("kibitz.assets") / "theme.qss").read_text(encoding="utf-8"))
    application.setWindowIcon(QIcon(str(files("kibitz.assets") / "icon.svg")))


def prepare_drawing() -> None:
    """Make the application object that drawing text needs. On Linux it needs no display."""
    if QApplication.instance() is None:
        offscreen = ["-platform", "offscreen"] if sys.platform == "linux" else []
        apply_theme(QApplication(["kibitz", *offscreen]))


def icon(name: str, colour: str = TEXT) -> QIcon:
    """Return the Material Design icon of this name."""
    import qtawesome  # slow to load, and the start page has no icons

    found: QIcon = qtawesome.icon(f"mdi6.{name}", color=colour, color_disabled="#4b5463")
    return found


def swatch(colour: QColor | str) -> QPixmap:
    pixmap = QPixmap(12, 12)
    pixmap.fill(QColor(colour))
    return pixmap
