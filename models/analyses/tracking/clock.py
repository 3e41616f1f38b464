"""The clock of a tracking table: the time of each frame, and the frame of each row."""

import re
from datetime import UTC, datetime

import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.core.errors import KibitzError
from kibitz.core.tables.columns import SECONDS_IN, Column, minutes_beside, with_stems
from kibitz.core.tables.sheet import Sheet
from kibitz.core.tables.sheet_cells import is_missing, parse_number
from kibitz.models.analyses.tracking.rows import CYCLE_S

DEFAULT_FPS = 25.0
TIME = (
    *("time", "t", "times", "ts", "seconds", "timestamp", "elapsed", "elapsedtime"),
    *("gametime", "matchtime", "gameclock", "clock", "ms", "datetime"),
)
TIME_WORDS = {"time", "timestamp", "timecode", "datetime", "clock", "elapsed", "utc"}
"""Failing those names, one with any of these words in it."""
FRAME = "frame", "frame_id", "frame_number", "frame_idx", "frame_index", "cycle", "tick"
PERIOD = "period", "period_id", "half"
MAX_STEP_S = 5.0
"""With no unit given, frames further apart than this are probably not timed in seconds."""


def clock_of(sheet: Sheet, fps: float | None, *, needed: bool) -> tuple[Floats, Ints]:
    """Return the time of each frame in seconds, and the frame of each row.

    A time column decides, unless `fps` is given for a table that counts frames.
    """
    frame = sheet.find(*FRAME)
    columns = [Column.named(name) for name in sheet.header if name]
    timed = [
        *with_stems(columns, *TIME),
        *(each for each in columns if TIME_WORDS & {*each.words}),
        *with_stems(columns, *filter(None, SECONDS_IN)),
    ]
    time = next((c for c in timed if any(sheet.texts(sheet.header.index(c.name)))), None)
    if frame is not None and fps:
        time = None
    if needed and frame is None and time is None:
        raise KibitzError(f"{sheet.path}: has no column for the frame or the time")
    periods = np.zeros(len(sheet.rows), int)
    if (period := sheet.find(*PERIOD)) is not None:
        periods = np.unique(sheet.texts(period), return_inverse=True)[1]

    seconds = None if time is None else _seconds(sheet, time)
    if time and seconds is not None and (minutes := minutes_beside(time, columns)):
        seconds = seconds % 60 + 60 * np.floor(sheet.numbers(sheet.header.index(minutes.name)))
    stamps = np.arange(len(sheet.rows), dtype=float) if seconds is None else seconds
    if frame is not None:
        stamps = sheet.numbers(frame)
    if not (valid := np.abs(stamps) < 1e15).all():
        name = time.name if frame is None and time else sheet.name(frame or 0)
        raise sheet.error(int(valid.argmin()), f'has no "{name}"')
    stamps, firsts, frames = np.unique(
        _end_to_end(stamps, periods), return_index=True, return_inverse=True
    )
    if time is None or seconds is None:
        is_robocup = frame is not None and frame == sheet.find("cycle")
        return stamps / (fps or (1 / CYCLE_S if is_robocup else DEFAULT_FPS)), frames
    if frame is not None:
        stamps = _frame_times(sheet, time, stamps, seconds[firsts], periods[firsts])
    if not time.time_unit and len(stamps) > 1 and np.median(np.diff(stamps)) > MAX_STEP_S:
        raise KibitzError(
            f'{sheet.path}: "{time.name}" is too far apart from frame to frame for seconds;'
            f' name it "{time.name} (ms)" or "{time.name} (s)"'
        )
    return stamps, frames


def _seconds(sheet: Sheet, time: Column) -> Floats:
    """Return each row's time; NaN where it has none. Dates count from the first."""
    if (unit := time.time_unit) not in SECONDS_IN:
        raise KibitzError(f'{sheet.path}: "{time.name}" is not in seconds, ms or minutes')
    cells, parsed, has_dates = sheet.texts(sheet.header.index(time.name)), {}, False
    for cell in dict.fromkeys(cells):
        try:
            if has_date := bool(re.match(r"\d{4}-\d\d-\d\d", cell)):
                date = datetime.fromisoformat(cell)
                parsed[cell] = date.replace(tzinfo=date.tzinfo or UTC).timestamp()
            else:
                scale = 1 if ":" in cell or is_missing(cell) else SECONDS_IN[unit]
                parsed[cell] = scale * parse_number(cell, sheet.decimal_marks)
        except ValueError:
            cause = f'"{time.name}" is {cell[:40]!r}, not a time such as 1.5 or 0:01:30'
            raise sheet.error(cells.index(cell), cause) from None
        has_dates |= has_date
    seconds = np.array([parsed[cell] for cell in cells])
    return (seconds - np.nanmin(seconds)).round(6) if has_dates else seconds


def _frame_times(
    sheet: Sheet, time: Column, frames: Floats, seconds: Floats, periods: Ints
) -> Floats:
    """Return the time of each frame.

    Frames share out the time between the ticks of a clock that is coarse, or has gaps.
    """
    known = np.flatnonzero(np.isfinite(seconds))
    running = _end_to_end(seconds[known], periods[known]) if known.size else seconds[known]
    ticks = np.diff(running, prepend=-np.inf) > 0
    if (np.diff(running) < 0).any() or ticks.sum() < min(len(frames), 2):
        raise KibitzError(
            f'{sheet.path}: "{time.name}" does not rise with the frames; give their rate with --fps'
        )
    if ticks.sum() == len(frames):
        return running
    at, then = frames[known][ticks], running[ticks]
    outside = frames - frames.clip(at[0], at[-1])
    return np.asarray(np.interp(frames, at, then) + outside * np.ptp(then) / np.ptp(at))


def _end_to_end(stamps: Floats, periods: Ints) -> Floats:
    """Return the stamps, shifted so that a clock that starts again at half-time runs on."""
    order = np.argsort(periods, kind="stable")
    stamps, end = stamps.copy(), -np.inf
    for rows in np.split(order, np.flatnonzero(np.diff(periods[order])) + 1):
        if stamps[rows].min() <= end:
            stamps[rows] += end + 1 - stamps[rows].min()
        end = stamps[rows].max()
    return stamps
