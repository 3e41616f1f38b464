"""Learning what the cards of a cycling hand look like, with no labels."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import connected_components

from kibitz.core.arrays import Ints, Pixels
from kibitz.models.hand.cards import RISE_PX, UNKNOWN, CardReader
from kibitz.models.hand.looks import (
    ANOTHER_CARD,
    GREY_COLOUR,
    RISES_PX,
    SAME_CARD,
    SAME_LOOK,
    SAME_UNNAMED,
    Looks,
    faint_below,
)

SETTLED_TICKS = 2
"""A picture that stays for fewer is something passing, or a card on its way."""
STEADY_TICKS, STEADY_SHARE, SAMPLED = 5, 0.6, 12
MAX_LOOKS, USUAL_SHARE, VERY_LIKE = 120, 0.5, 0.75
GREY_SHARE = 0.5
"""With less than this share of the usual card's colour, a picture may be any card greyed out."""


def discover_cards(slots: Pixels) -> CardReader:
    """Return a reader of the cards that stay in `[ticks, slots, 24, 24, 3]`, with no names."""
    stays = [stay for track in slots.swapaxes(0, 1) for stay in _stays(track)]
    if not stays:
        return CardReader()
    pictures, ticks, is_steady = (np.array(each) for each in zip(*stays, strict=True))
    seen = Looks(pictures)
    is_card = seen.contrast >= faint_below(np.percentile(seen.contrast.repeat(ticks), [70]))
    usual_colour = float(np.median(seen.colourfulness.repeat(ticks)))
    is_grey = seen.colourfulness < max(GREY_SHARE * usual_colour, GREY_COLOUR)
    # A wipe makes a greyed card less like itself, but it does not last. A grey that does is a card.
    needed = np.where(is_grey, np.where(is_steady, SAME_UNNAMED, SAME_CARD), SAME_LOOK)
    kept, is_new = list[int](), is_card.copy()
    for number in np.lexsort((-ticks, is_grey)).tolist():
        if is_new[number] and len(kept) < MAX_LOOKS:
            one = Looks(pictures[[number]])
            (likeness,), (poses,) = one.match(seen)
            is_same = is_new & (np.maximum(likeness, seen.likeness(one)[:, 0]) >= needed)
            # A selected card is often the livelier, but a look must be of the card at rest.
            is_lower = is_same & (likeness >= SAME_LOOK) & (RISES_PX[poses] >= RISE_PX)
            is_lower &= seen.colourfulness >= GREY_SHARE * one.colourfulness
            kept.append(int((ticks * is_lower).argmax()) if is_lower.any() else number)
            is_new &= ~is_same
    return CardReader(pictures[kept], np.full(len(kept), UNKNOWN))


def one_look_a_card(cards: CardReader, looks: Ints) -> Ints:
    """Return the look that stands for each, given the `[ticks, slots]` at which they were seen.

    Two looks are one card if they turn into each other on the spot, and one is more like the other
    than any, but raised or grey.
    """
    count, pictures = len(cards), Looks(cards.pictures)
    if not count:
        return np.zeros(0, int)
    turns, is_pair = np.zeros((count, count)), (looks[:-1] >= 0) & (looks[1:] >= 0)
    np.add.at(turns, (looks[:-1][is_pair], looks[1:][is_pair]), 1)
    likeness, poses = pictures.match(pictures)
    is_grey = pictures.colourfulness[:, None] < GREY_SHARE * pictures.colourfulness
    likeness *= (is_grey | (RISES_PX[poses] >= RISE_PX)) & ~np.eye(count, dtype=bool)
    is_likest = likeness >= likeness.max(axis=1, keepdims=True).clip(ANOTHER_CARD)
    comings = np.bincount(looks[1:][(looks[1:] != looks[:-1]) & (looks[1:] >= 0)], minlength=count)
    is_usual = turns + turns.T > USUAL_SHARE * comings[:, None]
    is_usual &= (turns + turns.T > 1) | (likeness >= SAME_CARD)  # once may be the next card
    # A card that is selected as it arrives, or read badly for a tick, seldom turns on the spot.
    is_usual |= (turns + turns.T > 0) & (likeness >= VERY_LIKE)
    groups = connected_components(is_likest & is_usual, directed=False)[1]
    merits = turns.diagonal() * (pictures.colourfulness + 1) + 1
    return np.asarray(((groups[:, None] == groups) * merits).argmax(axis=1))


def _stays(track: Pixels) -> Iterator[tuple[Pixels, int, bool]]:
    """Yield each thing that stays in one slot: its liveliest picture, ticks and steadiness.

    It is steady if it stays long and mostly without a change, though it may light up once.
    """
    changes = np.flatnonzero(Looks(track).likeness_to_next() < SAME_UNNAMED) + 1
    for start, end in pairwise([0, *changes.tolist(), len(track)]):
        if end - start >= SETTLED_TICKS:
            some = Looks(track[start : end : (end - start) // SAMPLED + 1])
            vivid = some.pictures[some.colourfulness >= 0.8 * some.colourfulness.max()]
            is_usual = np.abs(some.brightness - np.median(some.brightness)) < 1
            is_steady = end - start >= STEADY_TICKS and is_usual.mean() >= STEADY_SHARE
            yield vivid[len(vivid) // 3], end - start, bool(is_steady)
