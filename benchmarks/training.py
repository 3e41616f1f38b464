"""`kibitz train` from an empty cache, beside the last release."""

from footage import DRILL_BOARD, drills
from harness import faster, kibitz, timed
from real_games import GARDEN, ROYALE, garden_videos, royale_videos


def measure(bench):
    for game, videos, options in (
        ("the drill", drills(bench, range(1, 9)), ("--roi", DRILL_BOARD)),
        ("garden", garden_videos(bench, "train"), GARDEN.options()),
        ("royale", royale_videos(bench, "train"), ROYALE.options()),
    ):
        seconds = []
        for env in (None, bench.released()):
            folder = bench.project("training", videos, *options, env=env)
            seconds.append(timed(lambda env=env, folder=folder: kibitz("train", folder, env=env)))
        yield faster(f"`kibitz train` on {game}", seconds[0], bench.release, seconds[1], 1)
