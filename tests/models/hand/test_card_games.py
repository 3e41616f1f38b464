"""The hand, the state rule and what goes on show, on games with the signs that real ones have."""

import json
from dataclasses import replace

import numpy as np
import pytest
from support import cards, chase
from support.cards import NAMES, Game

from kibitz.core.geometry import Grid
from kibitz.core.media.state import view_of
from kibitz.core.media.video import Video
from kibitz.core.media.writer import write_video
from kibitz.core.progress import silent
from kibitz.core.project import edits
from kibitz.core.project.coverage import within
from kibitz.models import api
from kibitz.models.dataset.prepare import prepare_dataset
from kibitz.models.hand.cards import EMPTY
from kibitz.models.hand.tracker import Touch
from kibitz.models.review.adviser import Adviser
from kibitz.models.review.comparison import review
from kibitz.models.review.scan import scan_recording
from kibitz.models.runs.checkpoints import load_run
from kibitz.models.suggestions.playable import Playability
from kibitz.models.workflows.train import train

pytestmark = pytest.mark.xdist_group("cards")
CYCLING, FIXED, LINGERING = Game(drag_share=0.4), Game(fixed=True), Game(lingers=True)
BOARD_ONLY = replace(cards.REGIONS, hand=None, gauge=None)


def project_of(folder, game, regions=cards.REGIONS):
    videos = [game.write(folder / f"{seed}.mp4", seed, arena=seed) for seed in range(2)]
    return chase.make_project(folder / "project", videos, regions, grid=cards.GRID).project


def first_times(folder, game, regions=cards.REGIONS):
    dataset = prepare_dataset(project_of(folder, game, regions), silent, validate=False)
    return next(iter(dataset.splits)), dataset


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fixed")
    train(project := project_of(folder, FIXED), epochs=2)
    return project, FIXED.write(folder / "new.mp4", 7, arena=1)


@pytest.fixture(scope="module")
def cycling(tmp_path_factory):
    train(project := project_of(tmp_path_factory.mktemp("cycling"), CYCLING), epochs=1)
    return project


def test_a_cycling_hand_is_read_as_selected_held_or_empty(tmp_path):
    times, dataset = first_times(tmp_path, CYCLING)
    hands, moves = times.touches.hands, CYCLING.moves(0)
    number = [dataset.data.action_ids.index(name) for name in NAMES]
    for move in moves:
        during = hands[move.picked : move.released]
        assert (during.actions[:, move.slot] == number[move.card]).all()
        assert (
            during.touches[:, move.slot] == (Touch.HELD if move.is_drag else Touch.SELECTED)
        ).all()
        after = hands[move.released + 1]
        assert (after.actions[move.slot], after.played[0]) == (EMPTY, number[move.card])
    assert hands.is_touched.sum() == sum(move.released - move.picked for move in moves)


def test_a_fixed_hand_cools_down_without_being_held_and_a_number_is_no_gauge(tmp_path):
    times, dataset = first_times(tmp_path, FIXED)
    hands, moves = times.touches.hands, FIXED.moves(0)
    assert (hands.actions == [dataset.data.action_ids.index(name) for name in "abcd"]).all()
    for tick, ready in enumerate(hands.ready):
        cooling = FIXED.cooling_at(moves, tick)
        assert not any(ready[slot] for slot, left in cooling.items() if left > 0.1)
        assert all(ready[slot] for slot in range(4) if slot not in cooling)
    assert times.states_s == pytest.approx([(move.picked - 1) / 5 for move in moves])
    assert hands.is_touched.mean() < 0.4
    assert dataset.data.hand.gauge is None


@pytest.mark.parametrize("regions", [cards.REGIONS, BOARD_ONLY], ids=["hand", "no hand"])
@pytest.mark.parametrize("game", [CYCLING, Game(shows_selection=False, drag_share=0.65), FIXED])
def test_no_sample_shows_the_players_choice(tmp_path, game, regions):
    times, dataset = first_times(tmp_path, game, regions)
    moves = game.moves(0)
    shows = np.array([move.is_drag or game.shows_selection for move in moves])
    touched = [
        (m.picked / 5 - 1e-3, m.released / 5) for m, seen in zip(moves, shows, strict=True) if seen
    ]
    assert not within(times.boards_s(dataset.plan), touched).any()
    assert times.states_s[~shows] == pytest.approx(times.recording.releases_s[~shows] - 0.8)


def test_a_selection_changes_nothing_but_its_own_layer(cycling, tmp_path):
    hidden = replace(CYCLING, shows_selection=False)
    videos = (game.write(tmp_path / f"{n}.mp4", 7) for n, game in enumerate((CYCLING, hidden)))
    taps = [move for move in CYCLING.moves(7) if not move.is_drag]
    times_s = [(move.released - 1) / 5 for move in taps]
    for move, seen, unseen in zip(
        taps, *(api.suggest(cycling, v, times_s) for v in videos), strict=True
    ):
        assert seen.prediction.actions == pytest.approx(unseen.prediction.actions, abs=0.03)
        assert seen.prediction.acting == pytest.approx(unseen.prediction.acting, abs=0.03)
        line = seen.record(api.Ranking())["selected"]
        assert (line["action_id"], line["slot"], unseen.selected) == (
            NAMES[move.card],
            move.slot,
            None,
        )
        assert line["gy"] >= cards.GRID.rows // 2


