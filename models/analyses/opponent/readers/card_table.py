"""Card tables: what each card costs and is. A JSON list, a JSON object by key, or a CSV."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from kibitz.core.errors import KibitzError
from kibitz.core.project.palette import MAX_COST
from kibitz.core.storage.text import decode, read_unzipped
from kibitz.core.tables.sheet import find_column, read_sheet
from kibitz.core.tables.sheet_cells import POINT, from_text, is_missing, parse_number, plain
from kibitz.models.analyses.opponent.readers.placements import MAX_CARDS

MAX_TABLE_BYTES, MAX_FIELDS, MAX_TAG_LENGTH, MAX_ABILITY = 16 << 20, 500, 30, 1e15
NAMES = ("key", "card", "cardname", "actionid", "action", "name", "display", "sckey", "id")
KINDS = ("type", "kind", "cardtype")
COSTS = ("cost", "elixir", "elixircost", "mana")
NOT_OF_PLAY = ("description", "arena", "base", "evolvedspellssckey")

Record = Mapping[str, Any]


@dataclass(frozen=True)
class CardFacts:
    names: tuple[str, ...]
    """The first is its key. A log may use any."""
    kind: str | None = None
    cost: float | None = None
    tags: tuple[str, ...] = ()
    """What it is or has, such as "attacks: air"."""
    abilities: dict[str, float] = field(default_factory=dict)


UNLISTED = CardFacts(())


@dataclass(frozen=True)
class CardTable:
    cards: tuple[CardFacts, ...] = ()

    def __getitem__(self, name: str | None) -> CardFacts:
        """Return the card of this name, whatever its case and punctuation.

        Nothing is guessed of a card that is not listed: it is `UNLISTED`.
        """
        if name not in self._found:
            self._found[name] = self._named.get(_key(name or ""), UNLISTED)
        return self._found[name]

    @cached_property
    def _found(self) -> dict[str | None, CardFacts]:
        return {}

    @cached_property
    def _named(self) -> dict[str, CardFacts]:
        others = {_key(name): card for card in reversed(self.cards) for name in card.names[1:]}
        return others | {_key(name): card for card in self.cards for name in card.names[:1]}


def read_card_table(path: Path) -> CardTable:
    text = decode(path, read_unzipped(path, MAX_TABLE_BYTES))
    is_json = path.suffix.lower() == ".json" or text.lstrip().startswith(("[", "{"))
    cards: dict[str, CardFacts] = {}
    for place, record in _json_records(path, text) if is_json else _sheet_records(path):
        try:
            card = _card(record)
            if cards.setdefault(_key(card.names[0]), card) != card:
                raise ValueError(f"{card.names[0][:40]!r} is listed twice, differently")
        except ValueError as error:
            raise KibitzError(f"{path}, {place}: {error}") from None
        if len(cards) > MAX_CARDS:
            raise KibitzError(f"{path}: has more than the limit of {MAX_CARDS:,} cards")
    if not cards:
        raise KibitzError(f"{path}: lists no cards")
    return CardTable(tuple(cards.values()))


def _key(name: str) -> str:
    return plain(name) or name


def _json_records(path: Path, text: str) -> Iterator[tuple[str, Record]]:
    try:
        data = from_json(text)
    except ValueError as error:
        raise KibitzError(f"{path}: is not JSON: {error}") from None
    if isinstance(data, dict):
        data = next((data[key] for key in data if plain(key) in ("cards", "items")), data)
    if not isinstance(data, list | dict):
        raise KibitzError(f"{path}: lists no cards")
    keyed = data.items() if isinstance(data, dict) else ((None, each) for each in data)
    for number, (key, record) in enumerate(keyed, start=1):
        if not isinstance(record, dict):
            raise KibitzError(f"{path}, card {number}: is not an object")
        yield f"card {number}", {"key": key, **record}


def _sheet_records(path: Path) -> Iterator[tuple[str, Record]]:
    def is_header(row: Sequence[str]) -> bool:
        return all(find_column(row, *names) is not None for names in (NAMES, COSTS + KINDS))

    sheet = read_sheet(path, is_header, "a name, and a cost or a type")
    columns: dict[str, Sequence[Any]] = {}
    for n, name in enumerate(sheet.header):
        if plain(name) in COSTS or (plain(name) not in NAMES and sheet.is_numeric(n)):
            columns[name] = sheet.numbers(n).tolist()
        elif name:
            columns[name] = list(map(from_text, sheet.texts(n)))
    for row, number in enumerate(sheet.row_numbers):
        if plain(sheet.rows[row][0]) != "total":
            yield f"row {number}", {name: values[row] for name, values in columns.items()}


def _card(record: Record) -> CardFacts:
    if len(record) > MAX_FIELDS:
        raise ValueError(f"has more than the limit of {MAX_FIELDS} fields")
    fields = {
        plain(name): value
        for name, value in record.items()
        if value is not None and not is_missing(str(value))
    }

    def take(names: Sequence[str]) -> list[str]:
        return [
            str(fields.pop(name)).strip().removesuffix(".0") for name in names if name in fields
        ]

    names, kinds, costs = take(NAMES), take(KINDS), take(COSTS)
    take(NOT_OF_PLAY)
    if not names:
        raise ValueError("has no name")
    tags, abilities = [], {}
    for name, value in sorted(fields.items()):
        if isinstance(value, int | float) and not isinstance(value, bool):
            if not abs(value) <= MAX_ABILITY:
                raise ValueError(f'"{name}" is past the limit of {MAX_ABILITY:g}')
            abilities[name] = float(value)
        else:
            words = (str(each) for each in (value if isinstance(value, list) else [value]))
            tags += [f"{name}: {word.casefold()}" for word in words if len(word) <= MAX_TAG_LENGTH]
    kind = _key(kinds[0]) if kinds else None
    cost = _cost(costs[0]) if costs else None
    return CardFacts(tuple(dict.fromkeys(names)), kind, cost, tuple(tags), abilities)


def _cost(text: str) -> float:
    try:
        cost = parse_number(text, POINT)
    except ValueError:
        cost = math.nan
    if not 0 <= cost <= MAX_COST:
        raise ValueError(f"the cost is {text[:40]!r}, not a number from 0 to {MAX_COST:,}")
    return cost
