from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from support import chase, stones

from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Grid
from kibitz.core.media.state import state_at
from kibitz.core.media.video import Video
from kibitz.core.progress import CancelledError
from kibitz.core.project import edits
from kibitz.core.project.events import Event, Side
from kibitz.core.project.jsonl import read_events
from kibitz.models import api
from kibitz.models.policy.samples import Mirror
from kibitz.models.runs import store as runs
from kibitz.models.runs.checkpoints import load_run, read_checkpoint
from kibitz.models.suggestions.prediction import ScoreMode
from kibitz.models.workflows.evaluate import evaluate
from kibitz.models.workflows.train import train

uses_trained = pytest.mark.xdist_group("trained")


def last_of(store, number):
    return read_checkpoint(store.project, runs.run_folder(store.project, number) / runs.LAST)[0]


@uses_trained
def test_it_learns_what_where_and_when_on_a_match_that_it_never_saw(trained, matches):
    card = evaluate(trained.project, load_run(trained.project), matches[4:])
    figures = {name: row.model.value for name, row in card.rows.items()}
    assert figures["action_top1"] >= 0.95
    assert figures["error_px"] <= 4
    assert figures["announced"] >= 0.85
    assert figures["false_alarms_per_min"] <= 2
    assert "beats guessing on what to play, where and when" in card.verdict


@uses_trained
def test_play_that_was_trained_on_is_never_scored(trained):
    run = load_run(trained.project)
    seen = next(part for part in run.info.recordings if part.trained)
    with pytest.raises(KibitzError, match="trained on it"):
        evaluate(
            trained.project, run, [trained.project.video_path(trained.project.recording(seen.name))]
        )
    assert evaluate(trained.project, run).rows == runs.read_scorecard(run.path.parent).rows


@uses_trained
def test_only_the_mirror_that_keeps_the_rule_is_used(trained):
    assert load_run(trained.project).info.mirrors == (Mirror.LEFT_RIGHT,)


@uses_trained
def test_a_copy_of_a_training_video_is_not_scored_either(trained, matches, tmp_path):
    run = load_run(trained.project)
    seen = next(each.name for each in run.info.recordings if each.trained)
    copy = chase.copy_of(matches[0].with_stem(seen), tmp_path / "copy.mkv")
    with pytest.raises(KibitzError, match=f"the same footage as {seen}"):
        evaluate(trained.project, run, [copy])
    assert (
        evaluate(trained.project, run, [chase.copy_of(matches[4], tmp_path / "new.mkv")]).moves
        == 18
    )


def test_it_learns_a_game_in_which_nothing_moves_between_turns(tmp_path):
    videos = [stones.write_match(tmp_path / f"{seed}.mp4", seed) for seed in range(5)]
    store = chase.make_project(tmp_path / "project", videos[:4], stones.REGIONS, grid=stones.GRID)
    train(store.project, epochs=4)
    run = load_run(store.project)
    with Video(videos[4]) as video:
        state = state_at(video, store.project.settings.regions, stones.ANSWERED_S - 0.8)
    assert np.abs(state.tensor()[6:]).mean() < 0.002
    assert evaluate(store.project, run, videos[4:]).rows["both_top1"].model.value >= 0.85


def test_an_action_with_no_label_is_never_suggested(store, matches, brief):
    store.apply(
        "Label",
        partial(edits.add_events, name="match0", events=[Event(1, "air", side=Side.OPPONENT)]),
    )
    train(store.project, epochs=1)
    [advice] = api.suggest(store.project, matches[4], [1.4])
    assert advice.prediction.action_probs["air"] == 0
    for mode in ScoreMode:
        assert {move.action_id for move in advice.prediction.moves(999, mode)} == {"fire", "ice"}


def test_a_lopsided_game_gets_no_mirror(tmp_path, shorten):
    shorten(25)
    videos = [chase.write_match(tmp_path / f"{n}.mp4", n, answer_px=(35, 70)) for n in range(3)]
    store = chase.make_project(tmp_path / "project", videos)
    card = train(store.project, epochs=5).scorecard
    assert load_run(store.project).info.mirrors == ()
    assert card.rows["within_one_cell_top1"].model.value >= 0.9


