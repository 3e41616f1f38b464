"""Which action each row of a label file is."""

from collections.abc import Iterable
from dataclasses import replace

from kibitz.core.errors import KibitzError
from kibitz.core.formats.label_choices import AmbiguousError, Reading, listed
from kibitz.core.formats.label_rows import Row, Rows
from kibitz.core.project.events import NOOP
from kibitz.core.tables.columns import Column, with_stems
from kibitz.core.tables.sheet_cells import is_missing, plain

OUTRIGHT = ("actionid", "tracklabel")
"""The names that Kibitz's own format, and its reader of CVAT, give the action's column."""
COLUMNS = (
    *(*OUTRIGHT, "action", "behavior", "behaviour", "card", "label"),
    *("actionname", "cardname", "unit", "move", "event"),
)
DETAILS = ("type", "kind", "name", "variant", "cardtype", "unittype")
JOIN = "+"


def action_columns(columns: Iterable[Column]) -> list[Column]:
    return with_stems(columns, *COLUMNS)


def actions_of(
    rows: Rows, reading: Reading, side: Column | None
) -> tuple[list[object], list[Column]]:
    """Return what each row gives as its action, and the columns that gave it.

    `side` is the column that gave the sides, which may be a modifier.
    """
    column, *others = _columns(rows, reading)
    if not (rows.is_own_format or reading.choices.action_column):
        modifiers = (c for c in rows.columns if c.stem.startswith("modifier") and c != side)
        if others := [each for each in modifiers if any(_parts(row, each) for row in rows)]:
            reading.note("each action is named by its behaviour and its modifiers")

    def action(row: Row) -> object:
        if plain(row.text(column)) == plain(NOOP):
            return NOOP
        if parts := [part for each in others for part in _parts(row, each)]:
            return " ".join([row.text(column), *parts])
        return row.cells.get(column.name)

    return list(map(action, rows)), [column, *others]


def _parts(row: Row, column: Column) -> list[str]:
    cell = row.cells.get(column.name)
    parts = map(str, cell) if isinstance(cell, list) else row.text(column).split("|")
    return [each for each in parts if not is_missing(each)]


def _columns(rows: Rows, reading: Reading) -> list[Column]:
    if wanted := reading.choices.action_column:
        known = {plain(each.name): each for each in reversed(rows.columns)}
        names = [wanted] if plain(wanted) in known else wanted.split(JOIN)
        if not all(plain(each) in known for each in names):
            raise KibitzError(f"{rows.path}: has no column {wanted!r}, but {listed(rows.header)}")
        return [known[plain(each)] for each in names]
    if not (columns := action_columns(rows.columns)):
        raise KibitzError(f'{rows.path}, {rows.rows[0].place}: "action_id" must name the action')
    first, *others = *columns, *with_stems(rows.columns, *DETAILS)
    if rivals := [each.name for each in others if _is_rival(rows, first, each)]:
        answers = first.name, *rivals, *(first.name + JOIN + each for each in rivals)
        raise AmbiguousError(
            f"{rows.path}: Which of {listed([first.name, *rivals])} names the action?",
            f"--action-column NAME, or NAME{JOIN}NAME for both",
            {name: replace(reading.choices, action_column=name) for name in answers},
        )
    return [first]


def _is_rival(rows: Rows, first: Column, other: Column) -> bool:
    """Return whether `other` might name the action, instead of `first` or together with it.

    For example, every action is "play", and another column has the card.
    """
    pairs = {(row.text(first), row.text(other)) for row in rows}
    names, others = (set(each) for each in zip(*pairs, strict=True))
    if len(pairs) > len(names):
        return not rows.is_own_format or len(names) == 1
    if first.stem in OUTRIGHT or other.stem in DETAILS or len(others) < len(names):
        return False
    return any(text and plain(text) != plain(name) for name, text in pairs)
