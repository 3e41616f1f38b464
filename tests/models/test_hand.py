from dataclasses import replace

import numpy as np
import pytest
from support.chase import make_project

from kibitz.core.duel import painter
from kibitz.core.duel.cards import CARDS
from kibitz.core.duel.match import record_match
from kibitz.core.duel.players import ScriptedPlayer
from kibitz.core.duel.rules import TICK_S, Duel
from kibitz.core.media.state import view_of
from kibitz.core.progress import silent
from kibitz.core.project.coverage import within
from kibitz.models.hand.cards import EMPTY, UNKNOWN
from kibitz.models.hand.departures import find_departures, learn_cards
from kibitz.models.hand.holds import cancelled_holds
from kibitz.models.workflows.lessons import prepare_course

DRAG_S = (0.3, 3.0)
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


def course_of(folder, duels, regions):
    return prepare_course(make_project(folder, duels, regions).project, silent, validate=False)


def test_cards_and_gauge_are_learnt_from_labels_alone(duels, tmp_path):
    course = course_of(tmp_path, duels, painter.REGIONS)
    reader, names = course.lessons.hand, course.lessons.action_ids
    for seed, resource in enumerate([1.0, 3.0, 4.0, 9.0]):
        duel = Duel.deal(seed)
        duel.resource[0] = resource
        view = view_of(
            painter.paint(duel, held=painter.Held(duel.hand(0)[3], (99, 99))), painter.REGIONS
        )
        read = reader.read(1, view.slots[None], view.gauge[None])
        cards = duel.hand(0)[:3]
        assert read.actions[0].tolist() == [*(names.index(card.name) for card in cards), EMPTY]
        assert read.playable[0, :3].tolist() == [card.cost <= resource for card in cards]
        assert read.levels[0] == pytest.approx(resource / 10, abs=0.05)
    assert len(set(reader.cards.actions.tolist())) == len(CARDS)
    noise = np.random.default_rng(0).integers(0, 256, (1, 24, 24, 3), dtype=np.uint8)
    assert reader.cards.read(noise)[0] == UNKNOWN


@pytest.mark.parametrize(("marked", "share"), [(True, 1.0), (False, 0.9)])
def test_no_sample_shows_a_held_card(duels, tmp_path, marked, share):
    regions = painter.REGIONS if marked else replace(painter.REGIONS, hand=None)
    course = course_of(tmp_path, duels, regions)
    for footage, moments in course.moments.items():
        drags = list(true_drags(int(footage.name)))
        held = [(start - 1e-3, end) for start, end in drags]
        assert (~within(moments.move_states_s(course.density).ravel(), held)).mean() >= share
        assert (~within(moments.waits_s(course.density), held)).mean() >= share
        if marked:
            assert moments.states_s == pytest.approx([min(a - 0.2, b - 0.8) for a, b in drags])


def test_an_action_may_have_two_looks_and_a_patterned_empty_slot_is_not_a_card():
    art = (
        np.random.default_rng(0)
        .integers(0, 256, (4, 6, 6, 3), dtype=np.uint8)
        .repeat(4, 1)
        .repeat(4, 2)
    )
    played, action_of = [0, 1, 2] * 5, np.array([0, 0, 1])
    track = art[[look for card in played for look in [card] * 20 + [3] * 5]]
    moves_s = np.arange(len(played)) * 5 + 4.3
    departures = find_departures(
        np.arange(len(track)) * 0.2, track[:, None], moves_s, action_of[played]
    )
    assert learn_cards(departures, 2).read(art)[0].tolist() == [0, 0, 1, EMPTY]


def test_a_card_that_comes_back_to_its_slot_was_a_cancelled_hold():
    hands = np.array([[0, 0, EMPTY, EMPTY, 0, EMPTY, 1]]).T
    assert cancelled_holds(np.arange(7.0), hands) == [(2, 4)]
