"""Plays from the hand, with no labels: finding them, grouping their cards, and clicks on them."""

import json
import shutil
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from support import cards, chase
from support.cards import NAMES, Game

from kibitz.core.desktop.screen import Screenshot
from kibitz.core.duel import painter
from kibitz.core.duel.cards import CARDS
from kibitz.core.duel.rules import Duel, Move
from kibitz.core.geometry import Rect
from kibitz.core.media.state import view_of
from kibitz.core.media.video import Video
from kibitz.core.media.video_facts import VideoFacts
from kibitz.core.progress import silent
from kibitz.core.project import edits, proposal_edits
from kibitz.core.project.events import Event
from kibitz.core.project.jsonl import read_events
from kibitz.core.project.proposals import Proposal
from kibitz.core.project.store import open_project
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.dataset.plays import cards_of, plays_in
from kibitz.models.dataset.reading import read_ahead
from kibitz.models.hand import card_book
from kibitz.models.hand.card_book import CardBook
from kibitz.models.hand.looks import Looks
from kibitz.models.hand.plays import find_plays
from kibitz.models.hand.slot_count import guess_slots
from kibitz.models.live.clicks import labelled
from kibitz.models.live.recording import LiveRecording, finished_recordings
from kibitz.models.workflows.propose import propose_for_all
from kibitz.models.workflows.recordings import InspectedVideo, add_videos
from kibitz.models.workflows.split_card import split_card

CYCLING, FIXED = Game(drag_share=0.5, turns=12), Game(fixed=True, turns=12)


def plays_of(frames, regions):
    views = [view_of(frame, regions) for frame in frames]
    found = find_plays(np.array([v.slots for v in views]), np.array([v.gauge for v in views]))
    return [(play.tick, play.slot) for play in found if play.confidence >= 0.5]


def unlabelled(folder, game, count=2):
    videos = [game.write(folder / f"{seed}.mp4", seed, arena=seed) for seed in range(count)]
    for video in videos:
        video.with_suffix(".jsonl").unlink()
    return chase.make_project(folder / "project", videos, cards.REGIONS, grid=cards.GRID)


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.mark.parametrize("game", [CYCLING, FIXED], ids=["cycling", "fixed"])
def test_every_play_is_found_and_its_card_has_one_name_in_all_recordings(tmp_path, kibitz, game):
    folder = unlabelled(tmp_path, game).project.folder
    found, moves = lines_of(kibitz("propose", folder)[1]), game.moves(0) + game.moves(1)
    assert [line["t"] for line in found] == pytest.approx([move.released / 5 for move in moves])
    assert {(line["x"], line["y"]) for line in found} == {(-1, -1)}
    names = {(line["action_id"], move.card) for line, move in zip(found, moves, strict=True)}
    assert len(names) == len(dict(names)) == len({move.card for move in moves})
    assert open_project(folder).events == {"0": (), "1": ()}

    again = lines_of(kibitz("propose", folder, tmp_path / "1.mp4")[1])
    assert [line["action_id"] for line in again] == [line["action_id"] for line in found[12:]]
    assert "Saved 24 label(s)" in kibitz("propose", folder, "--accept")[2]
    assert [event.t for event in open_project(folder).events["1"]] == [e["t"] for e in again]
    assert "has no marked recording with a video that awaits labels" in kibitz("propose", folder)[2]


def test_labels_name_the_cards_and_say_how_far_to_trust_the_hand(tmp_path, kibitz):
    video = CYCLING.write(tmp_path / "0.mp4", 0)
    labels = lines_of(video.with_suffix(".jsonl").read_text())
    chase.write_labels(video, [{"t": each["t"], "action_id": each["action_id"]} for each in labels])
    project = chase.make_project(tmp_path / "p", [video], cards.REGIONS).project
    _, out, said = kibitz("propose", project.folder, CYCLING.write(tmp_path / "1.mp4", 1, arena=1))
    assert [line["action_id"] for line in lines_of(out)] == [
        NAMES[m.card] for m in CYCLING.moves(1)
    ]
    assert "On 12 labels that it had not learnt from, reading the hand found 100%" in said


def test_one_stray_label_does_not_rename_a_card(tmp_path):
    project = unlabelled(tmp_path, CYCLING).project
    project = propose_for_all(project, silent).add_to(project)
    first = proposal_edits.pending(project, "0")[0].event
    project = edits.rename_action(project, first.action_id, "knight")
    project = edits.add_events(project, "0", [Event(first.t + 0.4, "zap")])
    offered = {p.event.action_id for p in propose_for_all(project, silent).proposals["1"]}
    assert ("knight" in offered, "zap" in offered) == (True, False)


def test_accepting_one_card_of_a_combination_leaves_the_other(store):
    both = [Proposal(Event(4.0, "hog", 50, 50), 0.9), Proposal(Event(4.6, "zap", 53, 52), 0.95)]
    project = proposal_edits.offer(replace(store.project, events={"match0": ()}), "match0", both)
    project = proposal_edits.accept(project, "match0", {both[0]: both[0].event})
    assert proposal_edits.pending(project, "match0") == both[1:]


