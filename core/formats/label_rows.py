"""Labels as rows of named cells, which is how every format's reader hands them on."""

import math
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from kibitz.core.errors import KibitzError
from kibitz.core.tables import sheet_cells
from kibitz.core.tables.columns import Column, with_stems


@dataclass(frozen=True)
class Row:
    """One label as its file has it: cells by column name."""

    place: str
    """Where it is in the file, such as "row 7"."""
    cells: Mapping[str, Any]
    extra: Mapping[str, Any] = field(default_factory=dict)
    """Keys that go on to the event as they are, whatever they are called."""

    def text(self, column: Column) -> str:
        value = self.cells.get(column.name)
        return "" if value is None else str(value).strip()


@dataclass(frozen=True)
class Rows:
    """A label file's rows and header."""

    path: Path
    header: Sequence[str]
    rows: Sequence[Row]
    decimal_marks: frozenset[str] = sheet_cells.POINT
    is_chosen: bool = False
    """Whether its reader has already kept only the rows of this recording's video."""
    applied: set[Column] = field(default_factory=set)
    """Columns that have changed a time or a place. If kept, the next import would do so again."""

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    @cached_property
    def columns(self) -> list[Column]:
        return [Column.named(name) for name in dict.fromkeys(self.header) if name]

    @property
    def is_own_format(self) -> bool:
        """Return whether the header has Kibitz's own keys. A user may keep others beside them."""
        return {"t", "action_id"} <= {*self.header}

    def find(self, *stems: str) -> Column | None:
        return next(iter(with_stems(self.columns, *stems)), None)

    def values(self, column: Column) -> list[str]:
        """Return the different texts in a column, but for the empty one."""
        return [text for text in dict.fromkeys(row.text(column) for row in self.rows) if text]

    def stated_unit(self, units: Container[str]) -> str:
        """Return the one of `units` that a column such as "units" gives for every row, if any."""
        for column in (each for each in self.columns if {"unit", "units"} & {*each.words}):
            said = {sheet_cells.plain(v.replace("%", "percent")) for v in self.values(column)}
            if said and all(each in units for each in said):
                if len(said) > 1:
                    raise KibitzError(f'{self.path}: "{column.name}" gives several units; use one')
                self.applied.add(column)
                return said.pop()
        return ""

    def only(self, rows: Iterable[Row]) -> "Rows":
        return replace(self, rows=list(rows))

    def number(self, row: Row, column: Column, text: str | None = None) -> float | None:
        """Return a cell's number, or that of `text` from it; None if it is empty."""
        cell: Any = row.cells.get(column.name)
        try:
            if type(cell) not in (int, float):
                text = row.text(column) if text is None else text
                cell = sheet_cells.parse_number(text, self.decimal_marks)
            if math.isinf(cell):
                raise ValueError(f"is {cell}, not a number such as 1.5")
        except (ValueError, OverflowError) as error:
            raise self.error(row, f'"{column.name}" {error}') from None
        return None if math.isnan(cell) else float(cell)

    def error(self, row: Row, cause: object) -> KibitzError:
        return KibitzError(f"{self.path}, {row.place}: {cause}")
