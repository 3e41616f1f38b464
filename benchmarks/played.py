"""Labelling by playing: garden on a screen, clicked as its labels say, with as many stray clicks.

Under Xvfb; Linux only.
"""

import json
import shutil
import time
from collections import Counter

import numpy as np
from harness import at_least, at_most, kibitz
from labelling import paired
from real_games import GARDEN, garden_videos, picked_moves
from support.desk import Desk, eventually, stop

from kibitz.core.project.store import open_project

SIZE, MATCHES, MATCH_S, WARM_UP_S = (480, 360), 2, 120, 8


def measure(bench):
    folder = bench.work / "projects" / "played"
    shutil.rmtree(folder, ignore_errors=True)
    kibitz("new", folder, *GARDEN.options())
    pairs, moves, false, unplaced = [], 0, 0, 0
    for number, video in enumerate(garden_videos(bench, "test")[:MATCHES]):
        truth = [move for move in picked_moves(video) if WARM_UP_S < move["pick"] < MATCH_S - 4]
        play(folder, video, truth, np.random.default_rng(number))
        found = [json.loads(each.line) for each in list(open_project(folder).events.values())[-1]]
        # The recording has a clock of its own. The commonest gap between the two is its start.
        gaps = np.subtract.outer(
            [each["t"] for each in found], [each["t"] for each in truth]
        ).ravel()
        offset = gaps[(np.abs(np.subtract.outer(gaps, gaps)) < 0.1).sum(axis=1).argmax()]
        found = [each | {"t": each["t"] - offset} for each in found]
        placed = paired(found, truth, GARDEN)
        timed = paired([each for each in found if each["x"] < 0], truth)
        pairs, moves, unplaced = pairs + placed, moves + len(truth), unplaced + len(timed)
        false += len(found) - len(placed) - len(timed)
    names = Counter((label["action_id"], move["action_id"]) for label, move in pairs)
    right = sum(
        max(n for (name, _), n in names.items() if name == each) for each in dict(list(names))
    )
    yield at_least("Plays right", right / moves, 0.97, f"{moves} plays")
    yield at_most("False labels", false, 0, peer=f"{unplaced} true plays saved with no place")


def play(folder, video, truth, rng):
    board, hand = GARDEN.regions.board, GARDEN.regions.hand
    clicks = [(move["t"], move["x"], move["y"]) for move in truth]
    clicks += [(move["pick"], *hand.to_pixels(rng.uniform(0.1, 0.9, 2))) for move in truth]
    for t in rng.uniform(WARM_UP_S, MATCH_S - 4, len(truth)):
        clicks.append((t, *board.to_pixels(rng.uniform(0.05, 0.95, 2))))
    with Desk(compositor=True) as at:
        game, rect = at.play(video, SIZE)
        began_at_s = json.loads(game.stdout.readline())["began_at_s"]
        known = len(list(folder.glob("videos/*.mkv")))
        live, _ = at.live(folder, "--window", "Game", "--label")
        eventually(lambda: len(list(folder.glob("videos/*.mkv"))) > known)
        for t, x, y in sorted(clicks):
            time.sleep(max(began_at_s + t - time.perf_counter(), 0))
            at.xdo("mousemove", round(rect.x + x), round(rect.y + y), "mousedown", 1, "mouseup", 1)
        time.sleep(max(began_at_s + MATCH_S - 1 - time.perf_counter(), 0))
        stop(live)
