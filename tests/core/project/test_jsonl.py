import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.core.errors import KibitzError
from kibitz.core.project.events import NOOP, Event, Side
from kibitz.core.project.jsonl import format_events, parse_event, read_events

CLEAN = (Event(1.5, "giant", 10, 20, Side.OPPONENT), Event(2, NOOP), Event(3, "7"))


def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path):
    (path := tmp_path / "e.jsonl").write_bytes(
        b'\xef\xbb\xbf{"t": 3, "action_id": 7}\r\n\r\n'
        b'{"T": "1.5", "X": "10", "Y": 20, "Action_ID": " giant", "side": "Opponent",'
        b' "by": [1]}\r\n'
        b'  \r\n{"t": 2, "x": -1, "y": -1, "action_id": "__noop__"}'
    )
    events = read_events(path)
    assert events == CLEAN
    assert json.loads(format_events(events[:1]))["by"] == [1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"t": 1, "action_id": "a"', "not JSON"),
        ("[1, 2]", "expected an object"),
        ('{"action_id": "a"}', '"t" is missing'),
        ('{"t": NaN, "action_id": "a"}', "not a number"),
        ('{"t": "1,5", "action_id": "a"}', "not a number"),
        ('{"t": -1, "action_id": "a"}', "before the first frame"),
        ('{"t": 1, "x": 4, "action_id": "a"}', '"y" is missing'),
        ('{"t": 1, "action_id": ""}', "must name the action"),
        ('{"t": 1, "action_id": "a", "side": "left"}', 'not "own" or'),
    ],
)
def test_a_bad_line_is_named_with_its_cause(line, cause, tmp_path):
    (path := tmp_path / "e.jsonl").write_text(f'{{"t": 0, "action_id": "a"}}\n\n{line}\n')
    with pytest.raises(KibitzError, match=rf"e\.jsonl, line 3: .*{cause}"):
        read_events(path)


values = st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5)


@given(st.dictionaries(st.sampled_from(["t", "x", "y", "action_id", "side", "T", "k"]), values))
def test_any_record_is_refused_or_survives_a_round_trip(record):
    try:
        event = parse_event({"t": 1, "action_id": "a", **record})
    except ValueError:
        return
    assert parse_event(json.loads(format_events([event]))) == event
