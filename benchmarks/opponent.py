"""The next card and cell on held-out matches, the paper's table, the resource, and speed."""

import gzip
import json
import statistics
from functools import partial

import numpy as np
from harness import Result, at_least, at_most, duration, kibitz, timed
from threadpoolctl import threadpool_limits

from kibitz.core.duel.cards import CARDS
from kibitz.core.duel.match import record_match
from kibitz.core.duel.painter import BOARD
from kibitz.core.duel.players import ScriptedPlayer
from kibitz.core.duel.rules import TICK_S, Duel
from kibitz.core.geometry import Grid
from kibitz.models.analyses.opponent.counting import CardCounter
from kibitz.models.analyses.opponent.game import learn_game
from kibitz.models.analyses.opponent.predictor import learn
from kibitz.models.analyses.opponent.readers.card_table import CardFacts, CardTable, read_card_table
from kibitz.models.analyses.opponent.readers.placements import MatchLog, Placement, read_placements

PUBLISHED = {
    ("type", "forest"): ((0.58, 0.60, 0.56) * 3, (0.58, 0.60, 0.56) * 3),
    ("type", "perceptron"): ((0.68, 0.70, 0.65) * 2 + (0.68, 0.71, 0.65),) * 2,
    ("place", "forest"): ((0.21, 0.23, 0.20) * 2 + (0.22, 0.24, 0.20), (0.67,) * 7 + (0.68, 0.67)),
    ("place", "perceptron"): (
        (0.32, 0.34, 0.30, 0.31, 0.33, 0.30, 0.32, 0.34, 0.31),
        (0.75, 0.75, 0.75, 0.76, 0.75, 0.76, 0.75, 0.74, 0.76),
    ),
}
"""Test accuracy and F1 for scenarios A to I: Table 3 of Shin, Cho and Kim (2020), who had two to
three million rows."""
LOG, FULL_TABLE = "thirteen_matches.csv", "cards_stats.json"


def measure(bench):
    data = partial(bench.data, "data", "placements")
    for table in (FULL_TABLE, "cards.json", None):
        yield from accuracy(data(LOG), table and data(table))
    yield from paper_table(data(LOG), data(FULL_TABLE))
    cards = read_card_table(data(FULL_TABLE))
    humans = bench.data("data", "human_matches")
    parts = (human_gauges(humans.glob(f"{part}_*")) for part in ("train", "test"))
    yield resource_error("human test matches, noisy labels", *parts, cards)
    parts = duel_gauges(range(8)), duel_gauges(range(100, 108))
    costs = CardTable(tuple(CardFacts((card.name,), cost=card.cost) for card in CARDS))
    yield resource_error("Duel, exact labels", *parts, costs)
    with threadpool_limits(1):
        yield update(read_placements(data(LOG)), cards)
    yield from command_times(bench, data(LOG), data(FULL_TABLE))
    yield update_in_window(bench)


def accuracy(log, table):
    report = json.loads(kibitz("opponent", log, "--json", *(["--cards", table] if table else [])))
    score, given = report["next_action"], table.name if table else "no card table"
    for top, target in (("top1", 0.42), ("top3", 0.85)):
        what = f"Next card, {top}, {score['plays']} plays, {given}"
        yield at_least(what, score[top], target, baselines(score, top))
    if table and table.name == FULL_TABLE:
        for key, top in (("next_type", "top1"), ("next_cell", "top1"), ("next_cell", "top3")):
            what = f"{key.replace('_', ' ').capitalize()}, {top}"
            yield Result(what, f"{report[key][top]:.3f}", baselines(report[key], top))


def baselines(score, top):
    return ", ".join(f"{name}: {hits[top]:.3f}" for name, hits in score["baselines"].items())


