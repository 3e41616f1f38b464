import csv
import json
from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import formation_teams as teams

from kibitz.core.errors import KibitzError
from kibitz.core.project import edits
from kibitz.core.project.events import Event, Side
from kibitz.models.analyses.formation.board import positions_in_project
from kibitz.models.analyses.formation.options import FormationMethod, FormationOptions, Points
from kibitz.models.analyses.formation.sources import Positions, positions_in_file
from kibitz.models.analyses.formation.squad import Squad
from kibitz.models.analyses.formation.workflow import analyse


def left_team(folder, xy, ball):
    path = teams.save(folder / "match.csv", teams.wide_table(xy, ball))
    return analyse(positions_in_file(path), FormationOptions()).formations[0]


@pytest.fixture
def log(tmp_path):
    return teams.save(tmp_path / "a.rcg", teams.text_log(*teams.match((4, 4, 2), (3, 5, 2), 1)))


@pytest.mark.parametrize("shape", teams.SHAPES, ids=teams.name_of)
def test_each_shape_is_named(tmp_path, shape):
    found = left_team(tmp_path, *teams.match(shape, shape, seed=2, frames=1200))
    assert found.shape.name == teams.name_of(shape)
    assert tuple(map(len, found.shape.lines)) == shape


def test_players_who_swap_places_or_drop_out_change_nothing(tmp_path):
    xy, ball = teams.match((4, 3, 3), (4, 4, 2), seed=3, frames=1200)
    rng = np.random.default_rng(0)
    for part in np.split(xy, 4):
        part[:, 1:11] = part[:, 1 + rng.permutation(10)]
    xy[rng.random(xy.shape[:2]) < 0.05] = np.nan
    assert left_team(tmp_path, xy, ball).shape.name == "4-3-3"


def test_a_change_shows_and_the_match_has_the_name_held_longest(tmp_path):
    halves = teams.match((3, 5, 2), (4, 4, 2), 4, 1200), teams.match((4, 3, 3), (4, 4, 2), 5, 1800)
    found = left_team(tmp_path, *map(np.concatenate, zip(*halves, strict=True)))
    assert [each.name for each in found.intervals] == ["3-5-2", "4-3-3"]
    assert found.intervals[1].start_s == pytest.approx(120, abs=1)
    assert (found.shape.name, found.is_of_whole_match) == ("4-3-3", False)


def test_an_only_interval_has_the_name_of_the_match(log):
    for seed in range(3):
        teams.save(log, teams.text_log(*teams.match((4, 4, 2), (3, 5, 2), seed, 300)))
        for each in analyse(
            positions_in_file(log), FormationOptions(FormationMethod.PEAKS)
        ).formations:
            assert [interval.name for interval in each.intervals] == [each.shape.name]


