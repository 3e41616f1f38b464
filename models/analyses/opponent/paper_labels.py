"""The paper's labels for a card and for a place."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.geometry import Point
from kibitz.models.analyses.opponent.readers.card_table import CardTable

BRIDGE_X, BRIDGE_REACH = 0.2, (0.15, 0.125)
"""The paper gives these only as a picture: a bridge's distance from the edge, and how far across
and along the board is near it."""
MAX_TAGS, MAX_ABILITIES, MAX_KINDS = 100, 12, 20


def place_bits(facing_xy: Point | None) -> Floats:
    """Return the paper's four bits for a place, or NaN if there is no place.

    With the player's end at the bottom, they are: on its side of the river, in the right lane, in
    the back of that half, near a bridge.
    """
    if facing_xy is None:
        return np.full(4, np.nan)
    x, y = facing_xy
    from_bridge = abs(min(x, 1 - x) - BRIDGE_X), abs(y - 0.5)
    near = from_bridge[0] <= BRIDGE_REACH[0] and from_bridge[1] <= BRIDGE_REACH[1]
    return np.array([y >= 0.5, x >= 0.5, from_bridge[1] > 0.25, near], float)


class CardColumns:
    """A card as a row: its type and tags, then its cost and commonest abilities.

    Those are numbers from 0 to 1 if `numeric`, and otherwise three binary properties each: low,
    middling or high. A card that the table does not describe has only its name for a tag.
    """

    def __init__(self, cards: CardTable, seen: Collection[str], *, numeric: bool) -> None:
        self.cards, self._numeric = cards, numeric
        names = sorted(seen)
        self.kinds = _commonest([card.kind for card in cards.cards if card.kind], MAX_KINDS)
        self._tags = _commonest([tag for name in names for tag in self._tags_of(name)], MAX_TAGS)
        abilities = [each for name in names for each in self._abilities_of(name)]
        self._known = {
            ability: [each[ability] for each in map(self._abilities_of, names) if ability in each]
            for ability in _commonest(abilities, MAX_ABILITIES)
        }
        self._rows: dict[str | None, Floats] = {}
        self.width = len(self.of(None))

    def type_bits(self, name: str | None) -> Floats:
        """Return the card's type, one-hot, or NaN if it is not known."""
        kind = self.cards[name].kind
        bits = np.array([kind == each for each in self.kinds], float)
        return bits if bits.any() else bits * np.nan

    def of(self, name: str | None) -> Floats:
        if name not in self._rows:
            tags, abilities = self._tags_of(name), self._abilities_of(name)
            row: list[float] = [tag in tags for tag in self._tags]
            for ability, known in self._known.items():
                value = abilities.get(ability)
                if self._numeric:
                    row.append((value or 0) / (max(map(abs, known)) or 1))
                else:
                    third = None if value is None else np.mean(np.less(known, value)) * 3 // 1
                    row += [third == 0, third == 1, third in (2, 3)]
            self._rows[name] = np.array(row, float)
        return self._rows[name]

    def _tags_of(self, name: str | None) -> list[str]:
        card = self.cards[name]
        return [f"type: {card.kind}", *card.tags] if card.kind or card.tags else [f"name: {name}"]

    def _abilities_of(self, name: str | None) -> dict[str, float]:
        card = self.cards[name]
        return card.abilities if card.cost is None else {"cost": card.cost, **card.abilities}


def _commonest(values: list[str], most: int) -> list[str]:
    return [value for value, _ in Counter(values).most_common(most)]
