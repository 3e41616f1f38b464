"""Delimited tables, as people and spreadsheets save them. Every table is read and written here."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from statistics import mode

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.errors import KibitzError
from kibitz.core.storage.text import decode_table, read_unzipped
from kibitz.core.tables import sheet_cells
from kibitz.core.tables.sheet_cells import is_missing, is_number, plain
from kibitz.core.tables.workbook import is_workbook, sheet_texts

MAX_SHEET_BYTES = 128 << 20
MAX_CELLS = 30_000_000
SEPARATORS = "\t;|, "
"""A comma may be a decimal mark and a space part of a name, so they come last."""
HEADER_WITHIN_ROWS = 200
SAMPLE_CELLS = 5000
FILLED = re.compile(r'[^\s,"]')
UNIT = re.compile(r"[(\[].*[)\]]|.{0,4}")
"""A cell of the row of units that may lie under a header."""

Row = list[str]


@dataclass(frozen=True, eq=False)
class Sheet:
    """One table of text cells, with its header."""

    path: Path
    header: Sequence[str]
    """A name for each column; all are empty if the table has no header."""
    rows: Sequence[Row]
    """At least as wide as the header. Titles, empty rows and repeated headers are left out."""
    row_numbers: Sequence[int]
    """Where each row is in the file, from 1."""
    titles: Sequence[Row] = ()
    """The rows above the header."""
    separator: str = ","
    encoding: str = "utf_8"

    def find(self, *names: str) -> int | None:
        return find_column(self.header, *names)

    def name(self, column: int) -> str:
        return self.header[column] or f"column {column + 1}"

    def texts(self, column: int) -> list[str]:
        return list(map(str.strip, map(itemgetter(column), self.rows)))

    def is_numeric(self, column: int) -> bool:
        """Return whether most of a column's cells that are not missing hold numbers."""
        cells = filter(None, map(itemgetter(column), self.rows))
        return _mostly_numbers(islice((cell for cell in cells if not is_missing(cell)), 200))

    def numbers(self, column: int) -> Floats:
        """Return a column's numbers, `[rows]`, with NaN for what is missing or infinite.

        Any other text is refused.
        """
        cells, values = list(map(itemgetter(column), self.rows)), None
        if "." in self.decimal_marks:
            with suppress(ValueError):
                values = np.array([float(cell or "nan") for cell in cells])
        if values is None:
            parsed = {}
            for cell in dict.fromkeys(cells):
                try:
                    parsed[cell] = sheet_cells.parse_number(cell, self.decimal_marks)
                except ValueError as error:
                    raise self.error(cells.index(cell), f'"{self.name(column)}" {error}') from None
            values = np.array([parsed[cell] for cell in cells])
        return np.where(np.isfinite(values), values, np.nan)

    def error(self, row: int, cause: object) -> KibitzError:
        """Return an error to raise about `rows[row]`, which names its place in the file."""
        return KibitzError(f"{self.path}, row {self.row_numbers[row]}: {cause}")

    @cached_property
    def decimal_marks(self) -> frozenset[str]:
        step = len(self.rows) * len(self.header) // SAMPLE_CELLS + 1
        # Excel separates by semicolons just where a comma is the decimal mark.
        usual = sheet_cells.EITHER if self.separator == ";" else sheet_cells.POINT
        return sheet_cells.decimal_marks(chain.from_iterable(self.rows[::step]), usual)


def find_column(header: Sequence[str], *names: str) -> int | None:
    """Return the column with the first of `names` that is there, ignoring case and punctuation."""
    known = list(map(plain, header))
    return next((known.index(name) for name in map(plain, names) if name in known), None)


def read_sheet(
    path: Path, is_header: Callable[[Row], object] | None = None, wanted: str = ""
) -> Sheet:
    """Return the one table of a text file, gzipped or not, or of a workbook.

    The header is the first row that `is_header` accepts, and `wanted` ends the message "has no
    header with ...". Without `is_header`, it is the row above the numbers, if any.
    """
    first, *others = (sheets := read_sheets(path, is_header, wanted)).values()
    if others:
        raise KibitzError(f"{path}: has a table on each of {', '.join(sheets)}; save one by itself")
    return first


def read_sheets(
    path: Path, is_header: Callable[[Row], object] | None, wanted: str
) -> dict[str, Sheet]:
    """Return a file's tables by title, at least one.

    A workbook's sheets with no such header are left out.
    """
    data = read_unzipped(path, MAX_SHEET_BYTES)
    if is_workbook(data):
        texts, encoding, separators = sheet_texts(path, data, MAX_SHEET_BYTES), "utf_8", "\t"
    else:
        text, encoding = decode_table(path, data)
        texts, separators = {"": text}, SEPARATORS
    if not (texts := {title: text for title, text in texts.items() if FILLED.search(text)}):
        raise KibitzError(f"{path}: is empty")
    found = {title: _sheet(path, text, separators, is_header) for title, text in texts.items()}
    if not any(found.values()):
        raise KibitzError(f"{path}: has no header with {wanted}")
    return {title: replace(each, encoding=encoding) for title, each in found.items() if each}


