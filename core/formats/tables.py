"""Events as CSV or TSV, as spreadsheets and BORIS save them. Columns are found by name."""

import json
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

from kibitz.core.formats import sheet_cells
from kibitz.core.formats.jsonl import KEYS, parse_event
from kibitz.core.formats.sheet import find_column, format_sheet, read_sheet
from kibitz.core.project.events import Event, Side

NAMES = {
    "t": ("t", "time", "times", "starts", "start", "seconds", "timestamp"),
    "action_id": ("actionid", "action", "behavior", "behaviour", "card", "label"),
    "x": ("x",),
    "y": ("y",),
    "side": ("side",),
}
"""Without case, spaces or punctuation; the first that a table has is used."""
NUMERIC = ("t", "x", "y")
EXTRAS = "extra_json"


def read_table(path: Path) -> tuple[Event, ...]:
    sheet = read_sheet(
        path,
        lambda row: {"t", "action_id"} <= _columns(row).keys(),
        "a time (t) and an action (action_id)",
    )
    columns, events = _columns(sheet.header), []
    marks = sheet_cells.decimal_marks(
        cell for key in NUMERIC if key in columns for cell in sheet.texts(columns[key])
    )
    for place, row in enumerate(sheet.rows):
        try:
            if record := _record(sheet.header, columns, row, marks):
                events.append(parse_event(record))
        except (ValueError, RecursionError) as error:
            raise sheet.error(place, error) from None
    return tuple(sorted(events, key=attrgetter("t")))


def format_table(events: Iterable[Event]) -> str:
    events = list(events)
    with_extras = any(event.extra for event in events)

    def row(event: Event) -> list[object]:
        extras = json.dumps(event.extra, ensure_ascii=False) if event.extra else ""
        return [event.t, event.x, event.y, event.action_id, event.side, *[extras] * with_extras]

    return format_sheet([*KEYS, *[EXTRAS] * with_extras], map(row, events))


def _columns(header: Sequence[str]) -> dict[str, int]:
    found = {key: find_column(header, *names) for key, names in NAMES.items()}
    return {key: place for key, place in found.items() if place is not None}


def _record(
    header: Sequence[str], columns: dict[str, int], row: list[str], marks: frozenset[str]
) -> dict[str, Any] | None:
    """None for the row that ends one of BORIS's states; its start is the event."""
    cells = [cell.strip() for cell in row]
    record: dict[str, Any] = {key: cells[place] for key, place in columns.items()}
    record |= {key: _number(key, record[key], marks) for key in NUMERIC if key in record}
    record["action_id"] = sheet_cells.from_text(record["action_id"])
    others = {
        name: cells[n]
        for n, name in enumerate(header)
        if n not in columns.values() and name and cells[n]
    }
    plain = {sheet_cells.plain(name): cell for name, cell in others.items()}
    if "observationid" in plain or "mediafilepath" in plain:
        if plain.get("subject", "").lower() in tuple(Side):
            record.setdefault("side", plain["subject"])
        return None if "STOP" in (plain.get("status"), plain.get("behaviortype")) else record
    if twice := others.keys() & KEYS:
        raise ValueError(f"has two columns for {twice.pop()}")
    if not isinstance(extras := json.loads(others.pop(EXTRAS, "{}")), dict):
        raise ValueError(f"{EXTRAS} is not a JSON object")
    return {**others, **extras, **record}


def _number(key: str, cell: str, marks: frozenset[str]) -> str | float:
    """A time may be written 1:02.5."""
    try:
        cell = sheet_cells.with_point(cell, marks)
    except ValueError as error:
        raise ValueError(f'"{key}" {error}') from None
    seconds = sheet_cells.clock_seconds(cell) if key == "t" else None
    return cell if seconds is None else seconds
