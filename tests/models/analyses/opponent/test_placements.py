from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import opponent_games as games

from kibitz.core.errors import KibitzError
from kibitz.models.analyses.opponent.readers.placements import Placement, read_placements

PLAYS = (Placement(1.5, 0, "ice-bat", (0.25, 0.75)), Placement(62.0, 1, "ogre", (0.5, 0.125)))
HEADER = "battle_id,t,side,card,x,y,ability\n"


def read(folder, text, **options):
    (path := folder / "log.csv").write_text(text, encoding="utf-8")
    return read_placements(path, **options)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (
            HEADER + "a,1.5,team,ice-bat,0.25,0.75,False\na,9,team,_ability,0.5,0.5,True\n"
            "a,62,opponent,ogre,0.5,0.125,False",
            {},
        ),
        (
            "side,time,isAbilily,card_name,x,y\nred,1240,0,ogre,9000,4000\nred,1300,1,ogre,,\n"
            "blue,30,0,ice-bat,4500,24000",
            {},
        ),
        (
            "\ufeffMy games\n\nTime;Side;Card;X;Y\r\n0:01,5;Own;ice-bat;0,25;0,75\r\n"
            "1:02;Opponent;ogre;0,5;0,125",
            {},
        ),
        (
            "Time (ms),side,card,pos_x,pos_y\n1500,us,ice-bat,.25,.75\n9000,us,NOOP,,\n"
            "62000,them,ogre,.5,.125",
            {},
        ),
        (
            "tick,player,card,x,y\n15,ann,ice-bat,2,6\n620,bob,ogre,4,1",
            {"board": (8, 8), "ticks_per_s": 10},
        ),
    ],
)
def test_every_form_of_a_log_gives_the_same_plays(tmp_path, text, options):
    assert [match.plays for match in read(tmp_path, text, one_match=True, **options)] == [PLAYS]


def test_a_card_that_is_not_named_stays_unknown_and_spellings_are_merged(tmp_path):
    (match,) = read(
        tmp_path, "t,side,card\n1,a,ice-bat\n2,a,\n3,a,Ice Bat\n4,a,ice-bat", one_match=True
    )
    assert [play.card for play in match.plays] == ["ice-bat", None, "ice-bat", "ice-bat"]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("", "has 0 plays"),
        ("a,soon,own,ogre,0,0,0", "row 2.*not a number"),
        ("a,,own,ogre,0,0,0", "row 2: needs a time"),
        ("a,1,own,ogre,9,16,0", "row 2.*--board"),
        ("a,1,own,ogre,0,0,maybe", "row 2.*not true or false"),
        ("a,1,p,ogre,0,0,0\na,2,q,ogre,0,0,0\na,3,r,ogre,0,0,0", "row 4.*third side"),
    ],
)
def test_a_bad_log_is_refused_with_its_place_and_cause(tmp_path, rows, words):
    with pytest.raises(KibitzError, match=f"log.csv.*{words}"):
        read(tmp_path, HEADER + rows)


CELLS = st.sampled_from(["", "0", "1", "0.5", "-1", "9000", "1e999", "own"]) | st.text(max_size=3)


@given(st.lists(st.lists(CELLS, min_size=5, max_size=7), max_size=4))
def test_any_rows_are_read_or_refused(tmp_path_factory, rows):
    with suppress(KibitzError):
        for match in read(tmp_path_factory.getbasetemp(), HEADER + "\n".join(map(",".join, rows))):
            assert all(0 <= each <= 1 for play in match.plays for each in play.board_xy or ())


def test_a_log_that_names_no_match_is_not_taken_for_one(tmp_path):
    text = games.as_csv(games.match(seed, plays=20) for seed in range(2))
    with pytest.raises(KibitzError, match=r"names no match.*battle_id, match_id.*--one-match"):
        read(tmp_path, text.replace("battle_id", "replay_tag"))


@pytest.mark.parametrize("column", range(1, 6))
@pytest.mark.parametrize("reverse", [False, True])
def test_a_lone_match_may_be_sorted_by_any_column(tmp_path, column, reverse):
    log = games.match(0, plays=300)
    header, *rows = games.as_csv([log]).replace("battle_id", "note").splitlines()
    rows.sort(key=lambda row: row.split(",")[column], reverse=reverse)
    assert [each.plays for each in read(tmp_path, "\n".join([header, *rows]), one_match=True)] == [
        log.plays
    ]
