import pytest

from kibitz.core.duel import painter
from kibitz.core.duel.cards import CARD_NAMED, CARDS
from kibitz.core.duel.players import ScriptedPlayer
from kibitz.core.duel.rules import Duel, Move


def play_out(seed):
    duel, players, moves = Duel.deal(seed), [ScriptedPlayer(side, seed) for side in (0, 1)], []
    while not duel.over:
        for move in filter(None, [player.act(duel) for player in players]):
            duel.play(move)
            moves.append((duel.tick, move))
        duel.step()
    return duel, moves


def test_replaying_the_moves_on_the_same_deal_gives_the_same_match():
    played, moves = play_out(3)
    replay = Duel.deal(3)
    while not replay.over:
        for _, move in (each for each in moves if each[0] == replay.tick):
            replay.play(move)
        replay.step()
    assert replay == played == play_out(3)[0]
    assert len(moves) > 20


def test_a_played_card_comes_back_after_four_others():
    for side in (0, 1):
        cards = [move.card for _, move in play_out(1)[1] if move.side == side]
        assert all(len(set(cards[n : n + 5])) == 5 for n in range(len(cards) - 4))


def test_a_copy_goes_its_own_way():
    duel = Duel([list(CARDS), list(CARDS)])
    copy = duel.copy()
    copy.play(Move(0, CARDS[1], 0.3, 0.8))
    copy.step()
    assert duel == Duel([list(CARDS), list(CARDS)]) != copy


@pytest.mark.parametrize(
    ("winner", "loser"), [("lancer", "slinger"), ("slinger", "wasps"), ("wasps", "lancer")]
)
@pytest.mark.parametrize("side", [0, 1])
def test_at_equal_cost_a_counter_wins_from_either_side(winner, loser, side):
    cards = [CARD_NAMED[name] for name in ((winner, loser) if side == 0 else (loser, winner))]
    duel = Duel([[card, *CARDS] for card in cards])
    duel.play(Move(0, cards[0], 0.25, 0.6))
    duel.play(Move(1, cards[1], 0.25, 0.4))
    while len(duel.units) == 2:
        duel.step()
    assert [unit.card.name for unit in duel.units] == [winner]


def test_a_card_that_costs_too_much_is_refused_and_drawn_grey():
    duel = Duel([list(CARDS), list(CARDS)], resource=[3.0, 3.0])
    assert not duel.allows(Move(0, CARD_NAMED["bulwark"], 0.3, 0.8))
    assert not duel.allows(Move(0, CARD_NAMED["slinger"], 0.3, 0.2))
    frame = painter.paint(duel)
    dear, cheap = (frame[round(y), round(x)] for x, y in map(painter.slot_centre, (0, 2)))
    assert len(set(dear.tolist())) == 1 < len(set(cheap.tolist()))
