import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.core.errors import KibitzError
from kibitz.models.analyses.opponent.readers.card_table import read_card_table


def read(folder, text):
    (path := folder / "cards.txt").write_text(text, encoding="utf-8")
    return read_card_table(path)


@pytest.mark.parametrize(
    "text",
    [
        '[{"key": "ice-bat", "elixir": 2.5, "type": "Troop", "hp": 90, "moves": "air", "id": 7}]',
        '{"meta": {}, "cards": {"ice_bat": {"elixir": 2.5, "kind": "troop", "hp": 90,'
        ' "moves": ["air"]}}}',
        "Name;Cost;Type;HP;Moves\r\nIce Bat;2,5;Troop;90;Air\r\n",
    ],
)
def test_every_form_of_a_table_describes_the_same_card(tmp_path, text):
    table = read(tmp_path, text)
    card = table["ICE bat"]
    assert (card.kind, card.cost) == ("troop", 2.5)
    assert (card.tags, card.abilities) == (("moves: air",), {"hp": 90})
    assert (table["ice"].kind, table["ice"].cost) == (None, None)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[]", "lists no cards"),
        ('[{"key": "a"', "not JSON"),
        ('[{"cost": 1}]', "card 1: has no name"),
        ('[{"key": "a", "cost": -1}]', "card 1: the cost"),
        ("name,cost\na,1\nA,2", "row 3.*listed twice"),
        ("name,cost\na,lots", "row 2.*not a number"),
    ],
)
def test_a_bad_table_is_refused_with_its_place_and_cause(tmp_path, text, words):
    with pytest.raises(KibitzError, match=f"cards.txt.*{words}"):
        read(tmp_path, text)


KEYS = st.sampled_from(["cards", "key", "cost", "type", "hp"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)


@given(st.lists(st.dictionaries(KEYS, VALUES), max_size=2) | VALUES)
def test_any_json_is_read_or_refused(tmp_path_factory, data):
    with suppress(KibitzError):
        table = read(tmp_path_factory.getbasetemp(), json.dumps(data))
        assert all(card.names and (card.cost or 0) >= 0 for card in table.cards)
