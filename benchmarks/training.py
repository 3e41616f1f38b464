"""`kibitz train` on the drill, beside the article's network."""

import article
from drill import TEST, TRAIN
from footage import DRILL_BOARD, drills
from harness import Result, faster, kibitz, timed
from judge import accuracy

from kibitz.core.project.store import open_project
from kibitz.models.policy.devices import use_threads


def measure(bench):
    videos, tests = drills(bench, TRAIN), drills(bench, TEST)
    folder = bench.project("training", videos, "--roi", DRILL_BOARD)
    ours_s = timed(lambda: kibitz("train", folder))
    project = open_project(folder)
    regions, actions = project.settings.regions, project.action_ids
    use_threads(2)
    network = article.ArticleNetwork(1 + len(actions))
    rows = article.samples(videos, regions, actions, noops=True)
    theirs_s = timed(lambda: article.fit(network, rows))
    yield faster(
        "`kibitz train`, decoding included", ours_s, "article's 5 epochs alone", theirs_s, 4
    )
    theirs = article.both_right(network, article.samples(tests, regions, actions, noops=False))
    yield Result(
        "Action and cell right, variant 0",
        f"{accuracy(folder, tests)['both']:.3f}",
        f"article: {theirs:.3f}",
    )
