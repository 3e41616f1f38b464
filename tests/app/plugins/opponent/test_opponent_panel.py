import json
from dataclasses import replace
from functools import partial

import numpy as np
from support.grabber import go_live
from support.opponent_games import COSTS

from kibitz.app.layers.marks import pixels_of
from kibitz.core.project import edits
from kibitz.core.project.events import Event, Side
from kibitz.core.project.proposals import Proposal
from kibitz.models.analyses.opponent.validation import Validation

CARDS = ["ant", "bee", "cat", "dog", "elk", "fox"]


def deck(panel):
    state = panel.model.state
    return state and {card.action_id: card.back_in for card in state.deck}


def test_it_follows_labels_playhead_table_and_live_play(
    user, store, matches, kibitz, tmp_path, monkeypatch
):
    user.open(store.project.folder)
    dock = user.open_panel("opponent")
    panel, host = dock.panel, dock.host
    user.until(lambda: panel.model.fitted)
    assert panel.hint.isVisible()
    assert "Label the opponent's moves" in panel.hint.text()

    name = host.recording.name
    events = [Event(2.0 + 2 * n, card, 40, 50, Side.OPPONENT) for n, card in enumerate(CARDS)]
    host.apply("Label", partial(edits.add_events, name=name, events=events))
    host.apply("Cycle", partial(edits.change_settings, cycle=2))
    user.seek(7)
    assert deck(panel) == {"ant": 0, "bee": 1, "cat": 2}
    assert not panel.hint.isVisible()
    with_layer = pixels_of(user.canvas.grab().toImage())
    panel.on_video.setChecked(False)
    assert not np.array_equal(with_layer, pixels_of(user.canvas.grab().toImage()))

    user.seek(50)
    assert (deck(panel), "not labelled beyond 0:27" in panel.hint.text()) == (None, True)
    code, out, error = kibitz("opponent", host.project.folder, name, "--at", 50)
    assert (code, out, "not labelled beyond 0:27" in error) == (2, "", True)
    user.seek(7)

    (table := tmp_path / "cards.json").write_text(
        json.dumps({c: {"cost": COSTS[c]} for c in CARDS})
    )
    panel.model.validation = Validation(None, None, None)
    panel.table_menu.open_file(table)
    user.until(lambda: panel.model.state.resource)
    assert panel.model.validation is None  # it was the last model's
    panel.grab()
    printed = json.loads(kibitz("opponent", host.project.folder, name, "--at", host.t, "--json")[1])
    assert printed["resource"]["level"] == panel.model.state.resource.level
    assert printed["next"][0]["chance"] == panel.model.state.forecast.replies[0].chance

    spotted = tuple(Proposal(replace(event, t=0.0), 0.9) for event in events[3:5])
    monkeypatch.setattr(type(host), "proposals", property(lambda _: spotted))
    monkeypatch.setattr(user.session.live, "_prepare_spotter", lambda: None)
    go_live(user, monkeypatch, matches[1], ready=lambda: False)
    user.until(lambda: list(deck(panel) or ()) == ["dog", "elk"])
    panel.new_match.click()
    assert not deck(panel)
    user.session.live.stop()
    assert not dock.notice.isVisible()
