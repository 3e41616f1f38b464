"""Duel without pictures: matches to learn from, and the scripted player as an opponent."""

import numpy as np

from kibitz.core.duel import painter
from kibitz.core.duel.match import event_of
from kibitz.core.duel.players import ScriptedPlayer
from kibitz.core.duel.rules import MATCH_TICKS, TICK_S, Duel
from kibitz.core.duel.turns import RULES, TURN_TICKS, WAIT, Turn, placed
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording, Settings


def scripted_project(folder, seeds):
    """The events that recording these matches would give. Self-play opens no video."""
    events = {}
    for seed in seeds:
        duel, players = Duel.deal(seed), [ScriptedPlayer(side, seed) for side in (0, 1)]
        played = events[f"duel-{seed}"] = []
        while not duel.over:
            for move in filter(None, [player.act(duel) for player in players]):
                duel.play(move)
                played.append(event_of(move, duel.tick, seed))
            duel.step()
    recordings = tuple(
        Recording(name, name, name, painter.SIZE, MATCH_TICKS * TICK_S) for name in events
    )
    folder.mkdir(parents=True, exist_ok=True)
    return Project(
        folder, Settings(regions=painter.REGIONS, rules="duel", recordings=recordings), events
    )


def against_scripted(player, seeds):
    """The player's results from both sides. It has its usual turns; the script acts every tick."""
    results = []
    for side in (0, 1):
        games = [(Duel.deal(seed), ScriptedPlayer(1 - side, seed)) for seed in seeds]
        while going := [(duel, script) for duel, script in games if not duel.over]:
            moves = [script.act(duel) for duel, script in going]
            if going[0][0].tick % (2 * TURN_TICKS) == side * TURN_TICKS:
                turns = [Turn(duel, side) for duel, _ in going]
                for turn, move in zip(turns, player(turns).policies.argmax(axis=1), strict=True):
                    if move != WAIT:
                        turn.duel.play(placed(turn, move))
            for (duel, _), move in zip(going, moves, strict=True):
                if move:
                    duel.play(move)
                duel.step()
        results += [abs(side - RULES.result(Turn(duel, side))) for duel, _ in games]
    return np.array(results)
