"""Labels from elsewhere as JSON: an object on each line, or an array of them."""

import json
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.formats.label_rows import Row, Rows
from kibitz.core.project.jsonl import EXPECTED, records_in, respelt
from kibitz.core.storage.text import read_text
from kibitz.core.tables.columns import Column

OTHER_TOOLS = {
    "observations": "is a BORIS project; in BORIS, use Observations ▸ Export events, as CSV",
    "annotations": "is an export of Label Studio, or COCO; export a table of t, x, y and action",
    "box": "is an export of Label Studio; export a table of t, x, y and action",
    "recordings": "is a Kibitz project; its labels are in the folder events",
}
"""What to say of a file that is not labels, by a key that holds a list or an object in it."""
ABOUT_ALL = {"video", "recording", "clip", "file", "filename", "offset", "unit", "units"}
"""A key with such a word, beside a list of "events", holds for each of them."""


def read_json(path: Path) -> Rows:
    text, shared = read_text(path), {}
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and text.lstrip().startswith(
            ("[\n", "[\r", "[{")
        ):
            raise KibitzError(f"{path}, line {error.lineno}: not JSON: {error.msg}") from None
        records = [(f"line {number}", record) for number, record in records_in(path, text)]
    else:
        if isinstance(whole, dict) and "t" not in whole:
            shared = {k: v for k, v in whole.items() if ABOUT_ALL & {*Column.named(k).words}}
            whole = whole.get("events", whole)
        items = enumerate(whole, start=1) if isinstance(whole, list) else None
        records = [(f"item {n}", each) for n, each in items] if items else [("line 1", whole)]
    rows = []
    for place, record in records:
        if not isinstance(record, dict):
            raise KibitzError(f"{path}, {place}: {EXPECTED}")
        rows.append(Row(place, cells := shared | respelt(record)))
        for key, what in OTHER_TOOLS.items():
            if "t" not in cells and isinstance(cells.get(key), list | dict):
                raise KibitzError(f"{path}: {what}")
    return Rows(path, list({name: None for row in rows for name in row.cells}), rows)
