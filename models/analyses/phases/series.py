"""Any table of numbers as a series: a row for each moment, and a column for each feature."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.core.errors import KibitzError
from kibitz.core.tables.sheet import Sheet, find_column, read_sheet
from kibitz.core.tables.sheet_cells import clock_seconds, is_missing, plain

MAX_COLUMNS = 600
SECONDS = ("t", "time", "times", "seconds", "sec", "ts")
COUNTERS = ("timestamp", "timems", "frame", "cycle", "tick", "step", "index", "row", "id")
"""As `plain` spells them. Such a column tells when, not what, provided that it keeps rising."""
RESTARTS = 0.02
"""The share of rows at which it may fall all the same, as when runs are joined."""
MIN_EVEN_STEPS = 10
"""A feature may rise evenly for fewer by chance."""
UNITS_PER_S = {"s": 1, "sec": 1, "secs": 1, "seconds": 1, "ms": 1000}
EPOCH_S = 1e8
"""A time past this is a date: since 1970, in seconds or in some thousandth of them."""


@dataclass(frozen=True, eq=False)
class Series:
    names: tuple[str, ...]
    values: Floats
    """`[rows, features]`, with NaN for what is missing."""
    decisions: Bools
    """`[features]`"""
    times_s: Floats | None
    left_out: tuple[str, ...]
    """Columns that hold text, or that only count the rows."""


def read_series(path: Path, decisions: str = "", ignore: str = "") -> Series:
    """Read a table as a series.

    `decisions` and `ignore` list columns as `columns_in` reads them.
    """
    sheet = read_sheet(path)
    if (width := len(sheet.header)) > MAX_COLUMNS:
        raise KibitzError(f"{path}: has {width:,} columns; the limit is {MAX_COLUMNS}")
    names = [sheet.name(column) for column in range(width)]
    ignored, deciding = columns_in(path, ignore, names), columns_in(path, decisions, names)
    features, left_out, times_s = {}, [], None
    for column in sorted(set(range(width)) - ignored):
        first = next((row[column] for row in sheet.rows if not is_missing(row[column])), None)
        on_clock = first is not None and clock_seconds(first.strip()) is not None
        if not (on_clock or sheet.is_numeric(column) or column in deciding):
            left_out += [names[column]] * (first is not None)
            continue
        values = sheet.numbers(column)
        if not _tells_when(sheet, column, values, on_clock, may_guess=column not in deciding):
            features[column] = values
        elif times_s is None and (per_s := 1 if on_clock else _units_per_s(names[column])):
            if (times_s := _as_times(values, per_s)) is None:
                left_out.append(names[column])
        else:
            left_out.append(names[column])
    if not features:
        raise KibitzError(f"{path}: has no column of numbers to find phases in")
    return Series(
        tuple(names[column] for column in features),
        np.column_stack(list(features.values())),
        np.array([column in deciding for column in features]),
        times_s,
        tuple(left_out),
    )


def columns_in(path: Path, listed: str, names: Sequence[str]) -> set[int]:
    """Return the indices of the listed columns.

    The list has names, numbers from 1, and ranges of those, with commas between: `kick,dash,7-9`.
    """
    columns: set[int] = set()
    for item in filter(None, map(str.strip, listed.split(","))):
        span = re.fullmatch(r"([0-9]{1,6})(?:\s*-\s*([0-9]{1,6}))?", item)
        if item in names:
            columns.add(names.index(item))
        elif span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(names):
            columns.update(range(int(span[1]) - 1, int(span[2] or span[1])))
        elif (column := find_column(names, item)) is not None:
            columns.add(column)
        else:
            known = ", ".join(names[:12]) + ", …" * (len(names) > 12)
            raise KibitzError(
                f"{path}: has no column {item!r}; give a number from 1 to {len(names)},"
                f" or a name ({known})"
            )
    return columns


def _tells_when(
    sheet: Sheet, column: int, values: Floats, on_clock: bool, *, may_guess: bool
) -> bool:
    """Return whether a column is a time or a counter, by its name or by rising in even steps.

    An unnamed index is one such.
    """
    steps = np.diff(values[~np.isnan(values)])
    if not steps.any() or np.mean(steps < 0) > RESTARTS:
        return False
    if on_clock or plain(sheet.header[column]) in (*SECONDS, *COUNTERS):
        return True
    has_enough = column == 0 or len(steps) >= MIN_EVEN_STEPS
    return may_guess and has_enough and len(sheet.header) > 1 and _are_even(steps)


def _are_even(steps: Floats) -> bool:
    """Return whether the steps are even.

    They are if nearly all are alike; or else, as with rounding or jitter, if their sum is never a
    step off a straight line.
    """
    if (usual := np.median(steps)) <= 0:
        return False
    if np.mean(np.abs(steps - usual) > 0.05 * usual) <= 2 * RESTARTS:
        return True
    drift = np.abs(np.cumsum(steps - steps.mean())).max()
    return bool(len(steps) >= MIN_EVEN_STEPS and steps.min() > 0 and drift < usual)


def _units_per_s(name: str) -> int | None:
    """Return how many of a time column's units make a second, or None for a mere counter.

    It goes by the name's last word, as in `elapsed_s` or `Time (ms)`.
    """
    words = re.findall(r"[^\W_]+", name.casefold()) or [""]
    return 1 if plain(name) in SECONDS else UNITS_PER_S.get(words[-1])


def _as_times(values: Floats, per_s: int) -> Floats | None:
    """Return the values in seconds, or None if they ever go back.

    Dates count from the first row.
    """
    known = np.flatnonzero(~np.isnan(values))
    times = np.interp(np.arange(len(values)), known, values[known])
    if not (np.diff(times) >= 0).all():
        return None
    if times[0] / per_s < EPOCH_S:
        return times / per_s
    thousandths = np.floor(np.log10(times[0] / EPOCH_S) / 3)
    return np.asarray((times - times[0]) / 1000**thousandths)
