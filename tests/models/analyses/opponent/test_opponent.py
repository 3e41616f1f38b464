import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from support.opponent_games import COSTS, NAMES, TABLE, as_csv, match

from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Grid, Rect, Regions
from kibitz.core.project import edits
from kibitz.core.project.events import Event, Side
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import UNKNOWN_ACTION, Proposal
from kibitz.core.project.settings import Recording, Settings
from kibitz.models.analyses.opponent import paper
from kibitz.models.analyses.opponent import report as opponent_report
from kibitz.models.analyses.opponent import workflow as opponent
from kibitz.models.analyses.opponent.choice import ChoiceSets, fit_weights
from kibitz.models.analyses.opponent.counting import CardCounter
from kibitz.models.analyses.opponent.folds import folds_of
from kibitz.models.analyses.opponent.game import Game, Income, learn_game
from kibitz.models.analyses.opponent.live import LiveMatch
from kibitz.models.analyses.opponent.paper_labels import CardColumns, place_bits
from kibitz.models.analyses.opponent.project_cards import fill_palette
from kibitz.models.analyses.opponent.project_logs import logs_of, moment_in
from kibitz.models.analyses.opponent.readers.card_table import CardTable
from kibitz.models.analyses.opponent.readers.placements import MatchLog, Placement
from kibitz.models.analyses.opponent.validation import validate
from kibitz.models.analyses.opponent.workflow import (
    fit_opponent,
    learn_opponent,
    likely_replies,
    state_of,
)

BOARD = Rect(0, 0, 100, 100)
MATCHES = [match(seed) for seed in range(6)]
GAME = Game(TABLE, cycle=4, deck=8, income=Income((1.0,), cap=10, usual_cost=3))


def project_of(folder, *recordings):
    """Each recording is a list of matches, which start 100 s apart."""
    project = Project(folder, Settings(regions=Regions(BOARD)))
    for number, logs in enumerate(recordings):
        spans = tuple((100.0 * n, 100.0 * n + 90) for n in range(len(logs)))
        recording = Recording(f"r{number}", "", "", BOARD.size, 100.0 * len(logs), matches=spans)
        events = [
            Event(start_s + p.t, p.card, *BOARD.to_pixels(p.board_xy), list(Side)[p.side])
            for (start_s, _), log in zip(spans, logs, strict=True)
            for p in log.plays
        ]
        project = edits.add_events(edits.add_recording(project, recording), recording.name, events)
    return project


def replies(project, t, card="cat", x_px=25, model=None):
    recording = project.recording("r0")
    model = model or learn_opponent(project, recording)
    return likely_replies(model, project, recording, t, Event(t, card, x_px, 72))


def test_a_choice_of_two_is_logistic_regression():
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    options = rng.normal(size=(200, 2, 3))
    chosen = (options @ [2, -1, 0] + rng.gumbel(size=(200, 2))).argmax(axis=1)
    ours = fit_weights(
        ChoiceSets(options.reshape(-1, 3), np.full(200, 2), chosen), np.zeros(3), 2.0
    )
    peer = LogisticRegression(C=0.5, fit_intercept=False).fit(options[:, 1] - options[:, 0], chosen)
    assert ours == pytest.approx(peer.coef_[0], abs=0.01)


@pytest.mark.parametrize("cycle", [2, 4, 6])
def test_the_cycle_and_deck_are_learnt_though_some_plays_are_missed(cycle):
    rng = np.random.default_rng(0)
    logs = [match(seed, cycle, 60).plays for seed in range(6)]
    spotted = [MatchLog("", tuple(p for p in plays if rng.random() > 0.04)) for plays in logs]
    game = learn_game(spotted, TABLE)
    assert (game.cycle, game.deck) == (cycle, 8)


def test_a_game_without_a_cycle_is_not_given_one_unless_it_is_set():
    cards = np.random.default_rng(0).choice(NAMES, 300)
    logs = [MatchLog("", tuple(Placement(t, 0, card) for t, card in enumerate(cards)))]
    assert learn_game(logs, TABLE).cycle == 0
    assert learn_game(logs, TABLE, cycle=3).cycle == 3


def test_the_income_is_what_a_player_who_spends_it_all_earns():
    costs = np.cumsum([COSTS[card] for card in NAMES * 8])
    plays = tuple(Placement(t, 0, card) for t, card in zip(costs / 0.5, NAMES * 8, strict=True))
    assert learn_game([MatchLog("", plays)], TABLE).income.per_s == pytest.approx(
        [0.5] * 7, abs=0.07
    )


