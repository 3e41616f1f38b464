"""Following a hand that nothing is known of, and collecting its cards' looks as they come."""

from dataclasses import replace

import numpy as np

from kibitz.core.arrays import Pixels
from kibitz.models.hand.cards import UNKNOWN, CardReader
from kibitz.models.hand.looks import SAME_LOOK, SAME_UNNAMED, Looks, faint_below
from kibitz.models.hand.reader import HandReader
from kibitz.models.hand.tracker import Hands, HandTracker

SETTLED_S = 0.25
"""A slot's picture is believed once it has stayed this long."""
MORE_VIVID = 1.3
MAX_LOOKS = 300


class LookCollector:
    def __init__(self) -> None:
        self._tracker = HandTracker(HandReader(drags=True), knows_all_cards=False)
        self._steady: dict[int, tuple[float, Pixels]] = {}
        """For each slot, a picture that it has kept, and since when."""

    def picture(self, look: int) -> Pixels:
        return np.asarray(self._tracker.reader.cards.pictures[look])

    def follow(self, t: float, slots: Pixels) -> Hands:
        """Take the next frame's `[slots, 24, 24, 3]`."""
        seen = Looks(slots)
        for slot, picture in enumerate(slots):
            since_s, kept = self._steady.setdefault(slot, (t, picture))
            if Looks(np.stack([kept, picture])).likeness_to_next()[0] < SAME_LOOK:
                self._steady[slot] = t, picture
            elif t - since_s >= SETTLED_S:
                self._steady[slot] = t, picture
                if seen.contrast[slot] >= faint_below(np.percentile(seen.contrast, [75])):
                    self._collect(picture)
        return self._tracker.follow(np.array([t]), slots[None], None)

    def _collect(self, picture: Pixels) -> None:
        """Keep a new card's look, or a livelier look of a card that first came grey or dim."""
        cards = self._tracker.reader.cards
        look, pictures = int(cards.read(picture[None, None]).looks[0, 0]), cards.pictures
        if look >= 0:
            colour, new_colour = Looks(np.stack([pictures[look], picture])).colourfulness
            if new_colour > MORE_VIVID * colour + 1:
                pictures = pictures.copy()
                pictures[look] = picture
        elif look == UNKNOWN:
            pictures = np.concatenate([pictures, picture[None]])
        if pictures is not cards.pictures and len(pictures) <= MAX_LOOKS:
            cards = CardReader(pictures, np.full(len(pictures), UNKNOWN), min_likeness=SAME_UNNAMED)
            self._tracker.reader = replace(self._tracker.reader, cards=cards)
