"""Naming the cards that Kibitz has met, from their pictures."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLabel,
    QLineEdit,
    QWidget,
)

from kibitz.app.layers.marks import image_of
from kibitz.app.session.document import Document
from kibitz.app.session.proposal_reviewer import ProposalReviewer
from kibitz.app.widgets.basic import button, column, label, row, scrolling
from kibitz.core.arrays import Pixels
from kibitz.core.project import edits
from kibitz.core.project.palette import MAX_NAME_LENGTH
from kibitz.core.project.project import Project
from kibitz.models.hand.card_book import CardBook, is_unnamed

COLUMNS, PICTURE, CARD_SIZE = 5, 84, (150, 170)
HINT = (
    "Name each card once. Cards given the same name are merged."
    " Split one whose plays are of two different cards."
)


class NamingDialog(QDialog):
    def __init__(
        self, parent: QWidget, document: Document, proposal_reviewer: ProposalReviewer
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Name the cards")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._document, self._proposal_reviewer = document, proposal_reviewer
        self.names = dict[str, QLineEdit]()
        proposal_reviewer.has_asked_names = True
        grid, cards = QGridLayout(), CardBook(document.project).pictures()
        for number, name in enumerate(sorted(cards, key=lambda name: not is_unnamed(name))):
            grid.addLayout(self._card(name, cards[name]), *divmod(number, COLUMNS))
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        hint = label(
            HINT if cards else "Mark the hand and find the plays first.", "quiet", wrap=True
        )
        self.setLayout(column(hint, scrolling(column(grid, None)), buttons, margin=12))
        rows = min(-(-len(cards) // COLUMNS), 3)
        self.resize(CARD_SIZE[0] * COLUMNS + 60, CARD_SIZE[1] * rows + 110)
        for box in list(self.names.values())[:1]:
            box.setFocus()

    def accept(self) -> None:
        names = {old: new for old, box in self.names.items() if (new := box.text().strip())}
        if self._document.apply("Name the cards", partial(_renamed, names=names)):
            super().accept()

    def _card(self, action_id: str, pixels: Pixels) -> QBoxLayout:
        picture = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        smooth = Qt.TransformationMode.SmoothTransformation
        picture.setPixmap(QPixmap.fromImage(image_of(pixels)).scaledToHeight(PICTURE, smooth))
        name = QLineEdit("" if is_unnamed(action_id) else action_id, maxLength=MAX_NAME_LENGTH)
        name.setPlaceholderText(action_id)
        known = [each for each in self._document.project.action_ids if not is_unnamed(each)]
        name.setCompleter(QCompleter(known, name))
        self.names[action_id] = name
        waiting = self._proposal_reviewer.waiting.values()
        count = sum(each.event.action_id == action_id for its in waiting for each in its)
        split = button("Split", partial(self._split, action_id))
        split.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # so that Tab goes from name to name
        split.setAutoDefault(False)
        split.setEnabled(count > 1)
        return column(picture, name, row(label(f"{count} to check", "quiet"), None, split))

    def _split(self, action_id: str) -> None:
        """Save the names typed so far, split a card, and reopen the dialog with the new card."""
        document, proposal_reviewer, parent = (
            self._document,
            self._proposal_reviewer,
            self.parentWidget(),
        )
        self.accept()
        if self.result() and parent:
            then = partial(name_cards, parent, document, proposal_reviewer)
            proposal_reviewer.propose(split=document.project.current_id(action_id), then=then)


def name_cards(parent: QWidget, document: Document, proposal_reviewer: ProposalReviewer) -> None:
    NamingDialog(parent, document, proposal_reviewer).open()


def _renamed(project: Project, names: dict[str, str]) -> Project:
    """Return the project with its actions renamed, by way of unused names where two swap."""
    changed = {old: new for old, new in names.items() if old != new}
    for old in changed.keys() & set(changed.values()):
        changed[aside := project.unused_id("renaming_{}")] = changed.pop(old)
        project = edits.rename_action(project, old, aside)
    for old, new in changed.items():
        project = edits.rename_action(project, old, new)
    return project
