"""When in its video each row of a label file is."""

import re
from collections.abc import Iterable
from dataclasses import replace

from kibitz.core.errors import KibitzError
from kibitz.core.formats.label_choices import AmbiguousError, Offset, Reading, video_stem
from kibitz.core.formats.label_parts import VIDEOS, own_rows
from kibitz.core.formats.label_rows import Row, Rows
from kibitz.core.tables.columns import FRAMES, SECONDS_IN, Column, minutes_beside, with_stems

TIMES = (
    *("t", "taction", "videotime", "time", "times", "start", "starts", "starttime", "onset"),
    *("timestamp", "seconds", "second", "secs", "sec", "ms", "milliseconds"),
    *("frame", "frameindex", "frameidx", "frameid", "framenumber", "frameno", "startframe"),
)
OFFSETS = ("timeoffset", "videooffset", "syncoffset", "startoffset", "toffset")
OFFSET_ANSWERS = {
    "adding it": Offset.ADD,
    "subtracting it": Offset.SUBTRACT,
    "nothing: they are the video's": Offset.NONE,
}
LENGTH_SLACK_S = 1.0


def time_column(columns: Iterable[Column]) -> Column | None:
    return next(iter(with_stems(columns, *TIMES)), None)


def timed_rows(every: Rows, reading: Reading) -> tuple[Rows, list[float], Column]:
    """Return this recording's rows, their times in its video, and the column that gave those."""
    if (column := time_column(every.columns)) is None:
        raise KibitzError(f'{every.path}, {every.rows[0].place}: "t" is missing')
    rows, video = own_rows(every, column, reading)
    times_s, shifts_s = _seconds(rows, column, reading), _offsets_s(rows, reading)
    if video and rows.rows and is_boris(every):
        part = every.find("observationid")
        names = rows.values(part) if part else []
        observed = every.only(row for row in every if not part or row.text(part) in names)
        start_s = _start_in_observation(observed, rows, video, column, reading)
        shifts_s = [each + start_s for each in shifts_s]
    if any(shifts_s):
        reading.note(f"its clock is {shifts_s[0]:g} s ahead of the video's, which is allowed for")
    times_s = [round(t - by, 6) if by else t for t, by in zip(times_s, shifts_s, strict=True)]
    return rows, times_s, column


def is_boris(rows: Rows) -> bool:
    return bool(rows.find("behavior") and rows.find("observationid", *VIDEOS[:3]))


def counts_frames(rows: Rows, time: Column) -> bool:
    return (time.unit or rows.stated_unit(FRAMES)) in FRAMES or "frame" in time.stem


def _seconds(rows: Rows, column: Column, reading: Reading) -> list[float]:
    numbers = []
    for row in rows:
        if (number := rows.number(row, column)) is None:
            raise rows.error(row, f'"{column.name}" is missing')
        numbers.append(number)
    unit = column.time_unit or rows.stated_unit(SECONDS_IN)
    if minutes := minutes_beside(column, rows.columns):
        rows.applied.add(minutes)
        whole = (60 * ((rows.number(row, minutes) or 0) // 1) for row in rows)
        numbers = [round(n + m, 6) if n < 60 else n for n, m in zip(numbers, whole, strict=True)]
    if counts_frames(rows, column):
        with reading.destination.open_video() as video:
            frames_s = video.times_s.round(6).tolist()
        for row, number in zip(rows, numbers, strict=True):
            if number % 1 or not 0 <= number < len(frames_s):
                raise rows.error(row, f"frame {number:g} is not among the video's {len(frames_s)}")
        reading.note("its frames are counted from 0")
        return [frames_s[int(number)] for number in numbers]
    if unit not in SECONDS_IN:
        raise KibitzError(f'{rows.path}: "{column.name}" is not in seconds, ms, minutes or frames')
    duration_s, is_whole = reading.destination.duration_s, not any(n % 1 for n in numbers)
    may_be_ms = numbers and is_whole and max(numbers) / 1000 <= duration_s < min(numbers) / 20
    is_stated = unit or rows.is_own_format or is_boris(rows)
    if may_be_ms and not (is_stated or ":" in rows.rows[0].text(column)):
        raise KibitzError(
            f'{rows.path}: in seconds, every "{column.name}" is far past the end of the video;'
            f' name it "{column.name} (ms)" or "{column.name} (s)"'
        )
    scale = SECONDS_IN[unit]
    return [
        number if scale == 1 or ":" in row.text(column) else round(number * scale, 6)
        for row, number in zip(rows, numbers, strict=True)
    ]


def _offsets_s(rows: Rows, reading: Reading) -> list[float]:
    """Return how far each row's clock is ahead of the video's. Only BORIS's sign is known."""
    offsets_s, way = _stated_offsets_s(rows), reading.choices.offset
    if way is None and any(offsets_s) and not rows.find("behavior", "behaviour"):
        raise AmbiguousError(
            f"{rows.path}: has an offset of {max(offsets_s, key=abs):g} s. What turns its times"
            " into the video's?",
            "--offset add, subtract or none",
            {text: replace(reading.choices, offset=each) for text, each in OFFSET_ANSWERS.items()},
        )
    sign = {Offset.ADD: -1, Offset.NONE: 0}.get(way or Offset.SUBTRACT, 1)
    return [sign * each for each in offsets_s]


def _stated_offsets_s(rows: Rows) -> list[float]:
    """Return each row's offset as the file states it, or 0.

    Beside an onset, a bare "offset" is when the action ends.
    """
    column = rows.find(*OFFSETS) or (None if rows.find("onset") else rows.find("offset"))
    if column is None:
        return [0] * len(rows.rows)
    rows.applied.add(column)
    return [(rows.number(row, column) or 0) * SECONDS_IN.get(column.unit, 1) for row in rows]


def _start_in_observation(
    observed: Rows, own: Rows, video: Column, time: Column, reading: Reading
) -> float:
    """Return when this video starts on its observation's clock, in seconds.

    BORIS plays an observation's videos one after another, on one clock.
    """
    first, duration_s = own.rows[0], reading.destination.duration_s
    source, lengths = observed.find("source"), observed.find("mediaduration")
    if source and lengths:  # as in "player #1:a.mp4;b.mp4|player #2:c.mp4"
        names = re.sub(r"^player #\d+: *", "", first.text(source).split("|")[0]).split(";")
        if (stem := video_stem(first.text(video))) in (stems := list(map(video_stem, names))):
            earlier = first.text(lengths).split("|")[0].split(";")[: stems.index(stem)]
            return sum(observed.number(first, lengths, each) or 0 for each in earlier)

    def times_s(rows: Iterable[Row]) -> list[float]:
        offsets_s = _stated_offsets_s(some := observed.only(rows))
        return [(some.number(r, time) or 0) - by for r, by in zip(some, offsets_s, strict=True)]

    ours_s = times_s(own)
    others_s = times_s(row for row in observed if row.text(video) != first.text(video))
    total = observed.find("totallength")
    start_s = ((total and observed.number(first, total)) or 0) - duration_s
    is_ours = video_stem(first.text(video)) in map(video_stem, reading.destination.names)
    is_late = is_ours and start_s > LENGTH_SLACK_S and min(ours_s) > duration_s
    if min(others_s, default=min(ours_s)) >= min(ours_s) and not is_late:
        return 0
    if max(others_s, default=0) <= min(ours_s) and LENGTH_SLACK_S < start_s <= min(ours_s):
        return round(start_s, 3)  # it is the last of them
    raise KibitzError(
        f"{own.path}: its times run on through several videos, and it does not say where"
        f" {first.text(video)} starts; export it from BORIS 8 or later"
    )
