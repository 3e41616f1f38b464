from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from support import chase

from kibitz.core.errors import KibitzError
from kibitz.core.media.state import state_at
from kibitz.core.media.video import Video
from kibitz.core.media.writer import write_video
from kibitz.core.progress import silent
from kibitz.core.project import edits
from kibitz.core.project.coverage import within
from kibitz.core.project.events import Event, Side
from kibitz.models.dataset.label_checks import label_problems
from kibitz.models.dataset.prepare import prepare_dataset
from kibitz.models.dataset.sample_times import MAX_BOARDS, SamplingPlan


def dataset_of(store):
    return prepare_dataset(store.project, silent, validate=True)


def keep_only(store, chosen):
    gone = [e for n, e in enumerate(store.project.events["match0"]) if not chosen(n)]
    store.apply("Delete", partial(edits.remove_events, name="match0", events=gone))


def test_training_sees_the_very_frames_that_the_canvas_shows(store, matches):
    (times,) = dataset_of(store).splits
    recording = times.recording
    with Video(matches[0]) as video:
        for move, t in zip(recording.moves, times.states_s, strict=True):
            assert t == pytest.approx(move.t - 0.8)
            assert np.array_equal(
                recording.state(t).tensor(), state_at(video, recording.regions, t).tensor()
            )


def test_noops_come_from_covered_gaps_and_have_no_place(store):
    keep_only(store, lambda n: n < 5 or n > 14)
    dataset = dataset_of(store)
    (times,) = dataset.splits
    recording = times.recording
    waits_s = times.waits_s(dataset.plan)
    assert len(waits_s) >= len(recording.moves)
    assert within(waits_s, [(2.2, 14.2), (47.2, 59.2)]).all()
    assert not within(waits_s, [(t - 1.2, t) for t in recording.releases_s]).any()
    samples = dataset.data.training
    assert np.array_equal(samples.is_placed, samples.is_move)


def test_one_recording_is_split_in_time_and_several_by_recording(store, matches, tmp_path):
    dataset = dataset_of(store)
    assert (dataset.data.training.move_count, dataset.data.held_out.move_count) == (16, 4)
    assert dataset.data.training.moves.max() < dataset.data.held_out.moves[0]

    several = chase.make_project(tmp_path / "several", matches)
    several.apply("Leave out", partial(edits.change_recording, name="match2", train=False))
    parts = dataset_of(several).splits.values()
    assert "match2" not in [part.name for part in parts]
    assert sorted((bool(p.trained), bool(p.held_out)) for p in parts) == [
        (False, True),
        *[(True, False)] * 3,
    ]


def test_too_few_labels_are_told_how_many_more_and_the_opponents_do_not_count(store):
    keep_only(store, lambda n: n < 7)
    store.apply(
        "Label",
        partial(edits.add_events, name="match0", events=[Event(1, "ice", side=Side.OPPONENT)]),
    )
    with pytest.raises(KibitzError, match="label 3 more"):
        dataset_of(store)


def test_doubtful_labels_are_found(store):
    events = store.project.events["match0"]
    old = [events[3], events[8]]
    new = [
        replace(events[3], x=135),
        replace(events[8], t=events[8].t + 1),
        replace(events[12], t=events[12].t + 0.1),
    ]
    store.apply("Spoil", partial(edits.replace_events, name="match0", old=old, new=new))
    (times,) = dataset_of(store).splits
    problems = label_problems(times)
    assert len(problems) == 3
    for problem, cause in zip(problems, ["outside the board", "so late", "twice"], strict=True):
        assert cause in problem


@pytest.mark.parametrize("moves", [30, 3000, 10_000, 100_000])
def test_the_frames_kept_stay_within_their_bound(moves):
    plan = SamplingPlan.for_moves(moves)
    a_move = (len(plan.offsets_s) + 2 if len(plan.offsets_s) > 1 else 2) / plan.every_nth_move
    assert plan.waits_a_move > 0
    assert moves * (a_move + 2 * plan.waits_a_move) <= MAX_BOARDS * 1.001


def test_a_slow_game_still_has_waiting_frames(tmp_path):
    write_video(
        video := tmp_path / "slow.mp4",
        chase.SIZE,
        ((t, np.zeros((200, 140, 3), np.uint8)) for t in range(600)),
    )
    moves = [Event(t, "fire", 50, 50) for t in (*range(10, 411, 40), 590)]
    project = edits.add_events(chase.make_project(tmp_path / "p", [video]).project, "slow", moves)
    assert project.covered(project.recording("slow")) == [(10, 410)]
    samples = prepare_dataset(project, silent, validate=False).data.training
    assert (~samples.is_move).sum() >= 3 * len(moves)


def relabel(store, name, chosen, action_of):
    old = [e for n, e in enumerate(store.project.events[name]) if chosen(n)]
    new = [replace(event, action_id=action_of(event.action_id)) for event in old]
    store.apply("Relabel", partial(edits.replace_events, name=name, old=old, new=new))


def test_validation_takes_no_deck_and_no_rare_action_from_training(tmp_path, matches):
    store = chase.make_project(tmp_path, matches[:2])
    relabel(store, "match1", lambda _: True, "other {}".format)
    relabel(store, "match0", lambda n: n == 18, lambda _: "rare")
    data = dataset_of(store).data
    trained, held_out = (
        np.bincount(each.actions[each.is_move], minlength=5)
        for each in (data.training, data.held_out)
    )
    assert (trained > 0).all()
    assert (trained >= held_out).all()
    assert data.held_out.move_count == 7


def test_a_match_with_a_copy_in_the_project_is_not_held_out(tmp_path, matches):
    copies = [
        chase.copy_of(match, tmp_path / f"copy{n}.mkv") for n, match in enumerate(matches[:2])
    ]
    store = chase.make_project(tmp_path / "project", [*matches[:3], *copies])
    assert [each.name for each in dataset_of(store).splits.values() if each.held_out] == ["match2"]
