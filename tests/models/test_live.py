from itertools import permutations

import numpy as np
import pytest

from kibitz.core.duel import painter
from kibitz.core.duel.cards import CARDS
from kibitz.core.duel.rules import Duel, Move
from kibitz.core.media.screen import Shot
from kibitz.core.media.state import state_at, view_of
from kibitz.core.media.video import Video
from kibitz.core.media.writer import Encoder
from kibitz.core.project import edits
from kibitz.core.project.events import Event
from kibitz.core.project.geometry import Rect
from kibitz.models.live.adviser import LiveAdviser
from kibitz.models.live.card_book import CardBook
from kibitz.models.live.plays import HandFrame, PlayTracker
from kibitz.models.live.recent import RecentViews
from kibitz.models.live.take import Take, finished_takes
from kibitz.models.live.watcher import Plan, Watcher
from kibitz.models.runs.checkpoints import load_run

SPOT = (100.0, 400.0)


class Table:
    """Duel at 30 frames a second, seen by a tracker."""

    def __init__(self, deck=CARDS):
        self.duel, self.tracker, self.t, self.held = (
            Duel([list(deck), list(CARDS)]),
            PlayTracker(),
            0.0,
            None,
        )
        self.wait(0.5)

    def wait(self, seconds):
        for _ in range(round(seconds * 30)):
            self.t += 1 / 30
            frame = painter.paint(self.duel, held=self.held)
            view = view_of(frame, painter.REGIONS)
            self.tracker.see(HandFrame(self.t, view.slots, view.gauge, frame))

    def drag(self, slot, to_px=SPOT):
        self.tracker.press(slot)
        self.held = painter.Held(self.duel.hand(0)[slot], SPOT)
        self.wait(0.6)
        self.tracker.release(self.t + 0.01, to_px, in_hand=False)

    def lands(self, slot):
        self.held = None
        self.duel.play(Move(0, self.duel.hand(0)[slot], 0.3, 0.8))
        return self.t + 1 / 30

    def tap(self, slot):
        self.tracker.press(slot)
        self.tracker.release(self.t, None, in_hand=True)
        self.wait(0.2)
        self.tracker.press(None)
        self.tracker.release(self.t + 0.01, SPOT, in_hand=False)


def test_a_play_is_timed_by_the_picture_even_through_a_slow_mirror():
    table = Table()
    table.drag(2)
    table.wait(0.3)
    shown_s = table.lands(2)
    table.wait(1.5)
    (play,) = table.tracker.plays
    assert (play.t, play.point_px, play.slot) == (pytest.approx(shown_s), SPOT, 2)
    assert table.tracker.unexplained == []


def test_a_refused_drop_an_unaffordable_tap_and_a_stray_click_leave_nothing():
    table = Table()
    table.drag(1)
    table.held = None
    table.wait(0.2)
    table.duel.resource[0] = 1
    table.wait(0.2)
    table.tap(0)
    table.wait(2)
    table.duel.resource[0] = 9
    table.tap(3)
    table.lands(3)
    table.wait(0.1)
    table.tracker.release(table.t, (50.0, 300.0), in_hand=False)
    table.wait(2)
    assert [(play.slot, play.point_px) for play in table.tracker.plays] == [(3, SPOT)]


def test_a_card_that_leaves_with_no_click_is_not_covered():
    table = Table()
    left_s = table.lands(1)
    table.wait(1)
    ((start, end),) = table.tracker.unexplained
    assert table.tracker.plays == []
    assert start < left_s - 2 < left_s + 1 < end


def test_cards_are_grouped_by_look_and_keep_the_name_that_they_are_given(store):
    slots = view_of(painter.paint(Duel([list(CARDS), list(CARDS)])), painter.REGIONS).slots
    book = CardBook(store.project)
    assert [book.action_for(slots[n], slots[n], None) for n in (0, 2, 0)] == [
        "card_1",
        "card_2",
        "card_1",
    ]
    project = edits.add_events(store.project, "match0", [Event(0, "card_1"), Event(0, "card_2")])
    project = edits.rename_action(project, "card_1", "fire")
    book = CardBook(project)
    assert (book.action_for(slots[0], slots[0], None), list(book.unnamed())) == ("fire", ["card_2"])
    assert project.events["match0"][0].action_id == "fire"