def test_two_books_side_by_side_keep_both_their_cards(store):
    books = CardBook(store.project), CardBook(store.project)
    assert [book.add(art) for book, art in zip(books, cards.ART, strict=False)] == [0, 1]


def test_proposing_outlives_a_deleted_cache_and_a_video_of_another_shape(tmp_path, matches):
    project = unlabelled(tmp_path, CYCLING, count=1).project
    project = add_videos(
        project, [InspectedVideo(replace(VideoFacts.at(matches[0]), frame_size=(400, 100)))]
    )
    before = propose_for_all(project, silent)
    shutil.rmtree(project.folder / ".cache")
    assert propose_for_all(project, silent) == before
    assert (len(before.proposals["0"]), "No board is marked on match0" in before.accuracy) == (
        12,
        True,
    )


def duel_frames(duel, script):
    """Each step of the script lasts three ticks: a slot that is held, played, or left alone."""
    for held, played in script:
        if played is not None:
            duel.play(Move(0, duel.hand(0)[played], 0.3, 0.8))
        card = None if held is None else painter.Held(duel.hand(0)[held], (100.0, 400.0))
        yield from [painter.paint(duel, held=card)] * 3


def test_a_card_that_is_put_back_or_held_when_the_match_ends_is_no_play():
    duel, rest = Duel([list(CARDS), list(CARDS)]), (None, None)
    duel.resource[0] = 9
    script = [
        rest,
        rest,
        (1, None),
        (1, None),
        rest,
        rest,
        (2, None),
        (None, 2),
        rest,
        rest,
        (0, None),
    ]
    frames = list(duel_frames(duel, script))
    assert plays_of([*frames, *[np.zeros_like(frames[0])] * 30], painter.REGIONS) == [(21, 2)]


def test_every_card_is_told_from_any_grey_successor():
    for card, successor in permutations(CARDS, 2):
        others = [each for each in CARDS if each not in (card, successor)]
        duel = Duel([[card, *others[:3], successor, *others[3:]], list(CARDS)])
        duel.resource[0] = card.cost
        frames = duel_frames(duel, [(None, None), (None, None), (0, None), (None, 0), (None, None)])
        assert plays_of(frames, painter.REGIONS) == [(9, 0)], (card.name, successor.name)


def test_no_card_is_taken_for_another_even_in_grey(store):
    book = CardBook(store.project)
    for first in (0, 4):
        duel = Duel([[*CARDS[first:], *CARDS[:first]], list(CARDS)])
        duel.resource[0] = 0
        for slot in view_of(painter.paint(duel), painter.REGIONS).slots:
            assert book.find(slot) is None
            book.add(slot)


def test_a_card_first_seen_in_grey_gets_its_colours_and_is_known_when_raised(tmp_path):
    project = unlabelled(tmp_path, CYCLING, count=1).project
    recording = CachedRecording.of(project, project.recording("0"))
    play, book = plays_in(recording)[0], CardBook(project)
    book.add(Looks(play.look[None]).greyed().pictures[0].astype(np.uint8))
    assert cards_of(recording, [play], book) == [0]
    assert not book.is_greyer(0, play.look)
    assert book.find(np.roll(play.look, -3, axis=0)) == 0


def test_two_cards_that_were_taken_for_one_can_be_split(tmp_path, monkeypatch):
    project = unlabelled(tmp_path, CYCLING, count=1).project
    monkeypatch.setattr(card_book, "SAME_UNNAMED", -1.0)  # so that all look alike
    CardBook(project).add(cards.ART[0])
    project = propose_for_all(project, silent).add_to(project)
    assert {p.event.action_id for p in proposal_edits.pending(project, "0")} == {"card_1"}
    split_card(project, "card_1", silent)
    project = propose_for_all(project, silent).add_to(project)
    assert {p.event.action_id for p in proposal_edits.pending(project, "0")} == {"card_1", "card_2"}


def test_cards_that_were_merged_can_be_split_again(tmp_path):
    project = unlabelled(tmp_path, CYCLING, count=1).project

    def cards_proposed():
        offered = propose_for_all(project, silent).add_to(project)
        return offered, [p.event.action_id for p in proposal_edits.pending(offered, "0")]

    project, apart = cards_proposed()
    project = edits.rename_action(project, "card_2", "card_1")
    assert len(set(cards_proposed()[1])) == len(set(apart)) - 1
    split_card(project, "card_1", silent)
    assert (
        len(set(zip(cards_proposed()[1], apart, strict=True)))
        == len(set(cards_proposed()[1]))
        == len(set(apart))
    )


