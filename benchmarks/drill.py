"""Learning the drill, whose best possible score is known, beside the article's network."""

import article
import numpy as np
from footage import DRILL_BOARD, SIDEWAYS_BOARD, drills
from harness import at_least, at_most, faster, kibitz, timed
from judge import accuracy, timing

from kibitz.core.project.store import open_project

TRAIN, TEST, VARIANTS = range(1, 9), range(101, 106), range(3)


def measure(bench):
    full, few, timings, seconds = [], [], [], []
    for variant in VARIANTS:
        videos, tests = drills(bench, TRAIN, variant), drills(bench, TEST, variant)
        folder = bench.project("drill", videos, "--roi", DRILL_BOARD)
        seconds.append(timed(lambda folder=folder: kibitz("train", folder)))
        full.append(accuracy(folder, tests)["both"])
        timings.append(timing(folder, tests))
        folder = bench.project("drill", videos[:3], "--roi", DRILL_BOARD)
        kibitz("train", folder)
        few.append(accuracy(folder, tests)["both"])

    project = open_project(folder)
    regions, actions = project.settings.regions, project.action_ids
    network = article.ArticleNetwork(1 + len(actions))
    rows = article.samples(drills(bench, TRAIN), regions, actions, noops=True)
    article_s = timed(lambda: article.fit(network, rows))
    theirs = article.both_right(
        network, article.samples(drills(bench, TEST), regions, actions, noops=False)
    )

    def mean(name):
        return np.mean([each[name] for each in timings])

    yield at_least(
        "Action and cell right, 8 matches", np.mean(full), 0.72, f"article, variant 0: {theirs:.3f}"
    )
    yield at_least("The same, on the worst variant", min(full), 0.55)
    yield at_least("Action and cell right, 3 matches", np.mean(few), 0.55)
    yield at_least("Moves announced 1.2 to 0.4 s ahead", mean("announced"), 0.85)
    yield at_most("Share of time with `act` on", mean("on"), 0.45)
    yield at_most("False alarms a minute", mean("alarms"), 2)
    yield faster(
        "`kibitz train`, decoding included", np.mean(seconds), "article's 5 epochs", article_s, 4
    )

    videos, tests = (drills(bench, matches, sideways=True) for matches in (TRAIN, TEST))
    folder = bench.project("drill", videos, "--roi", SIDEWAYS_BOARD, "--grid", "9x6")
    kibitz("train", folder)
    yield at_least("Action and cell right, on its side, 9x6", accuracy(folder, tests)["both"], 0.66)
