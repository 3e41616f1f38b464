"""Comparing pictures of hand slots. A look is one way that a slot can appear.

Two pictures are alike if their fine detail correlates and their colours agree. Detail survives
greying out, and the clock-like wipe that some games draw over a card until it is affordable.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Pixels
from kibitz.core.media.state import SLOT_PX

MARGIN_PX = 4
"""Left out on each side: a slot's frame is the same for every card."""
SIDE_PX = SLOT_PX - 2 * MARGIN_PX
SHIFTS = [(dx, dy) for dy in range(-2, 3) for dx in range(-2, 3) if abs(dx) + abs(dy) <= 2]
"""A card may sit this far off, as a selected one does, or under a loosely drawn box."""
GREY_WEIGHTS = np.array([(1 / 3, 1 / 3, 1 / 3), (0.299, 0.587, 0.114)], np.float32)
"""The two usual ways of greying a card out."""
SAME_LOOK = 0.8
FLAT_CONTRAST = 10.0
"""An empty slot may have a faint pattern; a card has far more."""
GREY_COLOUR = 6.0
COLOUR_WEIGHT = 0.8

_STEPS = np.arange(SLOT_PX)
_BLUR = np.exp(-((_STEPS[:, None] - _STEPS) ** 2) / 8).astype(np.float32)
_BLUR /= _BLUR.sum(axis=1, keepdims=True)
_QUARTERS = np.eye(4, dtype=np.float32).repeat(SIDE_PX // 4, axis=1) / (SIDE_PX // 4)


@dataclass(frozen=True, eq=False)
class Looks:
    pictures: Pixels
    """`[N, 24, 24, 3]`"""

    def __len__(self) -> int:
        return len(self.pictures)

    @cached_property
    def brightness(self) -> Floats:
        return np.asarray(_middle(self._planes).mean(axis=(1, 2, 3)))

    @cached_property
    def is_flat(self) -> Bools:
        return np.asarray(_middle(self._planes).std(axis=(2, 3)).max(axis=1) < FLAT_CONTRAST)

    @cached_property
    def colourfulness(self) -> Floats:
        return np.asarray(np.sqrt(np.square(self._colours).mean(axis=1)))

    def likeness(self, others: "Looks") -> Floats:
        """`[self, others]`, up to 1. The work of preparing `others` is kept for the next call."""
        templates = others._templates
        products = templates.reshape(-1, SIDE_PX**2) @ self._shapes[:, 0].T
        shape = products.reshape(*templates.shape[:2], len(self)).max(axis=1).T
        sizes = self.colourfulness[:, None], others.colourfulness
        shared = self._colours @ others._colours.T / self._colours.shape[1]
        return np.asarray(shape - _colour_penalty(*sizes, shared))

    def likeness_to_next(self) -> Floats:
        """`[N - 1]`"""
        shape = np.einsum("naf,nbf->nab", self._shapes[1:], self._shapes[:-1]).max(axis=(1, 2))
        shared = (self._colours[1:] * self._colours[:-1]).mean(axis=1)
        return np.asarray(
            shape - _colour_penalty(self.colourfulness[1:], self.colourfulness[:-1], shared)
        )

    def greyed(self) -> "Looks":
        greys = (
            (self.pictures @ GREY_WEIGHTS.T).transpose(3, 0, 1, 2).reshape(-1, SLOT_PX, SLOT_PX, 1)
        )
        return Looks(greys.repeat(3, axis=3))

    def grouped(self) -> Ints:
        """A number for each picture, counted from 0; the alike have the same."""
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
    def _detail(self) -> Floats:
        """`[N, 2, 24, 24]`: grey by each formula, less its blur."""
        greys = GREY_WEIGHTS @ self._planes.reshape(len(self), 3, SLOT_PX**2)
        greys = greys.reshape(len(self), len(GREY_WEIGHTS), SLOT_PX, SLOT_PX)
        return np.asarray(greys - _BLUR @ greys @ _BLUR.T)

    @cached_property
    def _shapes(self) -> Floats:
        return _unit(_middle(self._detail))

    @cached_property
    def _templates(self) -> Floats:
        return np.concatenate([_unit(_middle(self._detail, *shift)) for shift in SHIFTS], axis=1)

    @cached_property
    def _colours(self) -> Floats:
        """`[N, 48]`: how far from grey each of 4 × 4 blocks is."""
        blocks = _QUARTERS @ _middle(self._planes) @ _QUARTERS.T
        return np.asarray(blocks - blocks.mean(axis=1, keepdims=True)).reshape(len(self), 48)


def _middle(planes: Floats, dx: int = 0, dy: int = 0) -> Floats:
    left, top = MARGIN_PX + dx, MARGIN_PX + dy
    return planes[..., top : top + SIDE_PX, left : left + SIDE_PX]


def _unit(planes: Floats) -> Floats:
    vectors = planes.reshape(*planes.shape[:2], SIDE_PX**2)
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=2, keepdims=True) + 1e-3))


def _colour_penalty(one: Floats, other: Floats, shared: Floats) -> Floats:
    """By the distance between two colourings, from their sizes and product. None if one is grey."""
    distance = np.sqrt(np.maximum(one**2 + other**2 - 2 * shared, 0)) / (one + other + GREY_COLOUR)
    return np.asarray(COLOUR_WEIGHT * distance * (np.minimum(one, other) > GREY_COLOUR))