def paper_table(log, table):
    for row in json.loads(kibitz("opponent", log, "--cards", table, "--paper", "--json"))["paper"]:
        ours = {name: "{accuracy:.2f}/{f1:.2f}".format(**row["test"][name]) for name in row["test"]}
        n, learners = "ABCDEFGHI".index(row["scenario"]), ("forest", "perceptron")
        theirs = (PUBLISHED[row["target"], name] for name in learners)
        published = ", ".join(f"{right[n]:.2f}/{f1[n]:.2f}" for right, f1 in theirs)
        yield Result(
            "Paper, {target} {scenario} ({inputs}, {period}), accuracy/F1".format(**row),
            ", ".join(f"{name} {ours[name]}" for name in learners),
            f"published: {published}; majority: {ours['majority']}",
        )


def human_gauges(paths):
    """Each match's plays, as a detector read them, and the gauge that its video shows."""
    for path in sorted(paths):
        steps = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
        plays = (Placement(s["t"], 0, s["play"]["card"]) for s in steps if s["play"])
        levels = [(s["t"], s["elixir"]) for s in steps[::5] if s["elixir"] is not None]
        yield MatchLog(path.name, tuple(plays)), levels


def duel_gauges(seeds):
    for seed in seeds:
        duel, plays, levels = Duel.deal(seed), [], []
        players = [ScriptedPlayer(side, seed) for side in (0, 1)]
        while not duel.over:
            levels.append((duel.tick * TICK_S, duel.resource[0]))
            for move in filter(None, [player.act(duel) for player in players]):
                duel.play(move)
                plays.append(Placement(duel.tick * TICK_S, move.side, move.card.name))
            duel.step()
        yield MatchLog(str(seed), tuple(plays)), levels[::5]


def resource_error(what, training, test, cards):
    logs, gauges = zip(*training, strict=True)
    game = learn_game(logs, cards)
    usual = statistics.median(level for levels in gauges for _, level in levels)
    errors = []
    for log, levels in test:
        for t, level in levels:
            resource = (
                CardCounter(game, (play for play in log.plays if play.t < t)).players[0].resource
            )
            errors.append((abs(resource.at(t).level - level), abs(usual - level)))
    ours, constant = np.mean(errors, axis=0)
    what = f"Resource, mean error out of 10, {what}"
    return Result(what, f"{ours:.2f}", f"always the median: {constant:.2f}")


def update(matches, cards):
    predictor = learn(matches[1:], cards, Grid())

    def forecast(plays):
        predictor.forecast(CardCounter(predictor.game, plays), 1)

    plays = matches[0].plays
    times_s = [timed(partial(forecast, plays[:n])) for n in range(len(plays)) for _ in range(5)]
    what = "An update from the match's start, 95th percentile"
    return at_most(what, np.percentile(times_s, 95) * 1000, 5, "ms")


def command_times(bench, log, table):
    header, *rows = log.read_text(encoding="utf-8").splitlines()
    bench.work.mkdir(parents=True, exist_ok=True)
    large = bench.work / "placements_x10.csv"
    large.write_text("\n".join([header, *(f"{n}{row}" for n in range(10) for row in rows)]))
    for what, path in (("13 matches", log), ("130 matches", large)):
        seconds = timed(partial(kibitz, "opponent", path, "--cards", table))
        yield Result(f"`kibitz opponent`, {what}", duration(seconds))


def update_in_window(bench):
    """From the playhead's signal to the painted panel, through a match of Duel."""
    from window import open_window, panel_of, until

    videos = [bench.cached(f"opponent/{n}.mp4", partial(record_match, seed=n)) for n in (1, 2)]
    window = open_window(bench.project("opponent", videos, "--roi", BOARD))
    panel, playhead = panel_of(window.workspace, "opponent"), window.workspace.session.playhead
    until(lambda: panel.model.state and not panel.model.busy)

    def follow():
        window.workspace.plugins["opponent"].host.playhead_moved.emit()
        panel.repaint()

    times_s = []
    for t in np.arange(1, playhead.recording.duration_s, 2.0).tolist():
        playhead.seek(t)
        until(lambda t=t: abs(playhead.frame.t - t) < 0.2)
        times_s.append(timed(follow))
    window.close()
    return at_most("An update in the window, painted", statistics.median(times_s) * 1000, 5, "ms")
