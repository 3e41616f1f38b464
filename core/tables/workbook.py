"""The sheets of an Excel workbook, as text that a table's reader takes."""

import csv
import io
import warnings
from datetime import time, timedelta
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from kibitz.core.errors import KibitzError

ZIP_MAGIC, OLD_EXCEL_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
MAX_CELLS = 5_000_000
MINUTE = timedelta(minutes=1)


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP_MAGIC, OLD_EXCEL_MAGIC))


def sheet_texts(path: Path, data: bytes, limit_bytes: int) -> dict[str, str]:
    """Return each visible sheet, by its title, with tabs between its cells."""
    import openpyxl  # it takes a moment, and few files need it

    texts, cells = {}, 0
    try:
        if sum(each.file_size for each in ZipFile(io.BytesIO(data)).infolist()) > limit_bytes:
            raise KibitzError(f"{path}: expands past the limit of {limit_bytes >> 20} MB")
        with warnings.catch_warnings(action="ignore"):  # of styles and the like
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
                sheet.reset_dimensions()  # the file may misstate them
                writer = csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n")
                for row in sheet.iter_rows():
                    if (cells := cells + len(row) + 1) > MAX_CELLS:
                        raise KibitzError(f"{path}: has more than the limit of {MAX_CELLS:,} cells")
                    writer.writerow(map(_as_shown, row))
                texts[sheet.title] = text.getvalue()
    except KibitzError:
        raise
    except Exception:  # a damaged workbook raises errors of any kind
        raise KibitzError(
            f"{path}: is not a sound .xlsx workbook; save it as that, or as CSV"
        ) from None
    return texts


def _as_shown(cell: Any) -> object:
    """Return a cell's value, with a time that shows no seconds as the text that it shows.

    Excel takes a typed 1:02 for hours and minutes. It is read as it looks, as in a CSV.
    """
    value = cell.value
    if isinstance(value, time | timedelta) and "s" not in cell.number_format:
        minutes = value.hour * 60 + value.minute if isinstance(value, time) else value // MINUTE
        return f"{minutes // 60}:{minutes % 60:02}"
    return value
