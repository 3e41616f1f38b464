"""Which action each row of a label file is."""

from collections.abc import Iterable
from dataclasses import replace

from kibitz.core.errors import KibitzError
from kibitz.core.formats.columns import Column, with_stems
from kibitz.core.formats.label_choices import AmbiguousError, Reading, listed
from kibitz.core.formats.label_rows import Row, Rows
from kibitz.core.formats.sheet_cells import is_missing, plain
from kibitz.core.project.events import NOOP

COLUMNS = (
    *("actionid", "action", "behavior", "behaviour", "card", "label"),
    *("actionname", "cardname", "unit", "move", "event"),
)


def action_columns(columns: Iterable[Column]) -> list[Column]:
    return with_stems(columns, *COLUMNS)


def actions_of(rows: Rows, reading: Reading) -> tuple[list[object], list[Column]]:
    """Return what each row gives as its action, and the columns that gave it."""
    column = _column(rows, reading)
    modifiers = [each for each in rows.columns if each.stem.startswith("modifier")]
    if modifiers := [each for each in modifiers if not all(map(is_missing, rows.values(each)))]:
        reading.note("each action is named by its behaviour and its modifiers")

    def action(row: Row) -> object:
        if plain(row.text(column)) == "noop":
            return NOOP
        details = (part for each in modifiers for part in row.text(each).split("|"))
        if parts := [each for each in details if not is_missing(each)]:
            return " ".join([row.text(column), *parts])
        return row.cells.get(column.name)

    return list(map(action, rows)), [column, *modifiers]


def _column(rows: Rows, reading: Reading) -> Column:
    if wanted := reading.choices.action_column:
        if not (found := [each for each in rows.columns if plain(each.name) == plain(wanted)]):
            raise KibitzError(f"{rows.path}: has no column {wanted!r}, but {listed(rows.header)}")
        return found[0]
    if not (columns := action_columns(rows.columns)):
        raise KibitzError(f'{rows.path}, {rows.rows[0].place}: "action_id" must name the action')
    first, *others = columns
    names = {row.text(first) for row in rows}
    # As where every action is "play", and another column has the card.
    finer = [c for c in others if len({(r.text(first), r.text(c)) for r in rows}) > len(names)]
    if finer and first.stem != "actionid":
        candidates = [each.name for each in (first, *finer)]
        raise AmbiguousError(
            f"{rows.path}: Which of {listed(candidates)} names the action?",
            "--action-column NAME",
            {name: replace(reading.choices, action_column=name) for name in candidates},
        )
    return first
