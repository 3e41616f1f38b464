"""Whose move each row of a label file is."""

from collections.abc import Mapping
from dataclasses import replace

from kibitz.core.formats.label_actions import action_columns
from kibitz.core.formats.label_choices import AmbiguousError, Reading, listed
from kibitz.core.formats.label_rows import Rows
from kibitz.core.names import folded
from kibitz.core.project.events import Side
from kibitz.core.tables.columns import Column, with_stems
from kibitz.core.tables.sheet_cells import NO, YES, is_missing, plain

COLUMNS = (
    *("side", "team", "player", "subject", "who", "whose", "owner", "actor", "playedby"),
    *("teamname", "teamid", "playername", "playerid", "playerside"),
    *("faction", "teamcolor", "teamcolour", "playercolor", "playercolour"),
)
OWN = ("own", "me", "self", "mine", "my", "i", "us", "we", "ally", "friendly", "nofocalsubject")
OPPONENT = ("opponent", "enemy", "opp", "them", "foe", "rival")
WORDS = dict.fromkeys(OWN, Side.OWN) | dict.fromkeys(OPPONENT, Side.OPPONENT)
IN_FLAGS = ("move", "play", "action", "card", "side", "team")
NOT_WHO = {"target", "against", "on", "to", "half", "zone", "winner", "note", "comment"}
"""In a column with such a word, a side's name does not say who moved."""
NUMBERS = ("t", "time", "x", "y")
OTHER = {Side.OWN: Side.OPPONENT, Side.OPPONENT: Side.OWN}


def sides_of(rows: Rows, reading: Reading) -> tuple[list[Side], Column | None]:
    """Return each row's side, and the column that said so in as many words, if one did."""
    stems = (*COLUMNS, *(() if rows.is_own_format else ("color", "colour")))
    named = [each for each in with_stems(rows.columns, *stems) if rows.values(each)]
    given = {folded(name): Side.OWN for name in reading.choices.own}
    given |= {folded(name): Side.OPPONENT for name in reading.choices.opponent}

    def read(column: Column, meanings: Mapping[str, Side]) -> list[Side]:
        return [meanings.get(row.text(column), Side.OWN) for row in rows]

    for column in [*named, *(each for each in rows.columns if given and each.stem not in NUMBERS)]:
        if given.keys() & set(map(folded, values := rows.values(column))):
            rest = Side.OPPONENT if reading.choices.own else Side.OWN
            meanings = {v: given.get(folded(v)) or WORDS.get(plain(v), rest) for v in values}
            return read(column, meanings), column if column.stem == "side" else None
    if not (named and named[0].stem == "side" and not _meanings(rows, named[0])):
        for column in [*named, *rows.columns]:
            if meanings := _meanings(rows, column):
                return read(column, meanings), column
    if not named:
        return [Side.OWN] * len(rows.rows), None
    column = next((each for each in named if len(rows.values(each)) > 1), named[0])
    values = rows.values(column)
    if len({row.text(column) for row in rows}) == 1 and column.stem != "side" and not given:
        reading.note(f"its only {column.name}, {values[0]!r:.60}, is taken to be you")
        return [Side.OWN] * len(rows.rows), None
    choices = reading.choices
    answers = {each: replace(choices, own=(each,)) for each in values}
    answers["all of them"] = replace(choices, own=tuple(values))
    answers["none of them"] = replace(choices, opponent=tuple(values))
    raise AmbiguousError(
        f'{rows.path}: its "{column.name}" is {listed(values)}. Which is you?',
        "--own NAME, or --opponent NAME",
        answers,
    )


def _meanings(rows: Rows, column: Column) -> dict[str, Side]:
    """Return the side that each value means; nothing unless they are all plain words for one."""
    words: Mapping[str, Side] = WORDS
    flag = "".join(word for word in column.words if word not in IN_FLAGS).removeprefix("is")
    if flagged := flag != "i" and WORDS.get(flag):  # as in is_opponent or my_move; not an index
        words = dict.fromkeys(YES, flagged) | dict.fromkeys((*NO, ""), OTHER[flagged])
    elif NOT_WHO & {*column.words} or column in action_columns([column]):
        return {}
    if not all(is_missing(text := row.text(column)) or plain(text) in words for row in rows):
        return {}
    values = [each for each in rows.values(column) if not is_missing(each)]
    is_telling = flagged or column.stem in COLUMNS or {*map(plain, values)} & {*OPPONENT}
    if not (values and is_telling):
        return {}
    return {each: words[plain(each)] for each in ("", *values) if plain(each) in words}
