"""Naming the cards that labelling by playing has met."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLabel,
    QLineEdit,
    QWidget,
)

from kibitz.app.bench.workbench import Workbench
from kibitz.app.layers.marks import image_of
from kibitz.app.window.widgets import column, label
from kibitz.core.project import edits
from kibitz.core.project.palette import MAX_NAME_LENGTH
from kibitz.core.project.project import Project
from kibitz.models.live.card_book import CardBook

COLUMNS, PICTURE = 6, 84


class NamingDialog(QDialog):
    def __init__(self, parent: QWidget, bench: Workbench) -> None:
        super().__init__(parent)
        self.setWindowTitle("Name the cards")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._bench, self.names = bench, dict[str, QLineEdit]()
        grid, cards = QGridLayout(), CardBook(bench.project).unnamed()
        known = [name for name in bench.project.action_ids if name not in cards]
        for number, (action_id, pixels) in enumerate(cards.items()):
            picture = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
            picture.setPixmap(
                QPixmap.fromImage(image_of(pixels)).scaledToHeight(
                    PICTURE, Qt.TransformationMode.SmoothTransformation
                )
            )
            name = self.names[action_id] = QLineEdit(
                placeholderText=action_id, maxLength=MAX_NAME_LENGTH
            )
            name.setCompleter(QCompleter(known, name))
            grid.addLayout(column(picture, name), *divmod(number, COLUMNS))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        hint = label("Name each card once. Cards given the same name become one action.", "quiet")
        self.setLayout(column(hint, grid, buttons, margin=12))

    def accept(self) -> None:
        names = {old: new for old, box in self.names.items() if (new := box.text().strip())}

        def rename(project: Project) -> Project:
            for old, new in names.items():
                project = edits.rename_action(project, old, new)
            return project

        if self._bench.document.apply("Name the cards", rename):
            super().accept()
