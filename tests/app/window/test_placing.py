"""Clicking where the plays that the hand showed have landed."""

from functools import partial

import pytest
from PySide6.QtTest import QTest
from support import chase
from support.driver import LEFT

from kibitz.core.project import edits, proposal_edits
from kibitz.core.project.events import Event
from kibitz.core.project.proposals import Proposal


@pytest.fixture
def placing(user, tmp_path, matches):
    """The user is asked for the first of twelve clicks, among thirty plays."""
    store = chase.make_project(tmp_path / "project", matches[:1])
    name = store.project.settings.recordings[0].name
    store.apply("Clear", partial(edits.remove_events, name=name, events=store.project.events[name]))
    found = [Proposal(Event(1 + n * 0.7, "fire"), 0.99) for n in range(30)]
    store.apply("Propose", partial(proposal_edits.offer, name=name, found=found))
    user.open(store.project.folder)
    user.workspace.commands["place"].trigger()
    return user.session.proposal_reviewer


def test_a_double_click_places_one_play(user, placing):
    QTest.mouseClick(user.canvas, LEFT, pos=user.at((50, 60)))
    user.until(lambda: user.session.playhead.frame)
    QTest.mouseDClick(user.canvas, LEFT, pos=user.at((50, 60)))
    assert (len(user.saved), len(placing.to_place)) == (1, 11)


def test_placing_goes_on_after_a_card_is_renamed(user, placing):
    user.session.document.apply("Rename", lambda p: edits.rename_action(p, "fire", "flame"))
    user.workspace.commands["place"].trigger()
    user.click((50, 60))
    user.session.document.apply("Rename", lambda p: edits.rename_action(p, "flame", "blaze"))
    placing.go(1)
    user.workspace.commands["place"].trigger()
    user.click((60, 70))
    assert [event.action_id for event in user.saved] == ["blaze", "blaze"]


def test_after_enough_clicks_the_banner_offers_to_place_the_others(user, placing):
    placing.stop()
    for proposal in placing.pending[:12]:
        placing.show(proposal)
        user.click((50, 60))
    placing.stop()
    assert user.workspace.next_step.button.text() == "Place the others"
