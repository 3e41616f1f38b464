"""The suggestions that were on show while a recording was made."""

import contextlib
import json
from dataclasses import dataclass
from pathlib import Path

from kibitz.core.files import inside
from kibitz.core.project.geometry import Point
from kibitz.core.project.project import Project
from kibitz.models.policy.timing import STALE_S
from kibitz.models.workflows.advice import Advice


@dataclass(frozen=True)
class Shown:
    start_s: float
    end_s: float
    action_id: str
    board_xy: Point


def shown_path(project: Project, name: str) -> Path:
    return inside(project.folder, "notes", "shown", f"{name}.jsonl")


def shown_line(t: float, advice: Advice | None) -> str:
    """From `t` until the next line, this was on show."""
    move = advice.shown if advice else None
    record = {"action_id": move.action_id, "board_xy": move.board_xy} if move else {}
    return json.dumps({"t": round(t, 3), **record}) + "\n"


def read_shown(project: Project, name: str) -> list[Shown]:
    path, shown = shown_path(project, name), list[Shown]()
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with contextlib.suppress(ValueError, KeyError, TypeError):  # a kill may cut the last line
            record = json.loads(line)
            t = float(record["t"])
            if shown and shown[-1].end_s > t:
                shown[-1] = Shown(shown[-1].start_s, t, shown[-1].action_id, shown[-1].board_xy)
            if "action_id" in record:
                x, y = map(float, record["board_xy"])
                shown.append(Shown(t, t + STALE_S, str(record["action_id"]), (x, y)))
    return shown
