from dataclasses import replace

import numpy as np
import pytest
from support.chase import make_project

from kibitz.core.duel import painter
from kibitz.core.duel.cards import CARDS
from kibitz.core.duel.match import record_match
from kibitz.core.duel.players import ScriptedPlayer
from kibitz.core.duel.rules import TICK_S, Duel, Move
from kibitz.core.media.state import view_of
from kibitz.core.progress import silent
from kibitz.core.project.coverage import within
from kibitz.models.dataset.prepare import prepare_dataset
from kibitz.models.hand.cards import EMPTY, UNKNOWN, CardReader
from kibitz.models.hand.departures import find_departures, learn_cards
from kibitz.models.hand.discovery import discover_cards, one_look_a_card
from kibitz.models.hand.gauge import RefillMeter
from kibitz.models.hand.reader import HandReader
from kibitz.models.hand.tracker import HandTracker

DRAG_S = (0.3, 3.0)
ART = np.random.default_rng(0).integers(0, 256, (4, 6, 6, 3), np.uint8).repeat(4, 1).repeat(4, 2)
pytestmark = pytest.mark.xdist_group("duels")


@pytest.fixture(scope="module")
def duels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("duels")
    return [record_match(folder / f"{seed}.mp4", seed, drag_s=DRAG_S) for seed in (1, 2)]


def true_drags(seed):
    duel, players = Duel.deal(seed), [ScriptedPlayer(side, seed, DRAG_S) for side in (0, 1)]
    while not duel.over:
        drag = players[0].drag
        for move in filter(None, [player.act(duel) for player in players]):
            duel.play(move)
            if move.side == 0:
                yield drag.pickup_tick * TICK_S, drag.release_tick * TICK_S
        duel.step()


def dataset_of(folder, duels, regions):
    return prepare_dataset(make_project(folder, duels, regions).project, silent, validate=False)


def test_cards_and_gauge_are_learnt_from_labels_alone(duels, tmp_path):
    dataset = dataset_of(tmp_path, duels, painter.REGIONS)
    reader, names = dataset.data.hand, dataset.data.action_ids
    for seed, resource in enumerate([1.0, 3.0, 4.0, 9.0]):
        duel = Duel.deal(seed)
        duel.resource[0] = resource
        view = view_of(
            painter.paint(duel, held=painter.Held(duel.hand(0)[3], (99, 99))), painter.REGIONS
        )
        read = HandTracker(reader).follow(np.zeros(1), view.slots[None], view.gauge[None])
        cards = duel.hand(0)[:3]
        assert read.actions[0].tolist() == [*(names.index(card.name) for card in cards), EMPTY]
        assert read.ready[0, :3].tolist() == [card.cost <= resource for card in cards]
        assert read.levels[0] == pytest.approx(resource / 10, abs=0.05)
    assert len(set(reader.cards.actions.tolist())) == len(CARDS)
    noise = np.random.default_rng(0).integers(0, 256, (1, 24, 24, 3), dtype=np.uint8)
    assert reader.cards.action_of(noise[0]) == UNKNOWN


@pytest.mark.parametrize(("marked", "share"), [(True, 1.0), (False, 0.9)])
def test_no_sample_shows_a_held_card(duels, tmp_path, marked, share):
    regions = painter.REGIONS if marked else replace(painter.REGIONS, hand=None)
    dataset = dataset_of(tmp_path, duels, regions)
    for times in dataset.splits:
        drags = list(true_drags(int(times.recording.name)))
        held = [(start - 1e-3, end) for start, end in drags]
        assert (~within(times.move_states_s(dataset.plan).ravel(), held)).mean() >= share
        assert (~within(times.waits_s(dataset.plan), held)).mean() >= share
        if marked:
            assert times.states_s == pytest.approx([min(a - 0.2, b - 0.8) for a, b in drags])


def test_an_action_may_have_two_looks_and_a_patterned_empty_slot_is_not_a_card():
    played, action_of = [0, 1, 2] * 5, np.array([0, 0, 1])
    track = ART[[look for card in played for look in [card] * 20 + [3] * 5]]
    moves_s = np.arange(len(played)) * 5 + 4.3
    departures = find_departures(
        np.arange(len(track)) * 0.2, track[:, None], moves_s, action_of[played]
    )
    assert list(map(learn_cards(departures, 2).action_of, ART)) == [0, 0, 1, EMPTY]


def test_a_card_that_comes_back_to_its_slot_was_held_and_not_played():
    empty = np.full_like(ART[0], 40)
    reader = HandReader(CardReader(ART[:2], np.array([0, 1])), drags=True)
    slots = np.array([ART[0], empty, empty, ART[0], empty, ART[1]])[:, None]
    hands = HandTracker(reader).follow(np.arange(6) * 0.2, slots, None)
    assert hands.is_touched.tolist() == [False, True, True, False, True, False]
    assert hands.played[:, 0].tolist() == [EMPTY] * 5 + [0]


def test_a_colourless_card_is_not_another_greyed_out_nor_is_the_next_card_in_a_slot():
    duel, slots = Duel.deal(1), []
    for _ in range(10):  # each card is played as soon as it lights up
        card = min(duel.hand(0), key=lambda each: each.cost)
        for resource, ticks in ((0, 12), (card.cost, 2)):
            duel.resource[0] = resource
            slots += [view_of(painter.paint(duel), painter.REGIONS).slots] * ticks
        duel.play(Move(0, card, 0.5, 0.8))
    cards = discover_cards(slots := np.array(slots))
    assert len(set(one_look_a_card(cards, cards.read(slots).looks).tolist())) == len(CARDS)


def test_a_card_that_mostly_arrives_selected_is_still_one_card():
    raised = np.roll(ART[0], -2, axis=0)
    cards = CardReader(np.array([ART[0], ART[1], raised]), np.full(3, UNKNOWN))
    slot = [0, 0, 0, 2, 2, EMPTY, *[1, 1, EMPTY, 2, 2, EMPTY, 0, 0, 0, EMPTY] * 3]
    assert one_look_a_card(cards, np.array(slot)[:, None]).tolist() == [0, 1, 0]


@pytest.mark.parametrize("frames_per_s", [5, 30])
def test_the_refill_rate_follows_a_change_of_pace_whatever_is_spent(frames_per_s):
    meter, level, rates = RefillMeter(), 0.0, {}
    for frame in range(80 * frames_per_s):
        t = frame / frames_per_s
        level = (level + (0.03 if t < 40 else 0.06) / frames_per_s) % 0.5
        rates[t] = meter.follow(t, level)
    assert np.isnan(rates[2])
    assert [rates[39], rates[79]] == pytest.approx([0.03, 0.06], rel=0.1)
    assert np.isnan(meter.follow(200, level))
