"""Duel's eight cards. Distances are in board heights."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    """A card's type, which decides what it counters."""

    HEAVY = "heavy"
    RANGED = "ranged"
    SWARM = "swarm"
    SPELL = "spell"


BEATS = {Kind.HEAVY: Kind.RANGED, Kind.RANGED: Kind.SWARM, Kind.SWARM: Kind.HEAVY}


@dataclass(frozen=True, slots=True)
class Card:
    name: str
    kind: Kind
    cost: int
    health: float
    damage: float
    """Per second; for a spell, dealt once."""
    reach: float
    speed: float
    """In board heights per second."""

    def beats(self, other: "Card") -> bool:
        return BEATS.get(self.kind) is other.kind


CARDS = (
    Card("bulwark", Kind.HEAVY, 5, health=190, damage=13, reach=0.06, speed=0.030),
    Card("lancer", Kind.HEAVY, 3, health=95, damage=12, reach=0.07, speed=0.042),
    Card("slinger", Kind.RANGED, 3, health=55, damage=13, reach=0.15, speed=0.040),
    Card("sage", Kind.RANGED, 4, health=70, damage=18, reach=0.17, speed=0.034),
    Card("ants", Kind.SWARM, 2, health=45, damage=14, reach=0.06, speed=0.050),
    Card("wasps", Kind.SWARM, 3, health=60, damage=20, reach=0.06, speed=0.056),
    Card("hounds", Kind.SWARM, 4, health=95, damage=20, reach=0.06, speed=0.064),
    Card("meteor", Kind.SPELL, 3, health=0, damage=65, reach=0.10, speed=0.0),
)
CARD_NAMED = {card.name: card for card in CARDS}
