"""The menu that gives the project a card table, and copies it into the palette."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from kibitz.app.panels.api import Host
from kibitz.models.analyses.opponent.project_cards import as_notes, fill_palette, table_of
from kibitz.models.analyses.opponent.readers.card_table import CardTable, read_card_table

FILES = "Card tables (*.json *.csv *.tsv *.txt)"


class TableMenu(QMenu):
    table_changed = Signal()

    def __init__(self, host: Host, parent: QWidget) -> None:
        super().__init__(parent)
        self._host = host
        self.addAction("Use a card table…", self._ask)
        self.addAction("Copy its costs to the palette", partial(self._fill, add_cards=False))
        self.addAction("Add all its cards to the palette", partial(self._fill, add_cards=True))
        self.addAction("Forget the card table", partial(self._keep, CardTable()))

    def open_file(self, path: Path) -> None:
        self._host.start_job("Reading the card table", lambda _: read_card_table(path), self._keep)

    def _ask(self) -> None:
        if path := self._host.choose_file("Use a card table", FILES):
            self.open_file(path)

    def _keep(self, table: CardTable) -> None:
        if not self._host.store_data(as_notes(table)):
            return
        listed = sum(bool(table[each].names) for each in self._host.project.action_ids)
        self._host.say(
            f"The card table has {listed} of the actions" if table.cards else "Forgotten"
        )
        self.table_changed.emit()

    def _fill(self, *, add_cards: bool) -> None:
        def fill(table: CardTable) -> None:
            if table.cards:
                edit = partial(fill_palette, table=table, add_cards=add_cards)
                self._host.apply("Fill the palette", edit)
            else:
                self._host.say("Choose a card table first")

        project = self._host.project
        self._host.start_job("Reading the card table", lambda _: table_of(project), fill)