def test_an_unknown_card_leaves_the_resource_unsure_until_it_must_be_full():
    counter = CardCounter(GAME, [Placement(2, 1, "hen")])
    assert (counter.players[1].resource.level, counter.players[1].resource.unsure) == (
        5 + 2 - 6,
        False,
    )
    counter.see(Placement(5, 1, "yak"))
    assert counter.players[1].resource.at(10).unsure
    assert not counter.players[1].resource.at(20).unsure


def test_a_card_that_is_back_too_soon_shows_that_a_play_was_missed():
    cards = ["ant", "bee", "cat", "dog", "elk", "bee"]  # the real game had fox before the last
    player = CardCounter(GAME, [Placement(9 * t, 1, c) for t, c in enumerate(cards)]).players[1]
    assert player.ages["ant"] == 6
    assert player.resource.unsure


def test_habits_are_found_whichever_end_a_side_plays_from():
    mixed = [match(seed, upside_down=seed % 3 == 0) for seed in range(6)]
    scores = validate(folds_of(mixed, [], 3), TABLE, Grid())
    assert scores.next_action.plays == 6 * 2 * (20 - 8)
    assert scores.next_action.top1 > 0.6 > 0.25 > scores.next_action.baselines["majority"].top1
    assert scores.next_cell.top1 > 0.8


def test_no_fold_scores_what_it_learns_from():
    for fold in folds_of(MATCHES, [], 4):
        assert sorted([*fold.learnt, *fold.held_out], key=MATCHES.index) == MATCHES
    for fold in folds_of(MATCHES[:1], [], 4):
        assert fold.learnt[0].plays[-1].t < fold.from_s


def test_a_play_is_scored_before_it_or_any_at_its_time_is_seen():
    counter, plays = (
        CardCounter(GAME),
        [Placement(t, n % 2, "ant") for n, t in enumerate([1, 2, 2, 3])],
    )
    seen = [sum(player.turns for player in counter.players) for _ in counter.walk(plays)]
    assert seen == [0, 1, 1, 3]


@pytest.mark.parametrize("matches_in_recording", [1, 2])
def test_no_prediction_depends_on_a_later_play(tmp_path, matches_in_recording):
    other_end = match(99, cycle=1, upside_down=True).plays[15:]
    changed = replace(MATCHES[0], plays=MATCHES[0].plays[:15] + other_end)
    one, other = (
        project_of(tmp_path, [first, *MATCHES[1:matches_in_recording]], MATCHES[2:4])
        for first in (MATCHES[0], changed)
    )
    assert replies(one, 31) == replies(other, 31)
    assert replies(one, 51) != replies(other, 51)


def test_a_reply_answers_the_supposed_card_in_its_lane(tmp_path):
    project = project_of(tmp_path, MATCHES[:1], [match(seed, cycle=0) for seed in range(1, 9)])
    model = pickle.loads(pickle.dumps(learn_opponent(project, project.recording("r0"))))
    for card, x_px, answer in [("ant", 25, "bee"), ("elk", 75, "fox")]:
        best = replies(project, 1, card, x_px, model)[0]
        assert best.action_id == answer
        assert best.board_xy == pytest.approx((x_px / 100, 0.28), abs=0.01)


def test_a_gap_in_the_labels_teaches_nothing_and_ends_the_forecast(tmp_path):
    kept = tuple(p for p in MATCHES[0].plays if p.side == 0 or not 24 < p.t < 60)
    project = project_of(tmp_path, [MatchLog("", kept)], MATCHES[1:3])
    (log,) = logs_of(project, project.recording("r0"))
    assert [max(p.t for p in log.plays if p.side == side) for side in (0, 1)] == [78, 24]
    unlabelled = project_of(tmp_path, [MatchLog("", kept[:1])], MATCHES[1:3])
    uncounted = [replies(project, t) == replies(unlabelled, t) for t in (30, 50, 70)]
    assert uncounted == [False, True, True]


def test_an_untaught_model_learns_the_rules_again_only_after_a_play(tmp_path, monkeypatch):
    project, calls = project_of(tmp_path, MATCHES[:1]), []
    model = fit_opponent(project, recording := project.recording("r0"))
    monkeypatch.setattr(opponent, "learn_game", lambda *args: calls.append(args) or GAME)
    for t in (30.1, 30.5, 31, 32.5):
        state_of(model, moment_in(project, recording, t))
    assert len(calls) == 2