def test_a_seed_repeats_a_run_even_across_a_stop(store, brief):
    def stop_after_two(epochs):
        if len(epochs) == 2:
            raise CancelledError

    train(store.project, epochs=3, seed=5)
    with pytest.raises(CancelledError):
        train(store.project, epochs=3, seed=5, on_epoch=stop_after_two)
    assert (load_run(store.project).number, len(load_run(store.project, 2).info.epochs)) == (1, 2)
    assert train(store.project, resume=True).number == 2
    train(store.project, epochs=3, seed=6)
    assert last_of(store, 1).digest == last_of(store, 2).digest != last_of(store, 3).digest


def test_a_finished_run_is_left_whole_until_its_further_training_finishes(store, brief):
    def stop(_):
        raise CancelledError

    train(store.project, epochs=1)
    before = load_run(store.project)
    with pytest.raises(CancelledError):
        train(store.project, epochs=2, resume=True, on_epoch=stop)
    assert load_run(store.project).digest == before.digest
    assert runs.read_scorecard(before.path.parent)
    train(store.project, resume=True)
    assert len(load_run(store.project).info.epochs) == 3
    assert not (before.path.parent / runs.RESUMED).exists()


@uses_trained
def test_a_run_never_suggests_an_action_that_was_merged_away_or_removed(trained, matches):
    times_s = [event.t - 0.8 for event in read_events(matches[4].with_suffix(".jsonl"))[:6]]
    apart = api.suggest(trained.project, matches[4], times_s)
    assert {each.shown.action_id for each in apart} == {"fire", "ice"}
    merged = edits.rename_action(trained.project, "ice", "fire")
    for one, both in zip(apart, api.suggest(merged, matches[4], times_s), strict=True):
        assert both.prediction.action_probs.keys() == {"__NOOP__", "fire"}
        assert both.prediction.grid_probs == pytest.approx(one.prediction.grid_probs, abs=1e-5)
        assert (both.shown.action_id, both.shown.grid_id) == ("fire", one.shown.grid_id)
    removed = edits.change_settings(merged, actions=trained.project.settings.actions[:1])
    moves = (each.prediction.moves(99) for each in api.suggest(removed, matches[4], times_s))
    assert {move.action_id for each in moves for move in each} == {"fire"}
    assert not load_run(trained.project).suits(merged)


def test_there_is_no_best_and_no_scorecard_without_validation(store, brief):
    assert train(store.project, epochs=1, validate=False).scorecard is None
    assert sorted(p.name for p in runs.run_folder(store.project, 1).iterdir()) == [
        runs.LAST,
        runs.INFO,
    ]


def test_a_resumed_run_takes_in_a_new_action_and_keeps_its_split(store, brief):
    train(store.project, epochs=1)
    before = load_run(store.project).info
    store.apply("Label", partial(edits.add_events, name="match0", events=[Event(0.9, "air")]))
    assert "no air" in runs.differences(store.project, before)
    train(store.project, epochs=1, resume=True)
    after = load_run(store.project).info
    assert (after.actions, len(after.epochs)) == (("fire", "ice", "air"), 2)
    assert after.recordings == before.recordings


def test_a_learning_curve_ends_at_the_scorecard(store, brief):
    card = train(store.project, epochs=1, with_curve=True).scorecard
    assert [point.labels for point in card.learning_curve] == [4, 8, 16]
    assert card.learning_curve[-1].action == card.rows["action_top1"].model.value


@uses_trained
def test_a_run_keeps_its_own_grid_and_follows_a_renamed_action(trained):
    fire = trained.project.settings.actions[0]
    project = edits.change_action(trained.project, "fire", replace(fire, id="flame"))
    run = load_run(project := edits.change_settings(project, grid=Grid(3, 3)))
    assert (run.policy.grid, run.policy.action_ids) == (Grid(6, 9), ("flame", "ice"))
    assert "6x9 grid" in runs.differences(project, run.info)


@uses_trained
@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:-200] + bytes(200)])
def test_a_damaged_checkpoint_is_refused(trained, damage):
    path = runs.checkpoint_path(trained.project)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(KibitzError, match=r"best\.safetensors: damaged"):
        load_run(trained.project)
