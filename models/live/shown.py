"""The suggestions that were on show while a recording was made."""

import contextlib
import json
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel, ValidationError

from kibitz.core.geometry import Point
from kibitz.core.project.project import Project
from kibitz.core.storage.files import inside
from kibitz.core.storage.text import read_bytes
from kibitz.models.suggestions.advice import Advice

LASTS_S = 2.4
"""A line holds until the next, but no longer than this: a kill may have ended the recording."""


@dataclass(frozen=True)
class Shown:
    """A suggestion, and the span of a recording in which it was on show."""

    start_s: float
    end_s: float
    action_id: str
    board_xy: Point


class _Line(BaseModel, allow_inf_nan=False):
    t: float
    action_id: str | None = None
    board_xy: Point | None = None


def shown_path(project: Project, name: str) -> Path:
    return inside(project.folder, "notes", "shown", f"{name}.jsonl")


def shown_line(t: float, advice: Advice | None) -> str:
    """Return a JSON line that says what was on show from `t` until the next line."""
    move = advice.shown if advice else None
    record = {"action_id": move.action_id, "board_xy": move.board_xy} if move else {}
    return json.dumps({"t": round(t, 3), **record}) + "\n"


def read_shown(project: Project, name: str) -> list[Shown]:
    path, shown = shown_path(project, name), list[Shown]()
    for line in read_bytes(path).splitlines() if path.exists() else ():
        with contextlib.suppress(ValidationError):  # a kill may cut the last line
            now = _Line.model_validate_json(line)
            if shown and shown[-1].end_s > now.t:
                shown[-1] = replace(shown[-1], end_s=now.t)
            if now.action_id and now.board_xy:
                shown.append(Shown(now.t, now.t + LASTS_S, now.action_id, now.board_xy))
    return shown
