"""Comparing pictures of hand slots. A look is one way that a slot can appear.

Two pictures are alike if their fine detail correlates and their colours agree. Detail survives
greying out, and the clock-like wipe that some games draw over a card until it is affordable.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from kibitz.core.arrays import Floats, Ints, Pixels
from kibitz.core.media.state import SLOT_PX

MARGIN_PX = 6
"""Left out on each side: a card's frame and badges, and the ground round it."""
SIDE_PX = SLOT_PX - 2 * MARGIN_PX
POSES = [
    *((dx, dy, 1.0) for dx in (-1, 0, 1) for dy in (-1, 0, 1)),
    *((dx, dy, 1.0) for dx, dy in ((-2, 0), (2, 0), (0, -2), (0, 2), (0, 3))),
    *((dx, dy, 1.08) for dx in (-0.6, 0, 0.6) for dy in (1.7, 2.5, 3.3)),
    (0, 0, 1.08),
]
"""How a card may sit: pixels to the right, pixels up, and scale. A loosely drawn box moves it a
little, and selecting it lifts and enlarges it."""
RISES_PX = np.array([dy for _, dy, _ in POSES], np.float32)
GREY_WEIGHTS = np.array([(1 / 3, 1 / 3, 1 / 3), (0.299, 0.587, 0.114)], np.float32)
"""The two usual ways of greying a card out."""
SAME_LOOK, SAME_CARD = 0.8, 0.6
"""The likeness of two pictures of one look, and of one card however it is greyed or dimmed."""
ANOTHER_CARD = 0.45
"""The likeness under which no dimming, wipe or pose explains a difference."""
SAME_UNNAMED = 0.86
"""The likeness that a match needs where any picture may be a card that was never seen."""
FLAT_CONTRAST = 10.0
FAINT_SHARE = 0.35
"""An empty slot may bear a pattern, but it has less than this share of a card's contrast."""
BLOCKS = 8
GREY_COLOUR, FULL_COLOUR = 3.5, 20.0
COLOUR_WEIGHT = 0.4

