"""Proposed labels and snapping."""

import json

import numpy as np
from footage import DRILL_BOARD, DUEL_REGIONS, HUMAN_REGIONS, drills, duels, human_matches
from harness import Result, at_least, at_most, kibitz, timed
from judge import accuracy, every_tick
from labelling import snapping

from kibitz.core.project.jsonl import read_events
from kibitz.core.project.store import open_project


def measure(bench):
    humans = human_matches(bench, "train")
    games = {
        "humans": (humans[:2], human_matches(bench, "test"), HUMAN_REGIONS),
        "drill": (drills(bench, [1, 2]), drills(bench, range(101, 106)), ("--roi", DRILL_BOARD)),
        "Duel": (duels(bench, [1, 2]), duels(bench, range(31, 36)), DUEL_REGIONS),
    }
    for game, (labelled, tests, regions) in games.items():
        folder = bench.project(f"spot-{game}", labelled, *regions)
        yield from spotting(game, folder, tests)
        yield from snapping(bench, game, regions, tests)
    yield unchecked(bench)


def proposed(folder, video):
    return [json.loads(line) for line in kibitz("propose", folder, video).splitlines()]


def spotting(game, folder, tests):
    settings = open_project(folder).settings
    board, grid = settings.regions.board, settings.grid
    half_cell = board.width / grid.columns / 2, board.height / grid.rows / 2
    first_s, again_s = (timed(lambda: proposed(folder, tests[0])) for _ in range(2))
    moves = offered = 0
    named = []
    for video in tests:
        found, events = proposed(folder, video), read_events(video.with_suffix(".jsonl"))
        moves, offered = moves + len(events), offered + len(found)
        for event in events:
            near = (
                each
                for each in found
                if abs(each["t"] - event.t) <= 0.3
                and each.get("side", "own") == event.side
                and abs(each["x"] - event.x) <= half_cell[0]
                and abs(each["y"] - event.y) <= half_cell[1]
            )
            if match := next(near, None):
                found.remove(match)
                named.append(match["action_id"] == event.action_id)
    yield at_least(f"Recall, {game}", len(named) / moves, 0.95)
    yield at_least(f"Precision, {game}", len(named) / offered, 0.9)
    yield at_least(f"Action right, {game}", np.mean(named), 0.95)
    yield at_most(f"Spotter's training, {game}", first_s - again_s, 30, "s")
    yield at_most(f"`kibitz propose` on a match, once trained, {game}", again_s, 10, "s")


def unchecked(bench):
    videos, tests = drills(bench, range(1, 9)), drills(bench, range(101, 106))
    kibitz("train", full := bench.project("all-true", videos, "--roi", DRILL_BOARD))
    folder = bench.project("two-true", videos[:2], "--roi", DRILL_BOARD)
    for video in videos[2:]:
        known = (each for each in proposed(folder, video) if each["action_id"] != "__UNKNOWN__")
        (folder / f"{video.stem}.jsonl").write_text(
            "".join(json.dumps(each) + "\n" for each in known)
        )
    for video in videos[2:]:
        kibitz("add", folder, video, "--events", folder / f"{video.stem}.jsonl")
    kibitz("train", folder)
    ours, true = (
        accuracy(open_project(each).settings, {v: every_tick(each, v) for v in tests})["both"]
        for each in (folder, full)
    )
    what = "Policy from 2 labelled drill matches and 6 proposed"
    return Result(
        what, f"{ours:.3f}", f"from 8 labelled: {true:.3f}", "", "within 0.05", ours >= true - 0.05
    )