def format_sheet(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a table as CSV, in which no text can become a formula."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [sheet_cells.as_text(cell) if isinstance(cell, str) else cell for cell in row]
        for row in chain([header], rows)
    )
    return text.getvalue()


def _sheet(
    path: Path, text: str, separators: str, is_header: Callable[[Row], object] | None
) -> Sheet | None:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        tops = {each: _top(text, each) for each in separators}
        if is_header is None:
            separator = max(tops, key=lambda each: _tidiness(tops[each]))
            start, header = _above_numbers(tops[separator])
        else:
            headers = (
                (each, number, row)
                for each, top in tops.items()
                for number, row in enumerate(top, start=1)
                if is_header(row)
            )
            if (found := next(headers, None)) is None:
                return None
            separator, start, header = found
        if text.count("\n") * len(header) > MAX_CELLS:
            raise KibitzError(f"{path}: has more than the limit of {MAX_CELLS:,} cells")
        numbered = islice(enumerate(_split(text, separator), start=1), start, None)
        titles = tops[separator][: max(start - 1, 0)]
        return Sheet(path, *_body(path, header, numbered), titles, separator)
    except csv.Error as error:
        raise KibitzError(f"{path}: not a table: {error}") from None


def _split(text: str, separator: str) -> Iterator[Row]:
    lines: Iterable[str] = io.StringIO(text)
    if separator == " ":  # numpy writes its header after a "#"
        lines = (" ".join(line.lstrip("#").split()) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _top(text: str, separator: str) -> list[Row]:
    """Return the first rows, among which a header may be.

    The wrong separator can make a cell too long to read; the rows then end there.
    """
    rows: list[Row] = []
    with suppress(csv.Error):
        rows.extend(islice(_split(text[: 4 << 20], separator), HEADER_WITHIN_ROWS))
    return rows


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _mostly_numbers(cells: Iterable[str]) -> bool:
    votes = Counter(is_number(cell) for cell in cells if not is_missing(cell))
    return votes[True] > votes[False]


def _tidiness(top: list[Row]) -> tuple[float, bool]:
    """Return a separator's score: the share of numeric cells, and whether rows have several cells.

    The right separator scores highest.
    """
    rows = [row for row in top if _filled(row)]
    cells = [cell for row in rows[len(rows) // 2 :] for cell in row if not is_missing(cell)]
    if not cells:
        return 0, False
    return sum(map(is_number, cells)) / len(cells), mode(map(len, reversed(rows))) > 1


def _above_numbers(top: list[Row]) -> tuple[int, Row]:
    """Return how many rows come before the data, and the header.

    The header is the fullest of those rows, unless that is a title.
    """
    rows = {number: row for number, row in enumerate(top) if _filled(row)}
    width = mode([*map(len, reversed(rows.values())), 1])
    full = [row for row in rows.values() if len(row) >= width]
    numeric = [n for n in range(width) if _mostly_numbers(row[n] for row in full)]

    def numbers_in(row: Row) -> list[bool]:
        return [is_number(row[n]) for n in numeric if row[n:] and not is_missing(row[n])]

    data = (n for n, row in rows.items() if sum(votes := numbers_in(row)) > len(votes) / 2)
    first = next(data, min(rows, default=0) + 1)
    above = rows.get(first - 1, [])
    if len(above) == width and sum(numbers_in(above)) >= len(numeric) / 2 > 0:
        first -= 1  # a row with a bad cell, which must be reported and not taken for the header
    fits = [n for n, row in rows.items() if n < first and _filled(row) <= width]
    best = max(reversed(fits), key=lambda n: _filled(rows[n]), default=None)
    if best is None or 2 * _filled(rows[best]) <= min(len(numeric), max(map(_filled, full))):
        return first, [""] * max(width, *map(len, top[first:]), 1)
    names = rows[best]
    if best - 1 in fits and _filled(rows[best - 1]) == width and all(map(UNIT.fullmatch, names)):
        names = rows[best - 1]
    return best + 1, names + [""] * (width - len(names))


def _body(
    path: Path, header: Row, numbered: Iterable[tuple[int, Row]]
) -> tuple[Row, list[Row], list[int]]:
    rows, numbers, width = [], [], len(header)
    for number, row in numbered:
        if len(row) < width:
            row += [""] * (width - len(row))
        elif len(row) > width and _filled(row[width:]):
            raise KibitzError(
                f"{path}, row {number}: has more cells than the header;"
                " quote a value that has a comma in it"
            )
        if row != header and any(map(str.strip, row)):
            rows.append(row)
            numbers.append(number)
    return list(map(str.strip, header)), rows, numbers