_STEPS = np.arange(SLOT_PX)
_BLUR = np.exp(-((_STEPS[:, None] - _STEPS) ** 2) / 8).astype(np.float32)
_BLUR /= _BLUR.sum(axis=1, keepdims=True)
_BLOCKS = np.eye(BLOCKS, dtype=np.float32).repeat(SLOT_PX // BLOCKS, axis=1) / (SLOT_PX // BLOCKS)
_THIRDS = np.eye(3, dtype=np.float32).repeat(SIDE_PX // 3, axis=1) / (SIDE_PX // 3)


@dataclass(frozen=True, eq=False)
class Looks:
    """Pictures of slots, with the features by which they are compared."""

    pictures: Pixels
    """`[N, 24, 24, 3]`"""

    def __len__(self) -> int:
        return len(self.pictures)

    @cached_property
    def brightness(self) -> Floats:
        return np.asarray(_middle(self._planes).mean(axis=(1, 2, 3)))

    @cached_property
    def contrast(self) -> Floats:
        middles = _middle(self._planes).reshape(len(self), 3, SIDE_PX**2)
        middles = middles - middles.mean(axis=2, keepdims=True)
        return np.asarray(np.sqrt(np.vecdot(middles, middles).max(axis=1) / SIDE_PX**2))

    @cached_property
    def lines(self) -> Floats:
        """The brightness of each row, and of each column, across the middle: `[N, 2, 24]`."""
        inner = slice(MARGIN_PX, -MARGIN_PX)
        grey = self._greys[:, 0]
        return np.stack([grey[:, :, inner].mean(axis=2), grey[:, inner].mean(axis=1)], axis=1)

    @cached_property
    def blocks(self) -> Floats:
        """The whole slot, its frame included, in 8 × 8 blocks of colour: `[N, 192]`."""
        return np.asarray(_BLOCKS @ self._planes @ _BLOCKS.T).reshape(len(self), 3 * BLOCKS**2)

    @cached_property
    def colourfulness(self) -> Floats:
        """The colourfulness of the median block, since a grey card may keep a coloured badge."""
        return np.asarray(np.sqrt(np.sort(np.square(self._colours).mean(axis=1))[:, 4]))

    def likeness(self, others: "Looks") -> Floats:
        """Return each picture's likeness to each of `others`, up to 1, as `[self, others]`.

        The work of preparing `others` is kept.
        """
        return self.match(others)[0]

    def match(self, others: "Looks") -> tuple[Floats, Ints]:
        """Return the likeness, and the number of the pose in which the other is likest."""
        posed, shape = others.posed, (len(self), len(others), len(POSES))
        by_grey = self._shapes[:, 0] @ posed._shapes.transpose(1, 2, 0)
        poses = by_grey.max(axis=0).reshape(shape)
        best = poses.argmax(axis=2)[..., None]
        shared = np.take_along_axis((self._hues @ posed._hues.T).reshape(shape), best, axis=2)
        penalty = _colour_penalty(self.colourfulness[:, None], others.colourfulness, shared[..., 0])
        return np.take_along_axis(poses, best, axis=2)[..., 0] - penalty, best[..., 0]

    def likeness_to_next(self) -> Floats:
        """Return each picture's likeness to the next, as `[N - 1]`."""
        shape = np.einsum("naf,nbf->nab", self._shapes[1:], self._shapes[:-1]).max(axis=(1, 2))
        shared = np.vecdot(self._hues[1:], self._hues[:-1])
        return np.asarray(
            shape - _colour_penalty(self.colourfulness[1:], self.colourfulness[:-1], shared)
        )

    def levelled(self, axis: int) -> "Looks":
        """Return the looks with every row, or column, equally bright, to undo a straight wipe."""
        gains = 100 / (self.lines[:, axis] + 5)
        return Looks(self.pictures * np.expand_dims(gains, (2 - axis, 3)))

    def greyed(self) -> "Looks":
        greys = (
            (self.pictures @ GREY_WEIGHTS.T).transpose(3, 0, 1, 2).reshape(-1, SLOT_PX, SLOT_PX, 1)
        )
        return Looks(greys.repeat(3, axis=3))

    def grouped(self) -> Ints:
        """Return a group number for each picture, counted from 0. Alike pictures share one."""
        numbers, best = np.full(len(self), -1), np.full(len(self), SAME_LOOK)
        for leader in np.argsort(-self.colourfulness, kind="stable").tolist():
            if numbers[leader] < 0:
                likeness = self.likeness(Looks(self.pictures[[leader]]))[:, 0]
                likeness[leader] = np.inf
                numbers[likeness > best] = numbers.max() + 1
                best = np.maximum(best, likeness)
        return numbers

    @cached_property
    def _planes(self) -> Floats:
        return np.ascontiguousarray(self.pictures.transpose(0, 3, 1, 2), np.float32)

    @cached_property
    def _greys(self) -> Floats:
        """The pictures in grey, by each formula: `[N, 2, 24, 24]`."""
        greys = GREY_WEIGHTS @ self._planes.reshape(len(self), 3, SLOT_PX**2)
        return greys.reshape(len(self), len(GREY_WEIGHTS), SLOT_PX, SLOT_PX)

    @cached_property
    def _shapes(self) -> Floats:
        """The middle of each grey less its blur, of unit length: `[N, 2, 144]`."""
        inner = _BLUR[MARGIN_PX:-MARGIN_PX]
        return _unit(_middle(self._greys) - inner @ self._greys @ inner.T)

    @cached_property
    def posed(self) -> "Looks":
        """Each picture in each of the `POSES`."""
        size, centre = (SLOT_PX, SLOT_PX), (SLOT_PX - 1) / 2
        moves = [
            np.array([[by, 0, centre * (1 - by) + dx], [0, by, centre * (1 - by) - dy]])
            for dx, dy, by in POSES
        ]
        posed = [
            cv2.warpAffine(picture, move, size, borderMode=cv2.BORDER_REPLICATE)
            for picture in self.pictures.astype(np.float32)
            for move in moves
        ]
        return Looks(np.array(posed).reshape(-1, *size, 3))

    @cached_property
    def _colours(self) -> Floats:
        """How far from grey each of 3 × 3 blocks is: `[N, 3, 9]`."""
        blocks = _THIRDS @ _middle(self._planes) @ _THIRDS.T
        return np.asarray(blocks - blocks.mean(axis=1, keepdims=True)).reshape(len(self), 3, 9)

    @cached_property
    def _hues(self) -> Floats:
        """The colours, of unit length however dim they are: `[N, 27]`."""
        return _unit(self._colours.reshape(len(self), 1, 27))[:, 0]


def faint_below(card_contrasts: Floats) -> float:
    """Return the contrast under which a slot is empty, in a game whose cards have these."""
    usual = float(np.median(card_contrasts)) if len(card_contrasts) else 0.0
    return max(FLAT_CONTRAST, FAINT_SHARE * usual)


def most_typical(pictures: Pixels, compared: int = 50) -> Pixels:
    """Return the picture that is nearest to the others, pixel by pixel."""
    some = pictures[:: len(pictures) // compared + 1]
    distances = np.abs(some - np.median(some, axis=0)).mean(axis=(1, 2, 3))
    return np.asarray(some[distances.argmin()])


def _middle(planes: Floats) -> Floats:
    return planes[..., MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX]


def _unit(planes: Floats) -> Floats:
    vectors = planes.reshape(*planes.shape[:2], math.prod(planes.shape[2:]))
    return np.asarray(vectors / (np.sqrt(np.vecdot(vectors, vectors))[..., None] + 1e-3))


def _colour_penalty(one: Floats, other: Floats, shared: Floats) -> Floats:
    """Return the likeness lost to differing hues, from two colourfulnesses and the hues' cosine.

    A grey has no hue to differ.
    """
    vividness = ((np.minimum(one, other) - GREY_COLOUR) / FULL_COLOUR).clip(0, 1)
    return np.asarray(COLOUR_WEIGHT * (1 - shared) * vividness)
