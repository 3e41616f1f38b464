"""Forecasting a real player's decisions."""

import json

from footage import human_matches
from harness import Result, at_least, duration, kibitz, timed
from judge import accuracy, timing

BOARD = "--roi", "36,16,288,512"
HAND = "--hand", "36,540,288,72", "--gauge", "36,618,288,14"


def measure(bench):
    videos, tests = human_matches(bench, "train"), human_matches(bench, "test")
    folder = bench.project("humans", videos, *BOARD, *HAND)
    seconds = timed(lambda: kibitz("train", folder))
    scores, when = accuracy(folder, tests), timing(folder, tests)
    rows = json.loads(kibitz("evaluate", folder, *tests, "--json"))["rows"]

    def commonest(row):
        return f"always the commonest: {rows[row]['commonest']['value']:.3f}"

    yield at_least("Action, with hand and gauge", scores["action"], 0.42, commonest("action_top1"))
    yield at_least(
        "Cell in the top 3, with hand and gauge", scores["cell_top3"], 0.3, commonest("cell_top3")
    )
    for title, row in (("Action", "action_top1"), ("Cell in the top 3", "cell_top3")):
        yield Result(
            f"{title}, by `evaluate`: from before the pickup", f"{rows[row]['model']['value']:.3f}"
        )
    yield Result("Moves announced 1.2 to 0.4 s ahead", f"{when['announced']:.3f}")
    yield Result("Share of time with `act` on", f"{when['on']:.3f}")
    yield Result("False alarms a minute", f"{when['alarms']:.2f}")
    yield Result("`kibitz train` on 27 matches", duration(seconds))

    kibitz("train", board_only := bench.project("humans", videos, *BOARD))
    scores = accuracy(board_only, tests)
    yield Result("Action, board only", f"{scores['action']:.3f}")
    yield Result("Cell in the top 3, board only", f"{scores['cell_top3']:.3f}")
