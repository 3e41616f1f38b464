"""Memory with as many actions and cells as a project may have."""

import json
from itertools import count

from footage import DUEL_REGIONS, duels
from harness import Result, at_most, duration, kibitz, watched
from judge import own_moves

from kibitz.core.project.store import open_project


def measure(bench):
    videos = duels(bench, range(1, 11))
    folder = bench.project("widest", videos[:1], *DUEL_REGIONS, "--grid", "64x64")
    names = (f"action_{n % 192}" for n in count())  # with Duel's own eight, 200
    for video in videos[1:]:
        moves = (move | {"action_id": next(names)} for move in own_moves(video))
        (labels := folder / "labels.jsonl").write_text("".join(json.dumps(m) + "\n" for m in moves))
        kibitz("add", folder, video, "--events", labels)
    what = f"{len(open_project(folder).action_ids)} actions on 64x64"
    for command in (("train", folder), ("predict", folder, videos[0], "--every", 0.2)):
        seconds, peak = watched(*command)
        yield at_most(f"Peak memory of `kibitz {command[0]}`, {what}", peak / 1e9, 2, "GB")
        yield Result("Its time", duration(seconds))
