"""Learning the drill, whose best possible score is known."""

import numpy as np
from dense import DensePeer
from footage import DRILL_BOARD, SIDEWAYS_BOARD, drills
from harness import at_least, at_most, kibitz
from judge import accuracy, every_tick, own_moves, timing

from kibitz.core.project.store import open_project
from kibitz.models.devices import use_threads

VARIANTS = range(21, 26)
"""Nothing was tuned on these, or on their matches."""
ALONG_COLUMNS = 2


def matches_of(variant):
    """The numbers of those to train on, and of those to test on."""
    first = 100 * variant
    return range(first + 1, first + 9), range(first + 51, first + 55)


def measure(bench):
    ours, theirs = [], []
    use_threads(1)
    for variant in VARIANTS:
        videos, tests = (drills(bench, each, variant) for each in matches_of(variant))
        kibitz("train", folder := bench.project("drill", videos, "--roi", DRILL_BOARD))
        settings = open_project(folder).settings
        moves = {video: own_moves(video) for video in videos}
        peer = DensePeer(settings.regions, settings.grid, moves, ALONG_COLUMNS)
        for found, lines in (
            (ours, {video: every_tick(folder, video) for video in tests}),
            (theirs, {video: peer.lines(video) for video in tests}),
        ):
            found.append(accuracy(settings, lines) | timing(lines))

    def both(name, pooled=np.mean):
        own, other = (pooled([each[name] for each in found]) for found in (ours, theirs))
        return {"value": own, "peer": f"dense: {other:.3g}"}

    yield at_least("Action and cell right, mean of 5 variants", target=0.72, **both("both"))
    yield at_least("The same, on the worst variant", target=None, **both("both", min))
    yield at_least("Moves announced 1.2 to 0.4 s ahead", target=0.85, **both("announced"))
    yield at_most("Share of time with `act` on", target=0.45, **both("on"))
    yield at_most("False alarms a minute", target=2, **both("alarms"))
    yield at_most("The same, on the worst variant", target=2, **both("alarms", max))

    variant = VARIANTS[0]
    videos, tests = (drills(bench, each, variant, sideways=True) for each in matches_of(variant))
    folder = bench.project("drill", videos, "--roi", SIDEWAYS_BOARD, "--grid", "9x6")
    kibitz("train", folder)
    lines = {video: every_tick(folder, video) for video in tests}
    sideways = accuracy(open_project(folder).settings, lines)["both"]
    yield at_least("Action and cell right, on its side, 9x6", sideways, 0.66)
