"""Learning the drill, whose best possible score is known."""

import numpy as np
from footage import DRILL_BOARD, SIDEWAYS_BOARD, drills
from harness import at_least, at_most, kibitz
from judge import accuracy, timing

TRAIN, TEST, VARIANTS = range(1, 9), range(101, 106), range(3)


def measure(bench):
    full, few, timings = [], [], []
    for variant in VARIANTS:
        videos, tests = drills(bench, TRAIN, variant), drills(bench, TEST, variant)
        folder = bench.project("drill", videos, "--roi", DRILL_BOARD)
        kibitz("train", folder)
        full.append(accuracy(folder, tests)["both"])
        timings.append(timing(folder, tests))
        folder = bench.project("drill", videos[:3], "--roi", DRILL_BOARD)
        kibitz("train", folder)
        few.append(accuracy(folder, tests)["both"])

    def mean(name):
        return np.mean([each[name] for each in timings])

    yield at_least("Action and cell right, 8 matches", np.mean(full), 0.72)
    yield at_least("The same, on the worst variant", min(full), 0.55)
    yield at_least("Action and cell right, 3 matches", np.mean(few), 0.55)
    yield at_least("Moves announced 1.2 to 0.4 s ahead", mean("announced"), 0.85)
    yield at_most("Share of time with `act` on", mean("on"), 0.45)
    yield at_most("False alarms a minute", mean("alarms"), 2)

    videos, tests = (drills(bench, matches, sideways=True) for matches in (TRAIN, TEST))
    folder = bench.project("drill", videos, "--roi", SIDEWAYS_BOARD, "--grid", "9x6")
    kibitz("train", folder)
    yield at_least("Action and cell right, on its side, 9x6", accuracy(folder, tests)["both"], 0.66)
