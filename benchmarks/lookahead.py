"""Search on Duel: how strong each generation is, how fast, and how soon the window answers."""

import shutil
from functools import partial

import numpy as np
from footage import DUEL_REGIONS, duels
from harness import Result, at_least, at_most, duration, kibitz, timed
from support.duels import against_scripted, scripted_project
from window import open_window, panel_of, until

from kibitz.core.duel.turns import RULES
from kibitz.core.processes import POOL_SIZE, process_pool
from kibitz.models.analyses.lookahead.candidates import searched
from kibitz.models.analyses.lookahead.evaluator import LeafEvaluator
from kibitz.models.analyses.lookahead.generations import SEARCH_SETTINGS, Generation
from kibitz.models.analyses.lookahead.players import by_policy, by_search, contest
from kibitz.models.analyses.lookahead.selfplay import train_by_self_play
from kibitz.models.analyses.lookahead.stored_networks import COPIED, read_network

RECORDINGS, MINUTES, SIMULATIONS = 50, 5, 64
DEALS = range(10_000, 10_100)
"""Each is played from both sides. No recording and no game of self-play has these seeds."""


def wins(pool, play, *players):
    """A draw is no win."""
    parts = [pool.submit(play, *players, DEALS[n::POOL_SIZE]) for n in range(POOL_SIZE)]
    return float((np.concatenate([part.result() for part in parts]) == 1).mean())


def measure(bench):
    shutil.rmtree(bench.work / "selfplay", ignore_errors=True)
    project = scripted_project(bench.work / "selfplay", range(1, RECORDINGS + 1))
    for generation in (Generation.TAUGHT, Generation.ZERO):
        seconds = timed(partial(train_by_self_play, project, generation, minutes=MINUTES))
        games = read_network(project, RULES, generation)[1].games
        yield Result(f"Training {generation}: {games} games", duration(seconds))
    yield from strength(project)
    yield from speed(bench, project)


def strength(project):
    networks = {name: read_network(project, RULES, name)[0] for name in (COPIED, "taught", "zero")}
    copied, taught, zero = (partial(by_policy, RULES, each) for each in networks.values())
    search = {
        each: partial(
            by_search, LeafEvaluator(RULES, networks[each], SEARCH_SETTINGS[each]), SIMULATIONS
        )
        for each in (Generation.TAUGHT, Generation.ZERO)
    }
    between = partial(contest, RULES)
    with process_pool() as pool:
        for what, play, players, target in (
            ("Copied policy beats the script", against_scripted, [copied], 0.4),
            ("Self-play policy beats the copied one", between, [taught, copied], 0.8),
            ("Taught search beats its own policy", between, [search["taught"], taught], 0.8),
            ("Zero search beats its own policy", between, [search["zero"], zero], 0.8),
            ("Self-play policy beats the script", against_scripted, [taught], None),
            ("Taught search beats the script", against_scripted, [search["taught"]], None),
            ("Zero policy beats the script", against_scripted, [zero], None),
            ("Zero search beats the script", against_scripted, [search["zero"]], None),
        ):
            share = wins(pool, play, *players)
            yield at_least(what, share, target) if target else Result(what, f"{share:.3f}")


def speed(bench, trained):
    folder = bench.project("lookahead", duels(bench, [60]), *DUEL_REGIONS, "--rules", "duel")
    shutil.copytree(trained.folder / "selfplay", folder / "selfplay")
    for generation in Generation:
        network = None if generation == "plain" else read_network(trained, RULES, generation)[0]
        search = partial(
            searched,
            LeafEvaluator(RULES, network, SEARCH_SETTINGS[generation]),
            RULES.start(1),
            2000,
        )
        yield Result(f"Simulations a second, {generation}", f"{2000 / timed(search):,.0f}")
    for simulations in (1000, 10_000):
        command = "lookahead", folder, "60", "--at", 30, "--simulations", simulations
        yield Result(
            f"`kibitz lookahead`, {simulations:,} simulations",
            duration(timed(partial(kibitz, *command))),
        )

    window = open_window(folder)
    workspace = window.workspace

    def answer(t):
        workspace.session.playhead.seek(t)
        view = panel_of(workspace, "lookahead").view
        until(lambda: view.result and view.result.t == t)

    yield Result("Opening the panel, to its first candidates", duration(timed(partial(answer, 10))))
    menu = panel_of(workspace, "lookahead").view.generation
    for generation in (Generation.TAUGHT, Generation.PLAIN):
        menu.setCurrentIndex(menu.findData(generation))
        worst_s = max(timed(partial(answer, t)) for t in range(12, 60, 4))
        yield at_most(
            f"First candidates after a seek, {generation}, worst", worst_s * 1e3, 200, "ms"
        )
    window.close()
