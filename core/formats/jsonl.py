"""Events as JSON Lines: the project's own form, and the article's."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any

from kibitz.core.errors import KibitzError
from kibitz.core.formats.text import read_text
from kibitz.core.project.events import NO_PLACE, NOOP, Event, Side
from kibitz.core.project.proposals import Proposal

KEYS = ("t", "x", "y", "action_id", "side")


def read_events(path: Path) -> tuple[Event, ...]:
    """In time order. The first line that is not an event stops the whole read."""
    events = []
    for number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), start=1):
        try:
            if line.strip():
                events.append(parse_event(json.loads(line)))
        except json.JSONDecodeError as error:
            raise KibitzError(f"{path}, line {number}: not JSON: {error.msg}") from None
        except (ValueError, RecursionError) as error:
            raise KibitzError(f"{path}, line {number}: {error}") from None
    return tuple(sorted(events, key=attrgetter("t")))


def parse_event(record: object) -> Event:
    """Raises ValueError with the cause; the caller knows the file and the place."""
    if not isinstance(record, dict):
        raise ValueError('expected an object such as {"t": 1.2, "action_id": "cannon"}')
    known: dict[str, Any] = {}
    extra = {}
    for key, value in record.items():
        name = key.strip().lower()
        if key in KEYS or (name in KEYS and name not in record):
            known[name] = value
        else:
            extra[key] = value

    t = _number(known, "t")
    if t < 0:
        raise ValueError(f'"t" is {t}, before the first frame')
    action = known.get("action_id")
    if type(action) not in (str, int) or not (action_id := str(action).strip()):
        raise ValueError('"action_id" must name the action')
    side = str(known.get("side") or Side.OWN).strip().lower()
    if side not in tuple(Side):
        raise ValueError(f'"side" is {side!r}, not "own" or "opponent"')
    placed = any(known.get(key) not in (None, "") for key in "xy")
    x, y = (_number(known, key) if placed else NO_PLACE for key in "xy")
    return Event(t, NOOP if action_id.upper() == NOOP else action_id, x, y, Side(side), extra)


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
    """Event lines, with a confidence and any `extra` keys."""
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
