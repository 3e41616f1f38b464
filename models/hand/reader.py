"""All that is known of one game's hand and gauge, and that knowledge as named arrays."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kibitz.models.hand.cards import CardReader
from kibitz.models.hand.gauge import GaugeReader
from kibitz.models.hand.pickups import PickupLooks


@dataclass(frozen=True, eq=False)
class HandReader:
    """All that has been learnt of how one game shows its hand and gauge."""

    cards: CardReader = field(default_factory=CardReader)
    gauge: GaugeReader | None = None
    drags: bool = False
    """Whether a card may leave its slot before it is released."""
    carry_s: float = 0.0
    """How long a card may be held once its slot is at rest again, where a pickup only flashes."""

    @property
    def shows_selection(self) -> bool:
        return self.cards.rises or self.cards.pickups is not None

    @property
    def shows_holds(self) -> bool:
        return self.drags or self.carry_s > 0

    def arrays(self) -> dict[str, NDArray[Any]]:
        cards = self.cards
        parts = {
            "cards.pictures": cards.pictures,
            "cards.actions": cards.actions,
            "cards.homes": cards.homes,
            "cards.dims": cards.dims,
            "cards.rises": cards.rises,
            "pickups.changes": cards.pickups and cards.pickups.changes,
            "pickups.is_pickup": cards.pickups and cards.pickups.is_pickup,
            "gauge": self.gauge and self.gauge.weights,
            "drags": self.drags,
            "carry_s": self.carry_s,
        }
        return {name: np.asarray(part) for name, part in parts.items() if part is not None}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "HandReader":
        pickups = None
        if "pickups.changes" in arrays:
            pickups = PickupLooks(arrays["pickups.changes"], arrays["pickups.is_pickup"])
        cards = CardReader(
            arrays["cards.pictures"],
            arrays["cards.actions"],
            arrays.get("cards.homes"),
            bool(arrays["cards.dims"]),
            bool(arrays["cards.rises"]),
            pickups,
        )
        gauge = GaugeReader(arrays["gauge"]) if "gauge" in arrays else None
        return cls(cards, gauge, bool(arrays["drags"]), float(arrays["carry_s"]))
