"""The card table that a project keeps, and what it tells of the palette."""

from dataclasses import asdict, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from kibitz.core.errors import KibitzError
from kibitz.core.project import edits
from kibitz.core.project.panel_notes import read_notes
from kibitz.core.project.project import Project
from kibitz.models.analyses.opponent.readers.card_table import UNLISTED, CardTable

NOTES = "opponent"


def as_notes(table: CardTable) -> dict[str, Any]:
    """Return the table as notes: the table itself, not its path, so that the project can move."""
    return asdict(table)


def table_of(project: Project) -> CardTable:
    try:
        return TypeAdapter(CardTable).validate_python(read_notes(project.folder, NOTES))
    except ValidationError:
        raise KibitzError(
            f"{project.folder}: the card table in its notes is damaged; choose one again"
        ) from None


def cards_of(project: Project, table: CardTable | None = None) -> CardTable:
    """Return the palette's actions as cards, as `table` or the project's own has them.

    An action's own cost wins over the table's.
    """
    table, cards = table or table_of(project), []
    for action in project.settings.actions:
        listed = (table[name] for name in (action.id, *action.former_ids))
        card = next((each for each in listed if each.names), UNLISTED)
        cost = card.cost if action.cost is None else action.cost
        cards.append(replace(card, names=(action.id,), cost=cost))
    return CardTable(tuple(cards))


def fill_palette(project: Project, table: CardTable, *, add_cards: bool) -> Project:
    """Return the project with the table's costs given to the actions that have none.

    It is an edit. With `add_cards`, the table's other cards join the palette.
    """
    if add_cards:
        present = {table[action_id].names for action_id in project.action_ids}
        absent = (card.names[0] for card in table.cards if card.names not in present)
        project = edits.add_actions(project, absent)
    cards = cards_of(project, table)
    actions = tuple(replace(each, cost=cards[each.id].cost) for each in project.settings.actions)
    return edits.change_settings(project, actions=actions)
