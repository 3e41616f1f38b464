"""No peeking: drawing the drags into the training matches must not change what is learnt."""

import json

from footage import DUEL_REGIONS, duels
from harness import Result, kibitz

TRAIN, TEST, DRAG_S = range(1, 13), range(101, 121), (0.3, 3.0)


def measure(bench):
    tests, rows = duels(bench, TEST, drag_s=DRAG_S, draw_drags=False), {}
    for drawn in (True, False):
        folder = bench.project(
            "drags", duels(bench, TRAIN, drag_s=DRAG_S, draw_drags=drawn), *DUEL_REGIONS
        )
        kibitz("train", folder)
        rows[drawn] = json.loads(kibitz("evaluate", folder, *tests, "--json"))["rows"]
    for title, name in (
        ("Action", "action_top1"),
        ("Cell", "cell_top1"),
        ("Action and cell", "both_top1"),
    ):
        ours, clean = (rows[drawn][name]["model"]["value"] for drawn in (True, False))
        peer = f"trained without them: {clean:.3f}"
        yield Result(
            f"{title}, trained with drags",
            f"{ours:.3f}",
            peer,
            "",
            "within 0.05",
            ours >= clean - 0.05,
        )