def test_a_take_joins_the_project_with_true_times_labels_and_coverage(store):
    pixels, rect = np.zeros((200, 140, 3), np.uint8), Rect(0, 0, 140, 200)
    take = Take(store.project, Shot(50.0, pixels, rect), store.project.settings.regions)
    for at_s in (50.0, 50.031, 58.5, 70.0):
        while not take.add_frame(Shot(at_s, pixels, rect)):
            pass
    for t in (1, 19):
        take.add_event(Event(t, "fire", 50, 50))
    take.uncover((5, 9))
    take.close()
    project = next(finished_takes(store.project)).add_to(store.project)
    recording = project.settings.recordings[-1]
    assert (project.covered(recording), recording.regions) == ([(1, 5), (9, 19)], None)
    mended = edits.add_events(project, recording.name, [Event(8, "ice")])
    assert mended.covered(recording) == [(1, 19)]
    with Video(project.video_path(recording)) as video:
        assert video.times_s == pytest.approx([0, 0.031, 8.5, 20])


class Flicker:
    """A camera that needs no screen."""

    def __init__(self):
        self.grabs = 0

    def grab(self):
        self.grabs += 1
        return Shot(
            self.grabs / 30, np.full((200, 140, 3), self.grabs, np.uint8), Rect(0, 0, 140, 200)
        )


def test_a_full_disk_ends_the_recording_but_not_the_watching(store, monkeypatch):
    write, endings, sights = Encoder.write, [], []

    def fills_up(encoder, t, pixels):
        if t > 0.3:
            raise OSError(28, "No space left on device", "the video")
        write(encoder, t, pixels)

    monkeypatch.setattr(Encoder, "write", fills_up)
    plan = Plan(store.project, record=True, states_per_s=30)
    Watcher(Flicker(), endings.append).watch(
        lambda: None if endings and len(sights) > 20 else plan, sights.append
    )
    assert endings == ["the video: No space left on device"]
    assert sights[-1].shot
    assert next(finished_takes(store.project)).arrival.duration_s > 0.1


@pytest.mark.xdist_group("trained")
def test_live_states_are_those_of_training_and_a_menu_gets_no_suggestion(trained, matches):
    run, regions = load_run(trained.project), trained.project.settings.regions
    adviser, building = (
        LiveAdviser(run.policy, run.info.display_rule(trained.project.settings)),
        RecentViews(),
    )
    with Video(matches[4]) as video:
        for t in (0.6, 0.8, 0.83, 1.0, 1.2, 1.4):
            state = building.state(t, video.frame_at(t), regions)
            advice = adviser.advise(t, video.frame_at(t), regions)
        assert np.array_equal(state.tensor(), state_at(video, regions, 1.4).tensor())
    assert (advice.act, advice.is_silenced) == (True, False)
    advice = adviser.advise(1.5, np.full((200, 140, 3), (30, 30, 160), np.uint8), regions)
    assert (advice.act, advice.is_silenced) == (False, True)


def test_every_card_is_told_from_any_grey_successor():
    for card, successor in permutations(CARDS, 2):
        others = [each for each in CARDS if each not in (card, successor)]
        table = Table([card, *others[:3], successor, *others[3:]])
        table.drag(0)
        table.duel.resource[0] = card.cost
        table.lands(0)
        table.wait(0.4)
        assert len(table.tracker.plays) == 1, (card.name, successor.name)


def test_a_card_that_is_held_when_the_match_ends_was_not_played():
    table = Table()
    table.drag(1)
    blank = np.zeros((4, 24, 24, 3), np.uint8)
    for frame in range(60):
        table.tracker.see(HandFrame(table.t + frame / 30, blank, None, blank[0]))
    assert table.tracker.plays == []


def test_no_card_is_named_after_another_that_came_before_it(store):
    book, names = CardBook(store.project), []
    for first in (0, 4):
        table = Table([*CARDS[first:], *CARDS[:first]])
        table.duel.resource[0] = 0
        slots = view_of(painter.paint(table.duel), painter.REGIONS).slots
        names += [book.action_for(slot, slot, None) for slot in slots]
    assert len(set(names)) == len(CARDS)