def test_a_lone_match_is_too_little_to_learn_replies_from(tmp_path):
    with pytest.raises(KibitzError, match="in another match"):
        replies(project_of(tmp_path, MATCHES[:1]), 30)


def test_live_moves_are_the_likely_ones_since_the_last_menu_or_silence():
    def spotted(t, card, confidence=0.9):
        return Proposal(Event(t, card, side=Side.OPPONENT), confidence)

    moves = [spotted(1, "ant"), spotted(40, "bee"), spotted(42, "cat", 0.2)]
    moves += [spotted(40.8, "bee"), spotted(44, UNKNOWN_ACTION)]
    live = LiveMatch()
    for t in range(56):
        live.see(t, in_play=t not in (41, 42) and t < 46)
    assert [play.card for play in live.moment(moves, None, 55).plays] == ["bee", None]
    live.see(56, in_play=True)
    assert [play.card for play in live.moment([*moves, spotted(57, "dog")], None, 58).plays] == [
        "dog"
    ]


def test_a_table_fills_the_palette_and_keeps_what_the_user_typed(tmp_path):
    project = edits.add_actions(Project(tmp_path), ["Bee", "cat", "yak"])
    project = edits.change_action(project, "cat", replace(project.settings.actions[1], cost=9))
    filled = fill_palette(project, TABLE, add_cards=True).settings.actions
    costs = {action.id.lower(): action.cost for action in filled}
    assert costs == {**COSTS, "cat": 9, "yak": None}
    assert len(filled) == 9


def test_the_papers_place_bits():
    assert place_bits((0.2, 0.55)).tolist() == [1, 0, 0, 1]
    assert place_bits((0.9, 0.1)).tolist() == [0, 1, 1, 0]


def test_single_inputs_pair_each_play_of_a_run_with_the_reply_and_nested_ones_the_whole_run():
    turns = [(0, "ant"), (0, "hen"), (1, "fox"), (1, "bee"), (0, "yak")]
    log = MatchLog("", tuple(Placement(t, *turn) for t, turn in enumerate(turns)))
    columns = CardColumns(TABLE, NAMES, numeric=True)
    single, nested = (paper.samples_of([log], columns, 5, depth) for depth in (1, 3))
    assert (len(single.inputs), len(nested.inputs)) == (4, 2)
    inputs, types = nested.of("type", paper.Period.ALL)  # yak has no type, so it is no answer
    assert types.tolist() == [[kind == "big" for kind in columns.kinds]]
    assert inputs[0, : 2 * single.inputs.shape[1]].tolist() == [
        *single.inputs[1],
        *single.inputs[0],
    ]


def test_the_papers_figures_are_subset_accuracy_and_micro_f1():
    from sklearn.metrics import accuracy_score, f1_score

    true, guess = np.random.default_rng(0).integers(0, 2, (2, 50, 4))
    figures = paper.figures([(true[:20], guess[:20]), (true[20:], guess[20:])])
    assert figures.accuracy == accuracy_score(true, guess)
    assert figures.f1 == pytest.approx(f1_score(true, guess, average="micro"))


def test_the_command_scores_a_log_and_runs_the_nine_scenarios(kibitz, tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "TREES", 3)
    monkeypatch.setattr(paper, "EPOCHS", 2)
    monkeypatch.setattr(opponent_report, "PAPER_FOLDS", 2)
    (log := tmp_path / "log.csv").write_text(as_csv(MATCHES[:3]))
    rows = (f"{name},{TABLE[name].kind},{COSTS[name]}\n" for name in NAMES[1:])
    (cards := tmp_path / "cards.csv").write_text("name,type,cost\n" + "".join(rows))
    code, out, err = kibitz("opponent", log, "--cards", cards, "--paper", "--json")
    report = json.loads(out)
    assert (code, report["cycle"], report["unknown_cards"]) == (0, 4, ["ant"])
    assert "no cost is known for ant" in err
    assert "".join(each["scenario"] for each in report["paper"]) == "ABCDEFGHI" * 2
    lanes = report["paper"][9]["test"]
    assert lanes["forest"]["accuracy"] > lanes["majority"]["accuracy"]
    assert all(each["test"]["forest"]["f1"] <= 1 for each in report["paper"])


def test_a_log_too_short_to_score_is_refused():
    inputs = opponent_report.ScoringInput("log.csv", [match(0, plays=1)], CardTable(), Grid())
    with pytest.raises(KibitzError, match=r"log\.csv: has too little"):
        opponent_report.assess(inputs)
