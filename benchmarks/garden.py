"""Learning a scripted player on real art, with a fixed hand and cells that fill up."""

import json

from dense import DensePeer
from harness import Result, at_least, at_most, kibitz
from judge import every_tick
from real_games import GARDEN, garden_videos, picked_moves, scores, unplayable_share

from kibitz.models.devices import use_threads

ALONG_ROWS = 3


def measure(bench):
    videos, tests = garden_videos(bench, "train"), garden_videos(bench, "test")
    folder = bench.project("garden", videos, *GARDEN.options())
    kibitz("train", folder)
    lines = {video: every_tick(folder, video) for video in tests}

    use_threads(1)
    peer = DensePeer(GARDEN.regions, GARDEN.grid, {v: picked_moves(v) for v in videos}, ALONG_ROWS)
    peer_lines = {video: peer.lines(video) for video in tests}

    ours, theirs = scores(GARDEN, lines), scores(GARDEN, peer_lines)
    for title, name, target in (
        ("Action and cell right", "both", 0.7),
        ("Cell in the top 3", "cell_top3", 0.92),
        ("Timing", "timing", 0.95),
        ("Action right", "action", None),
        ("Cell right", "cell", None),
    ):
        yield at_least(title, ours[name], target, f"dense: {theirs[name]:.3f}")
    unplayable = f"dense: {100 * unplayable_share(peer_lines):.1f} %"
    yield at_most(
        "Unplayable, of what is on show", 100 * unplayable_share(lines), 2, "%", unplayable
    )
    card = json.loads(kibitz("evaluate", folder, *tests, "--json"))
    for name in ("announced", "time_on", "false_alarms_per_min"):
        yield Result(f"Scorecard: {name}", f"{card['rows'][name]['model']['value']:.3f}")
    yield Result("Scorecard: minutes counted, of 10", f"{card['minutes']:.1f}")