def test_training_review_and_dataset_path_take_the_same_states(cycling, kibitz):
    run, recording = load_run(cycling), cycling.recording("0")
    video, events = cycling.video_path(recording), cycling.events["0"]
    times = next(iter(prepare_dataset(cycling, silent, validate=True).splits))
    out = kibitz("predict", cycling.folder, video, "--dataset-path", video.with_suffix(".jsonl"))[1]
    lines = [json.loads(line) for line in out.splitlines()]
    scan, rule = scan_recording(cycling, run, recording), run.info.display_rule(cycling.settings)
    compared = review(scan, scan.is_done, run, cards.BOARD, events, []).comparisons
    assert [line["t"] for line in lines] == [c.state_s for c in compared] == times.states_s.tolist()
    assert (times.states_s < times.recording.releases_s - 0.9).any()
    with Video(video) as source:
        adviser = Adviser(run.policy, source, cards.REGIONS)
        for line in lines:
            trained_on = run.policy.predict(times.observation(line["t"]))
            reviewed = adviser.at(line["t"], scan, rule)[0].prediction
            for each in (trained_on, reviewed):
                assert each.action_probs == pytest.approx(line["action_probs"], abs=1e-3)


def test_a_long_selection_thaws_the_board_alike_everywhere_and_is_never_trained_on(tmp_path, brief):
    project = project_of(tmp_path, LINGERING)
    train(project, epochs=1)
    run, recording = load_run(project), project.recording("0")
    dataset = prepare_dataset(project, silent, validate=True)
    times, moves = next(iter(dataset.splits)), LINGERING.moves(0)
    scan, rule = scan_recording(project, run, recording), run.info.display_rule(project.settings)
    video, states_s = project.video_path(recording), times.states_s.tolist()
    with Video(video) as source:
        adviser = Adviser(run.policy, source, cards.REGIONS)
        for move, t, advice in zip(
            moves, states_s, api.suggest(project, video, states_s), strict=True
        ):
            scored, (reviewed, state) = times.observation(t), adviser.at(t, scan, rule)
            board_s = t if move.released - move.picked > 20 else (move.picked - 1) / 5
            assert [scored.state.t, state.t] == pytest.approx([board_s] * 2)
            for each in (run.policy.predict(scored), reviewed.prediction):
                assert each.cells == pytest.approx(advice.prediction.cells, abs=1e-4)
    boards = np.array([load()[0] for load in dataset.data.training.loaders[::3]], float)
    far, near = boards[:, 5:20].mean(axis=(1, 2)), boards[:, -8:, :8].mean(axis=(1, 2))
    assert np.abs(far - near).max() < 10  # the far half is never red


def test_only_ready_cards_and_free_cells_go_on_show(fixed):
    project, video = fixed
    moves, shown = FIXED.moves(7), 0
    for tick, advice in enumerate(api.suggest(project, video)):
        assert advice.prediction.gauge_level is None
        assert advice.prediction.actions.min() > 0
        if move := advice.shown:
            shown += 1
            assert advice.slot_of(move.action_id) == NAMES.index(move.action_id)
            assert FIXED.cooling_at(moves, tick).get(NAMES.index(move.action_id), 0) <= 0.1
            assert move.grid_id not in [m.cell for m in moves if 0 <= tick - m.released < 90]
            assert move.grid_id >= cards.GRID.cells // 2 - cards.GRID.columns
    assert shown > 50


def test_known_costs_stand_in_for_levels_that_were_only_guessed():
    guessed = replace(
        Playability.of_everything(3, Grid()),
        gauge_needed=np.array([0.3, 0.1, np.nan]),
        is_exact=np.array([True, False, False]),
    )
    assert guessed.with_costs([3, 5, 8]).gauge_needed == pytest.approx([0.3, 0.5, 0.8])
    assert guessed.with_costs([None] * 3) is guessed


def test_a_new_arena_is_play_and_a_menu_is_not_unless_the_user_says(cycling, tmp_path, kibitz):
    run, moves = load_run(cycling), CYCLING.moves(7)
    menu = (
        np.random.default_rng(0).integers(0, 255, (7, 5, 3), np.uint8).repeat(40, 0).repeat(40, 1)
    )
    frames = [CYCLING.paint(moves, n, arena=5) for n in range(60)] + [menu] * 40
    write_video(video := tmp_path / "v.mp4", cards.SIZE, ((n / 5, f) for n, f in enumerate(frames)))
    assert all(run.policy.scenes.is_play(view_of(each, BOARD_ONLY).board) for each in frames[:60])
    _, out, warnings = kibitz("predict", cycling.folder, video, "--every", 0.2)
    lines = [json.loads(line) for line in out.splitlines()]
    assert [line["familiar"] for line in lines] == [True] * 60 + [False] * 40
    assert not any(line["act"] for line in lines[60:])
    assert "other colours" in warnings
    assert "no suggestion at 40 of 100 moments" in warnings
    assert (
        "no suggestion" not in kibitz("predict", cycling.folder, video, "--at", 15, "--anywhere")[2]
    )
    with pytest.warns(UserWarning, match="other colours"):
        overruled = api.suggest(edits.change_settings(cycling, suggest_anywhere=True), video)
    assert not any(each.is_silenced for each in overruled)


def test_predict_and_evaluate_warn_of_black_bars(cycling, tmp_path, kibitz):
    plain, boxed = CYCLING.write(tmp_path / "plain.mp4", 7), tmp_path / "boxed.mp4"
    with Video(plain) as video:
        small = (video.frame(n)[::2, ::2] for n in range(100))
        padded = (np.pad(each, ((70, 70), (50, 50), (0, 0))) for each in small)
        write_video(boxed, cards.SIZE, ((n / 5, each) for n, each in enumerate(padded)))
    chase.write_labels(boxed, [{"t": t, "x": 50, "y": 150, "action_id": "a"} for t in (4, 8)])
    assert "black bars" in kibitz("predict", cycling.folder, boxed, "--at", 3)[2]
    assert "black bars" in kibitz("evaluate", cycling.folder, boxed)[2]
    assert kibitz("predict", cycling.folder, plain, "--at", 3)[2] == ""
