"""One cell of a table: a name, a number as people write it, or text that must stay text."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from kibitz.core.names import folded

MISSING = frozenset(
    {
        "",
        "-",
        "--",
        "?",
        "na",
        "n/a",
        "#n/a",
        "nan",
        "-nan",
        "null",
        "none",
        "inf",
        "-inf",
        "infinity",
    }
)
YES, NO = ("true", "1", "10", "yes", "y", "t", "x"), ("false", "0", "00", "no", "n", "f")
"""The words for true and false, without punctuation, so "10" stands for 1.0."""
POINT, EITHER = frozenset("."), frozenset(".,")
NUMBER = re.compile(r"[-+−]?(\d+([.,'\s]\d{3})*([.,]\d+|\.)?|[.,]\d+)([eE][-+−]?\d+)?")
SIMPLE_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
THOUSANDS_OR_DECIMAL = re.compile(r"[-+−]?[1-9][0-9]{0,2}([.,])[0-9]{3}")
CLOCK = re.compile(r"(?:([0-9]{1,4}) days?,? )?((?:[0-9]{1,2}:){1,2}[0-9]{1,2}(?:[.,][0-9]*)?)")
FORMULA_START = re.compile(r"'*[=+\-@\t\r]")


@lru_cache(maxsize=4096)  # a column repeats a few names
def plain(name: str) -> str:
    """Return a name without case, spaces or punctuation, which is how names are compared."""
    return re.sub(r"[\W_]", "", folded(name))


def is_missing(cell: str) -> bool:
    return cell.strip().casefold() in MISSING


def is_number(cell: str) -> bool:
    return len(cell) < 400 and bool(NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).strip()))


def decimal_marks(cells: Iterable[str], usual: frozenset[str] = POINT) -> frozenset[str]:
    """Return the decimal marks that the numbers leave no doubt of; `usual` if there are none."""
    numbers = (cell for cell in map(str.strip, cells) if is_number(cell) or CLOCK.fullmatch(cell))
    clear = (cell for cell in numbers if not THOUSANDS_OR_DECIMAL.fullmatch(cell))
    marks = (re.findall("[.,]", cell) for cell in clear)
    return frozenset(each[-1] for each in marks if each and each.count(each[-1]) == 1) or usual


def with_point(cell: str, marks: frozenset[str]) -> str:
    """Return a number spelled as Python reads it. Raises ValueError if it could mean two things."""
    cell = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
    if doubtful := THOUSANDS_OR_DECIMAL.fullmatch(cell):
        if doubtful[1] not in marks:
            raise ValueError(f"is {cell}, which may mean thousands; write 1234 or 1.2340")
    elif grouped := GROUPED.fullmatch(cell):
        cell = cell.replace(grouped[1], "")
    return cell.replace(",", ".")


def clock_seconds(cell: str) -> float | None:
    """Return the seconds in a clock time; None if the cell is not one.

    It may be written as 1:02.5 or 0:01:02, or as pandas does: 0 days 00:01:02.
    """
    if not (clock := CLOCK.fullmatch(cell)):
        return None
    parts = reversed(clock[2].replace(",", ".").split(":"))
    seconds = sum(float(part) * 60**n for n, part in enumerate(parts))
    return float(round(86_400 * int(clock[1] or 0) + seconds, 6))


def parse_number(cell: str, marks: frozenset[str]) -> float:
    """Return a cell's number: NaN if it is missing, and seconds for a clock time.

    Raises ValueError, saying what else it is.
    """
    if "." in marks and SIMPLE_NUMBER.fullmatch(cell):
        return float(cell)
    if is_missing(cell):
        return math.nan
    text = with_point(cell, marks)
    try:
        return float(text)
    except ValueError:
        if (seconds := clock_seconds(text)) is None:
            raise ValueError(f"is {cell.strip()[:40]!r}, not a number") from None
        return seconds


def as_text(cell: str) -> str:
    """Return a cell with an apostrophe before it if a spreadsheet would run it as a formula."""
    return "'" * bool(FORMULA_START.match(cell)) + cell


def from_text(cell: str) -> str:
    """Remove the apostrophe that `as_text` added."""
    return cell[1:] if cell.startswith("'") and FORMULA_START.match(cell) else cell