@pytest.mark.parametrize(("moves", "names"), [(56, ["9-1"]), (80, ["one line", "5-5"])])
def test_a_boards_windows_widen_until_they_have_enough_points(tmp_path, moves, names):
    number = np.arange(moves)
    is_forward = (number >= 40) & (number // 2 % 2 == 1)
    xy = np.column_stack([0.2 + 0.6 * (number % 2), 0.9 - 0.4 * is_forward])
    squad = Squad("Own", "own", (0, -1), False, 3.0 * number, xy[:, None])
    board = Positions(tmp_path, (squad,), (1, 1), (0, 3 * moves))
    (found,) = analyse(board, FormationOptions(clusters=4, window_s=60)).formations
    assert [interval.name for interval in found.intervals] == names


def test_stoppages_do_not_count(tmp_path):
    parts = teams.match((3, 5, 2), (4, 4, 2), 4, 700), teams.match((4, 3, 3), (4, 4, 2), 5, 500)
    xy, ball = map(np.concatenate, zip(*parts, strict=True))
    text = teams.text_log(xy, ball, modes={1: "free_kick_l", 701: "play_on"})
    analysis = analyse(positions_in_file(teams.save(tmp_path / "a.rcg", text)), FormationOptions())
    assert [each.name for each in analysis.formations[0].intervals] == ["4-3-3"]


@pytest.mark.filterwarnings("error")
@given(
    frames=st.integers(1, 4),
    players=st.integers(1, 11),
    spread_m=st.sampled_from([0, 1, 20]),
    method=st.sampled_from(FormationMethod),
    clusters=st.sampled_from([None, 1, 50]),
)
def test_tiny_or_heaped_teams_get_a_name_or_a_message(
    tmp_path_factory, frames, players, spread_m, method, clusters
):
    xy = np.random.default_rng(players).normal((3, 5), spread_m, (frames, 22, 2)).round()
    xy[:, players:11] = np.nan
    path = teams.save(tmp_path_factory.getbasetemp() / "tiny.csv", teams.wide_table(xy, xy[:, 11]))
    with suppress(KibitzError):
        for each in analyse(
            positions_in_file(path), FormationOptions(method, clusters=clusters)
        ).formations:
            assert sum(map(int, each.shape.name.split("-"))) == each.squad.players


def test_the_command_names_both_teams_left_first(kibitz, log):
    code, out, _ = kibitz("formation", log, "--json")
    found = json.loads(out)["teams"]
    assert (code, [(t["name"], t["side"], t["formation"]) for t in found]) == (
        0,
        [("Reds", "left", "4-4-2"), ("Blues", "right", "3-5-2")],
    )
    assert all(0.5 < each["confidence"] <= 1 for each in found)


@pytest.mark.parametrize("method", ["peaks", "kmeans"])
def test_the_papers_recipe_reads_a_team_that_stands_in_three_groups(kibitz, tmp_path, method):
    team = np.array([(-50, 0)] + [(-35, 0)] * 5 + [(-10, 0)] * 3 + [(15, 0)] * 2)
    xy = np.random.default_rng(0).normal(np.vstack([team, -team]), 2, (100, 22, 2))
    path = teams.save(tmp_path / "a.rcg", teams.text_log(xy, xy[:, 0]))
    found = json.loads(kibitz("formation", path, "--json", "--method", method)[1])["teams"]
    assert [each["formation"] for each in found] == ["5-3-2"] * 2
    assert [each["size"] for each in found[0]["clusters"]] == [500, 300, 200]


def test_exports_keep_names_as_text_and_spare_the_input(kibitz, tmp_path, qapp):
    text = teams.long_table(*teams.match((4, 4, 2), (4, 3, 3), 1, 50)).replace("Reds", "=1+1")
    table, out, plot = teams.save(tmp_path / "a.csv", text), tmp_path / "b.csv", tmp_path / "c.png"
    assert kibitz("formation", table, "--out", out, "--plot", plot)[0] == 0
    assert {row["team"] for row in csv.DictReader(out.read_text().splitlines())} == {
        "'=1+1",
        "Blues",
    }
    assert cv2.imread(str(plot)).std() > 10
    code, _, error = kibitz("formation", table, "--out", table)
    assert (code, "is an input" in error, table.read_text()) == (2, True, text)


def test_placements_are_read_from_each_sides_own_end(store):
    name, rng = store.project.settings.recordings[0].name, np.random.default_rng(0)
    rows = {Side.OWN: [180] * 70 + [120] * 30, Side.OPPONENT: [20] * 20 + [80] * 80}
    events = [
        Event(rng.uniform(0, 59), "fire", *rng.normal((70, y), 2).tolist(), side)
        for side, ys in rows.items()
        for y in ys
    ]
    project = edits.remove_events(store.project, name, store.project.events[name])
    positions = positions_in_project(edits.add_events(project, name, events), name)
    found = analyse(positions, FormationOptions()).formations
    assert [(f.squad.side, f.shape.name) for f in found] == [("own", "7-3"), ("opponent", "2-8")]


def test_units_are_found_where_they_were_painted(store):
    (squad,) = positions_in_project(store.project, points=Points.UNITS).squads
    for move in next(iter(store.project.events.values())):
        (seen,) = squad.during((move.t + 0.01, move.t + 0.7)).points[:1]
        assert seen * 180 + 10 == pytest.approx((move.x, move.y), abs=2)
