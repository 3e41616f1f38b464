import random
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from support.duels import scripted_project
from support.noughts import Noughts

from kibitz.core.duel.cards import CARD_NAMED, CARDS
from kibitz.core.duel.players import ScriptedPlayer
from kibitz.core.duel.rules import TICK_S, Duel, Unit
from kibitz.core.duel.turns import RULES, WAIT, Turn, placed
from kibitz.core.errors import KibitzError
from kibitz.models.analyses.lookahead.candidates import candidates, regret, searched
from kibitz.models.analyses.lookahead.evaluator import LeafEvaluator
from kibitz.models.analyses.lookahead.experience import Experience, recorded, self_play
from kibitz.models.analyses.lookahead.generations import Generation
from kibitz.models.analyses.lookahead.learner import Learner
from kibitz.models.analyses.lookahead.players import by_policy, contest
from kibitz.models.analyses.lookahead.replays import matches_in
from kibitz.models.analyses.lookahead.stored_networks import fresh_network
from kibitz.models.devices import use_threads

NOUGHTS = Noughts()


@cache
def minimax(position):
    if (result := NOUGHTS.result(position)) is not None:
        return result
    best = min if NOUGHTS.to_move(position) else max
    return best(minimax(NOUGHTS.step(position, move)) for move in NOUGHTS.legal_moves(position))


def random_game(rules, seed):
    rng, position = random.Random(seed), rules.start(seed)
    while rules.result(position) is None:
        yield position
        position = rules.step(position, rng.choice(rules.legal_moves(position)))


def plays_of(tmp_path, seed):
    project = scripted_project(tmp_path, [seed])
    return matches_in(project, project.settings.recordings[0])[0].plays


def true_duel(seed, tick):
    duel, players = Duel.deal(seed), [ScriptedPlayer(side, seed) for side in (0, 1)]
    while duel.tick < tick and not duel.over:
        for move in filter(None, [player.act(duel) for player in players]):
            duel.play(move)
        duel.step()
    return duel


def test_search_agrees_with_minimax_on_tic_tac_toe():
    positions = {position for seed in range(16) for position in random_game(NOUGHTS, seed)}
    assert len(positions) > 90
    for position in sorted(positions):
        root = searched(LeafEvaluator(NOUGHTS), position, 1200)
        assert minimax(root.best.position) == minimax(position), position
        assert sum(child.visits for child in root.children) == 1200


def test_regret_is_what_a_blunder_gives_away():
    best, loss = regret(LeafEvaluator(NOUGHTS), "XX.OO....", played=8, simulations=400)
    assert best == 2 and loss > 0.85
    assert regret(LeafEvaluator(NOUGHTS), "XX.OO....", played=2, simulations=400) == (2, 0)


@pytest.mark.parametrize("generation", [Generation.TAUGHT, Generation.ZERO])
def test_self_play_learns_a_second_game(generation):
    use_threads(1)
    novice = fresh_network(NOUGHTS, generation)
    learner = Learner(novice, seed=0)
    learn = learner.imitate if generation is Generation.ZERO else learner.reinforce
    for number in range(30):
        games = 24 if generation is Generation.ZERO else 200
        learn(self_play(NOUGHTS, learner.network, generation, games, [number]), 1e-3)
    rng = np.random.default_rng(0)

    def at_random(positions):
        seen = by_policy(NOUGHTS, novice, positions)
        return replace(seen, policies=seen.legal * rng.random(seen.legal.shape))

    assert (
        contest(NOUGHTS, partial(by_policy, NOUGHTS, learner.network), at_random, range(200)).mean()
        > 0.65
    )


def test_duel_allows_every_legal_move_and_stepping_changes_no_position():
    for position in random_game(RULES, 1):
        before = position.duel.copy()
        for move in RULES.legal_moves(position)[1:]:
            assert position.duel.allows(placed(position, move))
            assert RULES.move_of(position, RULES.play_of(position, move)) == move
        RULES.step(position, RULES.quick_move(position, random.Random(0)))
        assert position.duel == before


def test_both_sides_see_a_duel_alike():
    duel = true_duel(3, 400)
    units = [u._replace(side=1 - u.side, x=1 - u.x, y=1 - u.y) for u in duel.units]
    turned = Duel(duel.decks[::-1], duel.resource[::-1], duel.towers[::-1], units, duel.tick)
    assert units and len(set(duel.towers)) > 1
    assert np.allclose(RULES.encode(Turn(duel, 0)), RULES.encode(Turn(turned, 1)), atol=1e-5)


@pytest.mark.parametrize("with_seed", [True, False])
def test_labels_replay_to_the_true_position(tmp_path, with_seed):
    plays = [play if with_seed else replace(play, extra={}) for play in plays_of(tmp_path, 4)]
    ticks = round(plays[12].t / TICK_S), 333, 550
    for tick, (duel, _) in zip(
        ticks, RULES.replay(plays, [(n * TICK_S, 0) for n in ticks]), strict=True
    ):
        true = true_duel(4, tick)
        assert duel.towers == pytest.approx(true.towers)
        assert duel.resource == pytest.approx(true.resource)
        assert set(duel.hand(0)) == set(true.hand(0))
        assert [u.health for u in duel.units] == pytest.approx([u.health for u in true.units])


def test_labels_that_cannot_have_happened_are_refused(tmp_path):
    plays = plays_of(tmp_path, 4)
    for wrong, cause in (
        ([*plays[:5], plays[4], *plays[5:]], "not in the hand"),
        ([replace(play, t=play.t / 3) for play in plays], "more than the gauge held"),
        ([replace(plays[0], action_id="giant")], "not one of Duel's cards"),
    ):
        with pytest.raises(KibitzError, match=cause):
            list(RULES.replay(wrong, [(100, 0)]))


def test_plain_search_saves_a_tower_that_is_about_to_fall():
    raider = Unit(1, CARD_NAMED["ants"], 0.75, 0.62, 45, born_tick=560)
    duel = Duel([list(CARDS), list(CARDS)], [5.0, 0.0], [400, 3, 1, 400], [raider], tick=565)
    best, *others = candidates(RULES, searched(LeafEvaluator(RULES), Turn(duel, 0), 600))
    assert best.win_chance > 0.8 and best.line[0].board_xy[0] == 0.75
    assert min(each.win_chance for each in others) < 0.5


def test_a_policy_copies_recorded_play(tmp_path):
    *examples, unseen = (recorded(RULES, plays_of(tmp_path, seed)) for seed in range(9))
    learner = Learner(fresh_network(RULES, Generation.TAUGHT), seed=0)
    for _ in range(10):
        learner.imitate(Experience.joined(examples), 2e-3)
    policies, _ = learner.network(unseen.features, unseen.legal)
    moved = unseen.moves != WAIT
    guesses = policies[moved, 1:].argmax(axis=1) + 1
    assert (guesses == unseen.moves[moved]).mean() > 0.3  # of some twenty that are legal
