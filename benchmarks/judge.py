"""Scores the lines of `kibitz predict` against the labels, with none of the scorecard's code."""

import json
from itertools import groupby

import numpy as np
from harness import kibitz

from kibitz.core.project.store import open_project


def predicted(project, video, *options):
    return [json.loads(line) for line in kibitz("predict", project, video, *options).splitlines()]


def own_moves(video):
    events = map(json.loads, video.with_suffix(".jsonl").read_text().splitlines())
    return [event for event in events if event.get("side", "own") == "own"]


def accuracy(project, videos):
    settings, hits = open_project(project).settings, []
    board, grid = settings.regions.board, settings.grid
    for video in videos:
        moves, labels = own_moves(video), project / "own.jsonl"
        labels.write_text("".join(json.dumps(move) + "\n" for move in moves))
        lines = predicted(project, video, "--dataset-path", labels, "--exclude-noop")
        for move, line in zip(moves, lines, strict=True):
            cell, top = grid.cell_at(board.to_unit((move["x"], move["y"]))), line["suggestions"][0]
            actions = {name: p for name, p in line["action_probs"].items() if name != "__NOOP__"}
            hits.append(
                {
                    "action": max(actions, key=actions.get) == move["action_id"],
                    "cell_top3": cell in np.argsort(line["grid_probs"])[-3:],
                    "both": (top["action_id"], top["grid_id"]) == (move["action_id"], cell),
                }
            )
    return {name: np.mean([hit[name] for hit in hits]) for name in hits[0]}


def timing(project, videos):
    announced, on, alarms = [], [], 0
    for video in videos:
        lines = predicted(project, video, "--every", 0.2)
        moves_s = np.array([move["t"] for move in own_moves(video)])
        on_s = np.array([line["t"] for line in lines if line["act"]])
        announced += [((t - on_s > 0.399) & (t - on_s < 1.201)).any() for t in moves_s]
        on += [line["act"] for line in lines]
        for run in (list(run) for act, run in groupby(lines, lambda line: line["act"]) if act):
            alarms += not ((moves_s >= run[0]["t"]) & (moves_s <= run[-1]["t"] + 1.2)).any()
    return {"announced": np.mean(announced), "on": np.mean(on), "alarms": alarms / (len(on) / 300)}
