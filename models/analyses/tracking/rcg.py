"""RoboCup 2D game logs: text versions 4 to 6, and JSON."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from kibitz.core.errors import KibitzError
from kibitz.core.progress import Progress
from kibitz.core.storage.text import decode, read_unzipped
from kibitz.models.analyses.tracking.rows import CYCLE_S, RawPositions, TrackedPlayer, by_frame

ACTIVE, GOALIE = 0x1, 0x8
SQUAD = 11
MAX_RECORDS = 500_000
RECORD = re.compile(r"\((?:show|playmode|team|msg) [^\r\n]*")
SHOW = re.compile(r"\(show +(\d{1,9}) .{0,200}?\(\(b\) +(\S+) +([^\s)]+)")
PLAYER = re.compile(r"\(\(([lr]) (\d+)\) \S+ (\S+) (\S+) ([^\s)]+)")
PLAYMODE = re.compile(r"\(playmode +\d+ +(\w+)")
TEAMS = re.compile(r"\(team +\d+ +(\S+) +(\S+)")
BETWEEN_RECORDS = re.compile(r"[\s,]*")
MALFORMED = ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError


@dataclass
class _Log:
    """The records so far. Modes and names come only when they change."""

    mode: str | None = None
    names: tuple[str, str] = ("Left", "Right")
    cut_short: bool = False
    cycles: dict[int, tuple[bool, tuple[float, float], list[float]]] = field(default_factory=dict)
    """Open play, the ball, and (place, state, x, y) for each player in a row."""

    def show(
        self,
        cycle: int,
        ball_xy: tuple[float, float],
        players: Iterator[tuple[str, int, int, float, float]],
    ) -> None:
        """Record one frame.

        The clock stands still in a stoppage, so a cycle keeps its last frame.
        """
        row: list[float] = []
        for side, number, state, x, y in players:
            if not 1 <= number <= SQUAD:
                raise ValueError
            if state & ACTIVE:
                row += (side == "r") * SQUAD + number - 1, state & GOALIE, x, y
        self.cycles[cycle] = self.mode in (None, "play_on"), ball_xy, row


def read_log(path: Path, progress: Progress) -> RawPositions:
    data = read_unzipped(path, allow_cut=True)
    if re.match(rb"ULG[\x02\x03]", data):
        raise KibitzError(f"{path}: is a log in the old binary form; convert it with rcg2rcg")
    log, text = _Log(), decode(path, data).rstrip()
    if re.match(r"\s*ULG[456]\b", text):
        records = _read_lines(path, text, log)
    elif re.match(r"\s*\[", text):
        records = _read_json(path, text, log)
    else:
        raise KibitzError(f"{path}: is not a RoboCup log, which starts ULG4, ULG5, ULG6 or [")
    for count, fraction in enumerate(records):
        if count > MAX_RECORDS:
            raise KibitzError(f"{path}: has more than the limit of {MAX_RECORDS:,} records")
        if count % 200 == 0:
            progress("Reading the log", fraction)
    if not log.cycles:
        raise KibitzError(f"{path}: has no frames; the match never started")
    return _raw_positions(path, log)


def _read_lines(path: Path, text: str, log: _Log) -> Iterator[float]:
    for found in RECORD.finditer(text):
        yield found.start() / len(text)
        line = found[0]
        if found.end() == len(text) and line.count("(") != line.count(")"):
            log.cut_short = True
            return
        try:
            if show := SHOW.match(line):
                players = (
                    (side, int(shirt), int(state, 16), float(x), float(y))
                    for side, shirt, state, x, y in PLAYER.findall(line)
                )
                log.show(int(show[1]), (float(show[2]), float(show[3])), players)
            elif mode := PLAYMODE.match(line):
                log.mode = mode[1]
            elif teams := TEAMS.match(line):
                log.names = teams[1].strip('"'), teams[2].strip('"')
            elif line.startswith("(show"):
                raise ValueError
        except ValueError:
            raise _damaged(path, text, found.start()) from None


def _read_json(path: Path, text: str, log: _Log) -> Iterator[float]:
    """Read a JSON log into `log`, yielding the share of the text that is done.

    It reads a record at a time, since the array may never have been closed.
    """
    decoder, end = json.JSONDecoder(), text.index("[") + 1
    while (gap := BETWEEN_RECORDS.match(text, end)) and text[
        (start := gap.end()) : start + 1
    ] != "]":
        yield start / len(text)
        try:
            record, end = decoder.raw_decode(text, start)
            if show := record.get("show"):
                players = (
                    (each["side"], int(each["unum"]), int(each["state"]), *_place(each))
                    for each in show["players"]
                )
                log.show(int(np.int32(show["time"])), _place(show["ball"]), players)
            elif mode := record.get("playmode"):
                log.mode = mode["mode"]
            elif teams := record.get("team"):
                log.names = str(teams["l"]["name"]), str(teams["r"]["name"])
        except MALFORMED as error:
            if isinstance(error, json.JSONDecodeError) and text.find("\n", error.pos) < 0:
                log.cut_short = start < len(text)
                return
            raise _damaged(path, text, start) from None


def _damaged(path: Path, text: str, offset: int) -> KibitzError:
    line = text.count("\n", 0, offset) + 1
    return KibitzError(f"{path}, line {line}: the record is damaged")


def _place(thing: dict[str, float]) -> tuple[float, float]:
    return float(thing["x"]), float(thing["y"])


def _raw_positions(path: Path, log: _Log) -> RawPositions:
    cycles = sorted(log.cycles)
    open_play, balls, rows = zip(*(log.cycles[cycle] for cycle in cycles), strict=True)
    frames = np.repeat(np.arange(len(rows)), [len(row) // 4 for row in rows])
    seen = np.concatenate(rows).reshape(-1, 4)
    places, players = np.unique(seen[:, 0].astype(int), return_inverse=True)
    goalies = set(seen[seen[:, 1] > 0, 0].tolist())
    left, right = log.names
    names = (left, right) if left != right else (f"{left} (left)", f"{right} (right)")
    times_s = np.round(np.array(cycles) * CYCLE_S, 6)
    return RawPositions(
        times_s,
        tuple(
            TrackedPlayer(names[place // SQUAD], str(place % SQUAD + 1), place in goalies)
            for place in places.tolist()
        ),
        by_frame(path, frames, players, seen[:, 2:], (len(cycles), len(places))),
        np.array(balls),
        np.array(open_play),
        f"{path}: is cut short; it is read as far as {times_s[-1]:g} s" if log.cut_short else None,
    )
