"""Events as CSV or TSV, as spreadsheets and BORIS save them. Columns are found by name."""

import csv
import io
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any

from kibitz.core.errors import KibitzError
from kibitz.core.formats.jsonl import KEYS, parse_event
from kibitz.core.formats.text import read_text
from kibitz.core.project.events import Event, Side

SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 200
NAMES = {
    "t": ("t", "time", "times", "starts", "start", "seconds", "timestamp"),
    "action_id": ("actionid", "action", "behavior", "behaviour", "card", "label"),
    "x": ("x",),
    "y": ("y",),
    "side": ("side",),
}
"""Without case, spaces or punctuation; the first that a table has is used."""
EXTRAS = "extra_json"
THOUSANDS_OR_DECIMAL = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}")
FORMULA_START = re.compile(r"'*[=+\-@\t\r]")


def read_table(path: Path) -> tuple[Event, ...]:
    text = read_text(path)
    try:
        tables = (
            list(csv.reader(io.StringIO(text, newline=None), delimiter=each, skipinitialspace=True))
            for each in SEPARATORS
        )
        rows, start = next(
            (rows, n)
            for rows in tables
            for n, row in enumerate(rows[:HEADER_WITHIN_ROWS])
            if {"t", "action_id"} <= _columns(row).keys()
        )
    except StopIteration:
        raise KibitzError(
            f"{path}: has no header with a time (t) and an action (action_id)"
        ) from None
    except csv.Error as error:
        raise KibitzError(f"{path}: not a table: {error}") from None
    header, events = rows[start], []
    marks = _decimal_marks(header, rows[start + 1 :])
    for number, row in enumerate(rows[start + 1 :], start=start + 2):
        try:
            if (
                any(map(str.strip, row))
                and row != header
                and (record := _record(header, row, marks))
            ):
                events.append(parse_event(record))
        except (ValueError, RecursionError) as error:
            raise KibitzError(f"{path}, row {number}: {error}") from None
    return tuple(sorted(events, key=attrgetter("t")))


def format_table(events: Iterable[Event]) -> str:
    events, text = list(events), io.StringIO()
    with_extras = any(event.extra for event in events)
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*KEYS, *[EXTRAS] * with_extras])
    for event in events:
        # A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text.
        action = "'" * bool(FORMULA_START.match(event.action_id)) + event.action_id
        extras = [json.dumps(event.extra, ensure_ascii=False) if event.extra else ""] * with_extras
        writer.writerow([event.t, event.x, event.y, action, event.side, *extras])
    return text.getvalue()


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _columns(header: Sequence[str]) -> dict[str, int]:
    plain = list(map(_plain, header))
    found = {
        key: next((plain.index(n) for n in names if n in plain), None)
        for key, names in NAMES.items()
    }
    return {key: place for key, place in found.items() if place is not None}


def _record(header: list[str], row: list[str], marks: set[str]) -> dict[str, Any] | None:
    """None for the row that ends one of BORIS's states; its start is the event."""
    if any(map(str.strip, row[len(header) :])):
        raise ValueError("has more cells than the header; quote a value that has a comma in it")
    columns, cells = _columns(header), [cell.strip() for cell in row] + [""] * len(header)
    record: dict[str, Any] = {key: cells[place] for key, place in columns.items()}
    record |= {key: _number(key, record[key], marks) for key in ("t", "x", "y") if key in record}
    if (action := record["action_id"]).startswith("'") and FORMULA_START.match(action):
        record["action_id"] = action[1:]
    others = {
        name.strip(): cells[n]
        for n, name in enumerate(header)
        if n not in columns.values() and name.strip() and cells[n]
    }
    plain = {_plain(name): cell for name, cell in others.items()}
    if "observationid" in plain or "mediafilepath" in plain:
        if plain.get("subject", "").lower() in tuple(Side):
            record.setdefault("side", plain["subject"])
        return None if "STOP" in (plain.get("status"), plain.get("behaviortype")) else record
    if twice := others.keys() & KEYS:
        raise ValueError(f"has two columns for {twice.pop()}")
    if not isinstance(extras := json.loads(others.pop(EXTRAS, "{}")), dict):
        raise ValueError(f"{EXTRAS} is not a JSON object")
    return {**others, **extras, **record}


def _decimal_marks(header: list[str], rows: list[list[str]]) -> set[str]:
    """Those that the table's numbers leave no doubt of; a point if there are none."""
    places = [place for key, place in _columns(header).items() if key in ("t", "x", "y")]
    cells = (row[place].strip() for row in rows for place in places if place < len(row))
    clear = (cell for cell in cells if not THOUSANDS_OR_DECIMAL.fullmatch(cell))
    return {mark for cell in clear for mark in ".," if mark in cell} or {"."}


def _number(key: str, cell: str, marks: set[str]) -> str | float:
    """A time may be written 1:02.5."""
    if (doubtful := THOUSANDS_OR_DECIMAL.fullmatch(cell)) and doubtful[1] not in marks:
        raise ValueError(f'"{key}" is {cell}, which may mean thousands; write 1234 or 1.2340')
    cell = unicodedata.normalize("NFKC", cell).replace(",", ".").replace("−", "-")
    if key == "t" and re.fullmatch(r"([0-9]{1,2}:){1,2}[0-9]{1,2}(\.[0-9]*)?", cell):
        return float(
            round(sum(float(part) * 60**n for n, part in enumerate(reversed(cell.split(":")))), 6)
        )
    return cell
