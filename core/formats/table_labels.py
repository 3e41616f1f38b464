"""Events as CSV or TSV, as spreadsheets and BORIS save them. Columns are found by name."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace

from kibitz.core.formats.label_actions import JOIN, action_columns
from kibitz.core.formats.label_choices import Reading
from kibitz.core.formats.label_rows import Row, Rows
from kibitz.core.formats.label_times import is_boris, time_column
from kibitz.core.project.events import Event
from kibitz.core.project.jsonl import KEYS
from kibitz.core.tables import sheet_cells
from kibitz.core.tables.columns import Column
from kibitz.core.tables.sheet import Sheet, format_sheet, read_sheets

EXTRAS = "extra_json"


def read_table(reading: Reading) -> Rows:
    def is_header(row: Sequence[str]) -> bool:
        columns, named = (
            list(map(Column.named, row)),
            (reading.choices.action_column or "?").split(JOIN),
        )
        return bool(time_column(columns) and (action_columns(columns) or {*named} & {*row}))

    path = reading.path
    sheets = read_sheets(path, is_header, "a time (t) and an action (action_id)")
    if len(sheets) > 1:
        sheets = {title: sheets[title] for title in reading.chosen_parts(sheets, "sheet")}
    rows = [row for title, sheet in sheets.items() for row in _rows(sheet, title)]
    first = next(iter(sheets.values()))
    if not first.encoding.startswith("utf"):
        reading.note(f"is read as {first.encoding}; if names look wrong, save it as CSV UTF-8")
    header = [*(name for sheet in sheets.values() for name in sheet.header), *_offset_above(first)]
    found = Rows(path, [name for name in header if name != EXTRAS], rows)
    # Excel separates by semicolons where a comma is the decimal mark; BORIS writes no thousands.
    usual = sheet_cells.EITHER if first.separator == ";" or is_boris(found) else sheet_cells.POINT
    numeric = [c for c in found.columns if c == time_column(found.columns) or {*c.words} & {*"xy"}]
    marks = sheet_cells.decimal_marks((each for c in numeric for each in found.values(c)), usual)
    # BORIS has a second row for the end of a state. Its start is the event.
    status = found.find("status", "behaviortype") if found.find("behavior", "behaviour") else None
    starts = [row for row in rows if not status or row.text(status).upper() != "STOP"]
    return replace(found, rows=starts, decimal_marks=marks)


def format_table(events: Iterable[Event]) -> str:
    events = list(events)
    with_extras = any(event.extra for event in events)

    def row(event: Event) -> list[object]:
        extras = json.dumps(event.extra, ensure_ascii=False) if event.extra else ""
        return [event.t, event.x, event.y, event.action_id, event.side, *[extras] * with_extras]

    return format_sheet([*KEYS, *[EXTRAS] * with_extras], map(row, events))


def _rows(sheet: Sheet, title: str) -> Iterable[Row]:
    named = [name.casefold() for name in sheet.header]
    offset, where = _offset_above(sheet), f"{title}, " * bool(title)
    for number, row in enumerate(sheet.rows):
        pairs = zip(sheet.header, map(str.strip, row), strict=False)
        cells = {name: sheet_cells.from_text(cell) for name, cell in pairs if name and cell}
        try:
            if twice := [key for key in KEYS if named.count(key) > 1]:
                raise ValueError(f"has two columns for {twice[0]}")
            if not isinstance(extras := json.loads(cells.pop(EXTRAS, "{}")), dict):
                raise ValueError(f"{EXTRAS} is not a JSON object")
        except (ValueError, RecursionError) as error:
            raise sheet.error(number, error) from None
        yield Row(f"{where}row {sheet.row_numbers[number]}", offset | cells, extras)


def _offset_above(sheet: Sheet) -> dict[str, str]:
    """Return the time offset that older versions of BORIS give above the header, as a cell."""
    titles = (row for row in sheet.titles if len(row) > 1)
    return {row[0]: row[1] for row in titles if Column.named(row[0]).stem == "timeoffset"}