def played(store, frames, clicks):
    """The take that these frames and clicks make, with its labels."""
    shots = [
        Screenshot(tick / 5, frame, Rect(0, 0, *cards.SIZE)) for tick, frame in enumerate(frames)
    ]
    take = LiveRecording(store.project, shots[0], cards.REGIONS, label=True)
    for shot in shots:
        while not take.add_frame(shot):
            pass
    for click in clicks:
        take.add_click(click)
    take.close()
    return labelled(store.project, next(finished_recordings(store.project)), silent)


def test_a_click_where_something_else_appears_never_gives_a_wrong_place(store):
    moves = CYCLING.moves(0)[:6]
    frames = [CYCLING.paint(moves, tick) for tick in range(140)]
    clicks = [(move.released / 5 - 0.05, *cards.place_of(move)) for move in moves]
    for move, early_s, (x, y) in ((moves[1], 0.5, (30, 30)), (moves[4], 0.05, (120, 30))):
        place_x, place_y = map(round, cards.place_of(move))
        piece = frames[move.released][place_y - 8 : place_y + 8, place_x - 8 : place_x + 8]
        for frame in frames[move.released :]:
            frame[y - 8 : y + 8, x - 8 : x + 8] = piece
        clicks.append((move.released / 5 - early_s, x, y))
    done = played(store, frames, sorted(clicks))
    assert [event.point_px for event in done.inspected.labels.events] == [
        None if move is moves[4] else cards.place_of(move) for move in moves
    ]
    assert "1 had two clicks at once" in done.summary


def test_the_clicks_are_kept_when_the_hand_shows_no_play(store):
    done = played(store, [CYCLING.paint([], 0)] * 20, [(1.0, 30, 40), (2.0, 50, 60)])
    (kept,) = store.project.folder.glob("notes/clicks/*.jsonl")
    assert [(e.t, e.x, e.y) for e in read_events(kept)] == [(1, 30, 40), (2, 50, 60)]
    assert not done.inspected.labels.events
    assert str(kept) in done.summary


@pytest.mark.parametrize("game", [CYCLING, FIXED], ids=["cycling", "fixed"])
def test_a_click_is_a_label_only_if_the_hand_confirms_it(store, game):
    moves, clicks = game.moves(0)[:6], []
    for move in moves:
        clicks.append((move.released / 5 - 1.9, 30, 30))
        if move is not moves[3]:
            clicks.append((move.released / 5 - 0.05, *cards.place_of(move)))
        clicks += [(move.released / 5 - 0.02, 120, 40), (move.released / 5 + 0.9, 50, 50)]
    done = played(store, [game.paint(moves, tick) for tick in range(140)], clicks)
    clicked = [move for move in moves if move is not moves[3]]
    assert [event.t for event in done.inspected.labels.events] == pytest.approx(
        [m.released / 5 for m in clicked], abs=0.06
    )
    assert [event.point_px for event in done.inspected.labels.events] == [
        *map(cards.place_of, clicked)
    ]
    ((start, end),) = done.uncovered
    assert start < moves[3].released / 5 < end
    assert done.summary.startswith("Saved 5 play(s). 18 other click(s) played no card. 1 play(s)")


def test_the_slots_are_counted_in_a_row_and_in_a_column():
    for frame, hand in (
        (CYCLING.paint([], 0), cards.HAND),
        (painter.paint(Duel.deal(0)), painter.REGIONS.hand),
    ):
        row = frame[hand.y : hand.bottom, hand.x : hand.right]
        assert [guess_slots(each) for each in (row, np.hstack([row, row]), row.swapaxes(0, 1))] == [
            4,
            8,
            4,
        ]


def test_once_a_recording_is_read_no_job_decodes_it_again(tmp_path, kibitz, monkeypatch, brief):
    project = unlabelled(tmp_path, replace(CYCLING, turns=20), count=1).project
    read_ahead(project, silent)
    frames, decoded = Video.frames, []

    def counted(video, numbers):
        decoded.extend(numbers := list(numbers))
        return frames(video, numbers)

    monkeypatch.setattr(Video, "frames", counted)
    for command in (
        ("propose", project.folder, "--accept"),
        ("train", project.folder, "--epochs", 1),
        ("predict", project.folder, tmp_path / "0.mp4", "--every", 0.2),
        ("phases", project.folder),
    ):
        assert kibitz(*command)[0] == 0
    assert len(decoded) < 30  # `predict` looks at a few whole frames, for black bars


def test_the_book_gets_no_second_copy_of_a_picture_that_it_has(tmp_path):
    project = unlabelled(tmp_path, CYCLING, count=1).project
    recording, book = CachedRecording.of(project, project.recording("0")), CardBook(project)
    play = plays_in(recording)[0]
    badly_cut = replace(play, look=np.roll(play.look, 6, axis=1))
    assert cards_of(recording, [play], book) == [0]
    assert book.find(badly_cut.look) is None
    assert cards_of(recording, [badly_cut], book) == [0]
