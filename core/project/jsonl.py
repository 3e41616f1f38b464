"""Events as JSON Lines: the project's own form, and the article's."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any

from kibitz.core.errors import KibitzError
from kibitz.core.project.events import NO_PLACE, NOOP, Event, Side
from kibitz.core.project.palette import MAX_NAME_LENGTH
from kibitz.core.project.proposals import Proposal
from kibitz.core.storage.text import read_text

KEYS = ("t", "x", "y", "action_id", "side")
SIDES = {each.value: each for each in Side}
EXPECTED = 'expected an object such as {"t": 1.2, "action_id": "cannon"}'


def records_in(path: Path, text: str) -> Iterator[tuple[int, object]]:
    """Yield the number and the value of each line that is not blank."""
    for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        try:
            if line.strip():
                yield number, json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = error.msg if isinstance(error, json.JSONDecodeError) else error
            raise KibitzError(f"{path}, line {number}: not JSON: {cause}") from None


def numbered_events(path: Path) -> Iterator[tuple[int, Event]]:
    """Yield each event with its line's number. The first line that is none stops the read."""
    for number, record in records_in(path, read_text(path)):
        try:
            yield number, parse_event(record)
        except ValueError as error:
            raise KibitzError(f"{path}, line {number}: {error}") from None


def read_events(path: Path) -> tuple[Event, ...]:
    """Return the events of one of a project's own files, in time order."""
    return tuple(sorted((event for _, event in numbered_events(path)), key=attrgetter("t")))


def respelt(record: dict[str, Any]) -> dict[str, Any]:
    """Return the record with Kibitz's keys in small letters."""
    return dict(zip(_respelt_keys(tuple(record)), record.values(), strict=True))


@lru_cache(maxsize=64)  # most lines of a file have the same keys
def _respelt_keys(keys: tuple[str, ...]) -> list[str]:
    names = ((key, key.strip().lower()) for key in keys)
    return [name if name in KEYS and name not in keys else key for key, name in names]


def parse_event(record: object) -> Event:
    """Return the event that a JSON record describes.

    Raises ValueError with the cause; the caller knows the file and the place.
    """
    if not isinstance(record, dict):
        raise ValueError(EXPECTED)
    extra = respelt(record)
    known = {key: extra.pop(key) for key in KEYS if key in extra}
    t = _number(known, "t")
    if t < 0:
        raise ValueError(f'"t" is {t}, before the first frame')
    action = known.get("action_id")
    if type(action) not in (str, int) or not (action_id := str(action).strip()):
        raise ValueError('"action_id" must name the action')
    if len(action_id) > MAX_NAME_LENGTH:
        raise ValueError(f"an action's name has at most {MAX_NAME_LENGTH} characters")
    side = str(known.get("side") or Side.OWN).strip().lower()
    if side not in SIDES:
        raise ValueError(f'"side" is {side!r}, not "own" or "opponent"')
    placed = known.get("x") not in (None, "") or known.get("y") not in (None, "")
    x, y = (_number(known, key) if placed else NO_PLACE for key in "xy")
    return Event(t, NOOP if action_id.upper() == NOOP else action_id, x, y, SIDES[side], extra)


def _number(record: dict[str, Any], key: str) -> float:
    if key not in record:
        raise ValueError(f'"{key}" is missing')
    try:
        value = float(str(record[key]))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ValueError(f'"{key}" is {record[key]!r:.40}, not a number such as 1.5')
    return value


def format_events(events: Iterable[Event]) -> str:
    return "".join([event.line for event in events])


def format_proposals(proposals: Iterable[Proposal], extra: Mapping[str, str] = {}) -> str:
    """Return proposals as event lines, each with its confidence and any `extra` keys."""
    return format_events(
        replace(
            each.event,
            extra={
                "confidence": each.confidence,
                **({"rejected": True} if each.rejected else {}),
                **extra,
            },
        )
        for each in proposals
    )


def read_proposals(path: Path) -> tuple[Proposal, ...]:
    try:
        return tuple(
            Proposal(
                replace(each, extra={}),
                _number(dict(each.extra), "confidence"),
                bool(each.extra.get("rejected")),
            )
            for each in read_events(path)
        )
    except ValueError as error:
        raise KibitzError(f"{path}: {error}") from None
