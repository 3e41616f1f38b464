"""Which rows of a label file are this recording's."""

from itertools import groupby

from kibitz.core.errors import KibitzError
from kibitz.core.formats.label_choices import Reading, video_stem
from kibitz.core.formats.label_rows import Rows
from kibitz.core.media.video_files import VIDEO_SUFFIXES
from kibitz.core.tables.columns import Column, with_stems

VIDEOS = (
    *("mediafilename", "mediafilepath", "mediafile", "video", "videofile", "videoname"),
    *("videoid", "videopath", "recording", "clip"),
)
MATCHES = ("match", "game")
FILES = {"file", "filename", "video", "clip", "recording"}
PARTS = {"observation", "task", "session", *FILES, *MATCHES}
NAMING = {"id", "name", "no", "number", "url", "path", "title", "source"}
"""A column that is named by a word of `PARTS`, and any of these, tells parts apart."""
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp")


def own_rows(every: Rows, time: Column, reading: Reading) -> tuple[Rows, Column | None]:
    """Return this recording's rows, and the column that names each row's video, if one does."""
    video = _video_column(every, reading)
    rows = _chosen(every, video, reading, "video") if video else every
    if not (video or every.is_chosen):
        reading.chosen_parts([""], "video")
    parts = [c for c in every.columns if c != video and _names_parts(every, c)]
    for each in parts:
        if not _are_matches_of_one_video(rows, each, time, reading):
            rows = _chosen(rows, each, reading, next(w for w in each.words if w in PARTS))
    return rows, video


def _names_parts(rows: Rows, column: Column) -> bool:
    words = {*column.words}
    is_named_so = words & PARTS and words <= PARTS | NAMING
    return bool(is_named_so) and not rows.is_chosen and _has_names(rows, column)


def _has_names(rows: Rows, column: Column) -> bool:
    """Return whether a column holds anything but pictures' file names.

    A column of pictures has a frame or a thumbnail for each label, which is no part.
    """
    return not all(each.lower().endswith(PICTURES) for each in rows.values(column))


def _are_matches_of_one_video(rows: Rows, part: Column, time: Column, reading: Reading) -> bool:
    """Return whether a column only numbers the matches that follow one another in one video.

    Only a file in Kibitz's own format is read so.
    """
    if not rows.is_own_format or part.words[0] not in MATCHES or reading.choices.parts:
        return False
    in_order = [row.text(part) for row in sorted(rows, key=lambda r: rows.number(r, time) or 0)]
    is_in_turn = len(list(groupby(in_order))) == len(set(in_order))
    return is_in_turn and not _names_a_recording(rows, part, reading)


def _names_a_recording(rows: Rows, column: Column, reading: Reading) -> bool:
    known = *reading.destination.names, *reading.destination.other_names
    return bool({*map(video_stem, rows.values(column))} & {*map(video_stem, known)})


def _video_column(rows: Rows, reading: Reading) -> Column | None:
    """Return the column that names each row's video, by its name or else by what it holds."""

    def names_videos(column: Column) -> bool:
        if (
            FILES & {*column.words}
            and _names_parts(rows, column)
            and _names_a_recording(rows, column, reading)
        ):
            return True
        values = rows.values(column)
        return bool(values) and all(each.lower().endswith(VIDEO_SUFFIXES) for each in values)

    named = (each for each in with_stems(rows.columns, *VIDEOS) if _has_names(rows, each))
    return next(named, None) or next(filter(names_videos, rows.columns), None)


def _chosen(rows: Rows, column: Column, reading: Reading, kind: str) -> Rows:
    names, name = [], ""
    for row in rows:
        name = row.text(column) or name  # a merged cell names only the first of its rows
        names.append(name)
    if joined := next((n for n in names if any(f"{s};" in n for s in VIDEO_SUFFIXES)), None):
        raise KibitzError(
            f"{rows.path}: its times run on through {joined:.80}, and it does not say which"
            " video each row is in; export it from BORIS 8 or later"
        )
    chosen = set(reading.chosen_parts(names, kind))
    return rows.only(row for row, name in zip(rows, names, strict=True) if name in chosen)
