from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from support import chase

from kibitz.core.errors import KibitzError
from kibitz.core.media.state import state_at
from kibitz.core.media.video import Video
from kibitz.core.progress import silent
from kibitz.core.project import edits
from kibitz.core.project.coverage import within
from kibitz.core.project.events import Event, Side
from kibitz.models.workflows.label_checks import label_problems
from kibitz.models.workflows.lessons import prepare_course
from kibitz.models.workflows.moments import MAX_BOARDS, Density


def course_of(store):
    return prepare_course(store.project, silent, validate=True)


def keep_only(store, chosen):
    gone = [e for n, e in enumerate(store.project.events["match0"]) if not chosen(n)]
    store.apply("Delete", partial(edits.remove_events, name="match0", events=gone))


def test_training_sees_the_very_frames_that_the_canvas_shows(store, matches):
    ((footage, moments),) = course_of(store).moments.items()
    with Video(matches[0]) as video:
        for move, t in zip(footage.moves, moments.states_s, strict=True):
            assert t == pytest.approx(move.t - 0.8)
            assert np.array_equal(
                footage.state(t).tensor(), state_at(video, footage.regions, t).tensor()
            )


def test_noops_come_from_covered_gaps_and_have_no_place(store):
    keep_only(store, lambda n: n < 5 or n > 14)
    course = course_of(store)
    ((footage, moments),) = course.moments.items()
    waits_s = moments.waits_s(course.density)
    assert len(waits_s) >= len(footage.moves)
    assert within(waits_s, [(2.2, 14.2), (47.2, 59.2)]).all()
    assert not within(waits_s, [(t - 1.2, t) for t in footage.releases_s]).any()
    samples = course.lessons.training
    assert np.array_equal(samples.is_placed, samples.is_move)


def test_one_recording_is_split_in_time_and_several_by_recording(store, matches, tmp_path):
    course = course_of(store)
    assert (course.lessons.training.move_count, course.lessons.held_out.move_count) == (16, 4)
    assert course.lessons.training.moves.max() < course.lessons.held_out.moves[0]

    several = chase.make_project(tmp_path / "several", matches)
    several.apply("Leave out", partial(edits.change_recording, name="match2", train=False))
    parts = course_of(several).parts.values()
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
        course_of(store)


def test_doubtful_labels_are_found(store):
    events = store.project.events["match0"]
    old = [events[3], events[8]]
    new = [
        replace(events[3], x=135),
        replace(events[8], t=events[8].t + 1),
        replace(events[12], t=events[12].t + 0.1),
    ]
    store.apply("Spoil", partial(edits.replace_events, name="match0", old=old, new=new))
    (moments,) = course_of(store).moments.values()
    problems = label_problems(moments)
    assert len(problems) == 3
    for problem, cause in zip(problems, ["outside the board", "so late", "twice"], strict=True):
        assert cause in problem


@pytest.mark.parametrize("moves", [30, 3000, 10_000, 100_000])
def test_the_frames_kept_stay_within_their_bound(moves):
    density = Density.for_moves(moves)
    a_move = (
        len(density.offsets_s) + 2 if len(density.offsets_s) > 1 else 2
    ) / density.every_nth_move
    assert density.waits_a_move > 0
    assert moves * (a_move + 2 * density.waits_a_move) <= MAX_BOARDS * 1.001
