"""Scores the lines of `kibitz predict` against the labels, with none of the scorecard's code."""

import json
from itertools import groupby

import numpy as np
from harness import kibitz


def predicted(project, video, *options):
    return [json.loads(line) for line in kibitz("predict", project, video, *options).splitlines()]


def own_moves(video):
    events = map(json.loads, video.with_suffix(".jsonl").read_text().splitlines())
    return [event for event in events if event.get("side", "own") == "own"]


def every_tick(project, video):
    return predicted(project, video, "--every", 0.2, "--exclude-noop")


def hits(line, action_id, cell):
    actions = {name: p for name, p in line["action_probs"].items() if name != "__NOOP__"}
    top = line["suggestions"][0]
    return {
        "action": max(actions, key=actions.get) == action_id,
        "cell": np.argmax(line["grid_probs"]) == cell,
        "cell_top3": cell in np.argsort(line["grid_probs"])[-3:],
        "both": (top["action_id"], top["grid_id"]) == (action_id, cell),
    }


def shares(found):
    return {name: np.mean([each[name] for each in found]) for name in found[0]}


def accuracy(settings, lines_by_video):
    """On the last line that is a whole lead before each release."""
    board, found = settings.regions.board, []
    for video, lines in lines_by_video.items():
        times_s = [line["t"] for line in lines]
        for move in own_moves(video):
            number = max(np.searchsorted(times_s, move["t"] - settings.lead_s + 1e-3) - 1, 0)
            cell = settings.grid.cell_at(board.to_unit((move["x"], move["y"])))
            found.append(hits(lines[number], move["action_id"], cell))
    return shares(found)


def timing(lines_by_video):
    announced, on, alarms = [], [], 0
    for video, lines in lines_by_video.items():
        moves_s = np.array([move["t"] for move in own_moves(video)])
        on_s = np.array([line["t"] for line in lines if line["act"]])
        announced += [((t - on_s > 0.399) & (t - on_s < 1.201)).any() for t in moves_s]
        on += [line["act"] for line in lines]
        for run in (list(run) for act, run in groupby(lines, lambda line: line["act"]) if act):
            alarms += not ((moves_s >= run[0]["t"]) & (moves_s <= run[-1]["t"] + 1.2)).any()
    return {"announced": np.mean(announced), "on": np.mean(on), "alarms": alarms / (len(on) / 300)}
