import json
import os
import shutil
from dataclasses import replace
from functools import partial

import pytest
from PySide6.QtTest import QTest
from support import chase
from support.driver import LEFT

from kibitz.core.duel import painter
from kibitz.core.duel.match import record_match
from kibitz.core.duel.rules import Duel
from kibitz.core.plugins import plugin_folder
from kibitz.core.project import edits
from kibitz.core.project.events import Event, Side
from kibitz.core.project.store import ProjectStore


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lookahead")
    store = chase.make_project(
        folder, [record_match(folder / "m.mp4", 1, ticks=120)], painter.REGIONS
    )
    store.apply("Rules", partial(edits.change_settings, rules="duel"))
    return folder


@pytest.fixture
def duel(original, tmp_path):
    return ProjectStore(shutil.copytree(original, tmp_path / "copy"))


def look(kibitz, folder, *options):
    return kibitz("lookahead", folder, "m", "--at", 1, "--simulations", 60, *options)


def test_the_command_searches_plainly_until_self_play_has_trained_a_network(kibitz, duel):
    folder = duel.project.folder
    plain = json.loads(look(kibitz, folder, "--json")[1])
    assert plain["generation"] == "plain"
    assert sum(each["visits"] for each in plain["candidates"]) == 60
    hand = {card.name for card in Duel.deal(1).hand(0)}
    assert {each["action_id"] for each in plain["candidates"]} <= hand | {"__NOOP__"}
    assert "no zero network" in look(kibitz, folder, "--generation", "zero")[2]

    for _ in range(1 + ((os.cpu_count() or 1) == 1)):  # each process plays one batch of games
        assert "taught network has played" in kibitz("selfplay", folder, "--minutes", 0)[1]
    assert json.loads(look(kibitz, folder, "--json")[1])["generation"] == "taught"
    assert look(kibitz, folder)[1].split()[:3] == ["Visits", "Prior", "Win"]

    path = folder / "selfplay" / "taught.safetensors"
    plugin_folder().mkdir()
    (plugin_folder() / "mine.py").write_text("from kibitz.core.duel.turns import RULES")
    duel.apply("Rules", partial(edits.change_settings, rules="mine"))
    assert "trained for other rules" in look(kibitz, folder)[2]
    assert look(kibitz, folder, "--generation", "plain")[0] == 0
    path.write_bytes(damaged := path.read_bytes()[:-100])
    assert "damaged" in kibitz("selfplay", folder)[2]
    assert path.read_bytes() == damaged


def test_the_command_says_why_it_cannot_search(kibitz, duel):
    folder = duel.project.folder
    assert "it ends at" in kibitz("lookahead", folder, "m", "--at", 99)[2]
    theirs = [event for event in duel.project.events["m"] if event.side is Side.OPPONENT]
    duel.apply("Remove", partial(edits.remove_events, name="m", events=theirs))
    assert "label both sides" in look(kibitz, folder)[2]
    duel.undo()
    duel.apply("Rules", partial(edits.change_settings, rules="os"))
    assert "no rules plug-in named 'os'" in look(kibitz, folder)[2]


def test_the_command_follows_renames_and_ignores_what_comes_later(kibitz, duel):
    card = Duel.deal(1).hand(0)[0].name
    duel.apply("Rename", partial(edits.rename_action, action_id=card, new_id="Mine"))
    duel.apply("Add", partial(edits.add_events, name="m", events=[Event(23.5, "emote")]))
    _, output, warning = look(kibitz, duel.project.folder, "--json")
    assert "Mine" in {each["action_id"] for each in json.loads(output)["candidates"]}
    assert "drifts" in warning
    assert look(kibitz, duel.project.folder, "--at", 23)[0] == 0


def test_no_position_is_made_up_where_a_side_is_not_covered(kibitz, duel):
    duel.apply("Mark", partial(edits.mark_covered, name="m", side=Side.OPPONENT, spans=[(0, 12)]))
    assert look(kibitz, duel.project.folder, "--at", 11)[0] == 0
    assert "only as far as 12 s" in look(kibitz, duel.project.folder, "--at", 13)[2]


def test_the_panel_refines_follows_the_playhead_and_trains(user, duel, monkeypatch):
    monkeypatch.setattr("kibitz.models.analyses.lookahead.selfplay.CHECKPOINT_EVERY_S", 0)
    user.open(duel.project.folder)
    user.seek(6.0)
    view = user.open_panel("lookahead").panel.view
    user.until(lambda: view.result)
    first = view.result.simulations
    user.until(lambda: view.result.simulations > first and view.review.chances)
    assert view.result.t == 6.0
    assert [lane.title for lane in user.session.plugin_layers.lanes] == ["Win chance"]
    user.click_row(view.candidates, 1)
    user.until(lambda: user.session.plugin_layers.layers)
    assert (
        not user.workspace.grab().isNull()
        and not user.workspace.plugins["lookahead"].notice.isVisible()
    )
    user.keys("D")
    user.until(lambda: view.result and view.result.t == 7.0)

    QTest.mouseClick(view.training.button, LEFT)
    user.until((duel.project.folder / "selfplay" / "taught.safetensors").exists, 60)
    QTest.mouseClick(view.training.button, LEFT)
    user.until(lambda: view.result and view.result.generation == "taught")


@pytest.mark.xdist_group("trained")
def test_without_rules_there_are_replies_and_no_win_chance(kibitz, user, trained):
    for name, events in trained.project.events.items():
        answers = [
            replace(e, t=e.t + 0.5, action_id=f"anti-{e.action_id}", side=Side.OPPONENT)
            for e in events
        ]
        trained.apply("Answer", partial(edits.add_events, name=name, events=answers))
    output = kibitz("lookahead", trained.project.folder, "match0", "--at", 10.4, "--json")[1]
    best = json.loads(output)["candidates"][0]
    assert best["replies"][0]["action_id"] == f"anti-{best['action_id']}"
    assert "win" not in output

    user.open(trained.project.folder)
    user.seek(10.4)
    view = user.open_panel("lookahead").panel.view
    user.until(lambda: view.exchanges and view.exchanges[0].replies)
    assert view.moves.topLevelItem(0).child(0).text(0) == f"anti-{best['action_id']}"
    assert not user.session.plugin_layers.lanes
