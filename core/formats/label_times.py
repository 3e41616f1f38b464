"""Which rows of a label file are this recording's, and when in its video each of them is."""

import re
from collections.abc import Iterable

from kibitz.core.errors import KibitzError
from kibitz.core.formats.columns import FRAMES, SECONDS_IN, Column, with_stems
from kibitz.core.formats.label_choices import Reading, video_stem
from kibitz.core.formats.label_rows import Row, Rows
from kibitz.core.media.video_files import VIDEO_SUFFIXES

TIMES = (
    *("t", "taction", "time", "times", "start", "starts", "starttime", "onset", "timestamp"),
    *("videotime", "seconds", "sec", "ms", "milliseconds"),
    *("frame", "frameindex", "frameidx", "frameid", "framenumber", "frameno", "startframe"),
)
VIDEOS = (
    *("mediafilename", "mediafilepath", "mediafile", "video", "videofile", "videoname"),
    *("videoid", "videopath", "recording", "clip"),
)
PARTS = ("observationid", "observation", "task", "taskid", "match", "matchid", "game", "gameid")
LENGTH_SLACK_S = 1.0


def time_column(columns: Iterable[Column]) -> Column | None:
    return next(iter(with_stems(columns, *TIMES)), None)


def timed_rows(every: Rows, reading: Reading) -> tuple[Rows, list[float], Column]:
    """Return this recording's rows, their times in its video, and the column that gave those."""
    if (column := time_column(every.columns)) is None:
        raise KibitzError(f'{every.path}, {every.rows[0].place}: "t" is missing')
    video, part = _video_column(every), every.find(*PARTS)
    rows = _chosen(every, video, reading, "video") if video else every
    if not (video or every.is_chosen):
        reading.chosen_parts([""], "video")
    rows = _chosen(rows, part, reading, part.words[0]) if part else rows
    times_s = _seconds(rows, column, reading)
    shifts_s = [_offset_s(rows, row) for row in rows]
    if video and rows.rows and is_boris(every):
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


def _video_column(rows: Rows) -> Column | None:
    """By its name, or else by holding nothing but videos' names."""

    def names_videos(column: Column) -> bool:
        values = rows.values(column)
        return bool(values) and all(each.lower().endswith(VIDEO_SUFFIXES) for each in values)

    named = (each for each in with_stems(rows.columns, *VIDEOS) if rows.values(each))
    return next(named, None) or next(filter(names_videos, rows.columns), None)


def _chosen(rows: Rows, column: Column, reading: Reading, kind: str) -> Rows:
    names, name = [], ""
    for row in rows:
        name = row.text(column) or name  # a merged cell names only the first of its rows
        names.append(name)
    chosen = set(reading.chosen_parts(names, kind))
    return rows.only(row for row, name in zip(rows, names, strict=True) if name in chosen)


def _seconds(rows: Rows, column: Column, reading: Reading) -> list[float]:
    numbers = []
    for row in rows:
        with rows.blaming(row):
            if (number := rows.number(row, column)) is None:
                raise ValueError(f'"{column.name}" is missing')
        numbers.append(number)
    unit = column.unit or (column.stem if column.stem in SECONDS_IN else "")
    if unit in FRAMES or "frame" in column.stem:
        with reading.destination.open_video() as video:
            frames_s = video.times_s.round(6).tolist()
        for row, number in zip(rows, numbers, strict=True):
            with rows.blaming(row):
                if number % 1 or not 0 <= number < len(frames_s):
                    raise ValueError(f"frame {number:g} is not among the video's {len(frames_s)}")
        reading.note("its frames are counted from 0")
        return [frames_s[int(number)] for number in numbers]
    if unit not in SECONDS_IN:
        raise KibitzError(f'{rows.path}: "{column.name}" is not in seconds, ms, minutes or frames')
    scale = SECONDS_IN[unit]
    return [
        number if scale == 1 or ":" in row.text(column) else round(number * scale, 6)
        for row, number in zip(rows, numbers, strict=True)
    ]


def _offset_s(rows: Rows, row: Row) -> float:
    """BORIS adds an observation's offset to the video's time."""
    column = rows.find("timeoffset")
    return (rows.number(row, column) or 0) * SECONDS_IN.get(column.unit, 1) if column else 0


def _start_in_observation(
    observed: Rows, own: Rows, video: Column, time: Column, reading: Reading
) -> float:
    """BORIS plays an observation's videos one after another, on one clock."""
    first, duration_s = own.rows[0], reading.destination.duration_s
    source, lengths = observed.find("source"), observed.find("mediaduration")
    if source and lengths:  # as in "player #1:a.mp4;b.mp4|player #2:c.mp4"
        names = re.sub(r"^player #\d+: *", "", first.text(source).split("|")[0]).split(";")
        if (stem := video_stem(first.text(video))) in (stems := list(map(video_stem, names))):
            earlier = first.text(lengths).split("|")[0].split(";")[: stems.index(stem)]
            return sum(observed.number(first, lengths, each) or 0 for each in earlier)

    def times_s(rows: Iterable[Row]) -> list[float]:
        return [(observed.number(r, time) or 0) - _offset_s(observed, r) for r in rows]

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
