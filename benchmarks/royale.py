"""Forecasting a person on real art: before the card is selected, and in arenas never seen."""

import json
from dataclasses import replace

import numpy as np
from dense import DensePeer
from harness import Result, at_least, at_most, kibitz
from judge import every_tick
from real_games import ROYALE, arena_of, garden_videos, picked_moves, royale_videos, scores

from kibitz.core.media.state import states_at, tick_times
from kibitz.core.media.video import Video
from kibitz.core.project.store import open_project
from kibitz.models.devices import use_threads
from kibitz.models.policy.blend import BlendWeights
from kibitz.models.runs.checkpoints import load_run
from kibitz.models.suggestions.advice import Ranking
from kibitz.models.workflows.predict import advise

ALONG_COLUMNS = 2
ECHO_ROWS = ("action_top1", "cell_top1", "cell_top3", "announced")
REAL_CLIPS = ("hog_cycle", "triple_elixir", "emulator_match")


def measure(bench):
    videos, tests = royale_videos(bench, "train"), royale_videos(bench, "test")
    folder = bench.project("royale", videos, *ROYALE.options())
    kibitz("train", folder)
    ours = scores(ROYALE, {video: every_tick(folder, video) for video in tests})
    use_threads(1)
    peer = DensePeer(
        ROYALE.regions, ROYALE.grid, {v: picked_moves(v) for v in videos}, ALONG_COLUMNS
    )
    theirs = scores(ROYALE, {video: peer.lines(video) for video in tests})
    linear = scores(ROYALE, _prior_alone(folder, tests))
    for title, name, target in (
        ("Action right", "action", 0.42),
        ("Cell in the top 3", "cell_top3", 0.33),
        ("Timing", "timing", 0.68),
    ):
        yield at_least(
            title, ours[name], target, f"dense: {theirs[name]:.3f}; linear: {linear[name]:.3f}"
        )
    for clip in REAL_CLIPS:
        share = _recognised(folder, [bench.data("data", "real_footage", f"{clip}.mp4")])
        yield Result(f"Recognised as play: {clip}", f"{share:.3f}")
    yield from _echo(bench, folder, tests)
    yield from _arenas(bench, videos, tests)


def _prior_alone(folder, videos):
    """The lines of the run's linear models with no network: the strongest simple peer here."""
    project = open_project(folder)
    run, weights = load_run(project), BlendWeights((0, 0, 0, 1, 0, 0, 0, 0, 1, -30, 1, 0, 0))
    run, lines = replace(run, policy=replace(run.policy, weights=weights)), {}
    for path in videos:
        with Video(path) as video:
            advices = advise(project, run, video, ROYALE.regions, tick_times(video.duration_s))
            lines[path] = [each.record(Ranking(exclude_noop=True)) for each in advices]
    return lines


def _echo(bench, folder, tests):
    videos, hidden_tests = (royale_videos(bench, p, hide_selection=True) for p in ("train", "test"))
    kibitz("train", hidden := bench.project("royale-hidden", videos, *ROYALE.options()))
    shown, unshown = (
        json.loads(kibitz("evaluate", project, *its, "--json"))["rows"]
        for project, its in ((folder, tests), (hidden, hidden_tests))
    )
    for name in ECHO_ROWS:
        one, other = (rows[name]["model"]["value"] for rows in (shown, unshown))
        peer = f"{one:.3f} shown, {other:.3f} hidden"
        yield at_most(f"Hiding the selection moves {name} by", abs(one - other), 0.03, peer=peer)


def _arenas(bench, videos, tests):
    three = list({arena_of(video): video for video in videos}.values())[:3]
    others = [v for v in (*videos, *tests) if arena_of(v) not in map(arena_of, three)]
    others = list({arena_of(video): video for video in others}.values())
    for hand in (True, False):
        folder = bench.project("arenas", three, *ROYALE.options(hand=hand))
        kibitz("train", folder, "--epochs", 1)  # the scene filter does not depend on the epochs
        how = "with the hand" if hand else "board only"
        yield at_least(
            f"Play recognised in {len(others)} new arenas, {how}", _recognised(folder, others), 0.98
        )
        yield at_most(
            f"Garden taken for play, {how}", _recognised(folder, garden_videos(bench, "test")), 0
        )


def _recognised(folder, videos):
    """The regions are stretched over a video of another shape."""
    project, found = open_project(folder), []
    policy, marked = load_run(project).policy, project.settings.regions
    for path in videos:
        with Video(path) as video:
            rects = {n: r.rescaled(marked.frame_size, video.size) for n, r in marked.named.items()}
            regions = replace(marked, **rects, frame_size=video.size)
            states = states_at(video, regions, tick_times(video.duration_s))
            found += [each.familiar for each in policy.observer().observe_all(states)]
    return np.mean(found)
