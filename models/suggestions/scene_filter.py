"""Telling play from a menu or another program, in arenas that training never saw.

Arenas differ in colour and ornament, and agree in where the edges are: lanes, towers, a river, a
grid. So a board is play if its edges lie as they did in training. A game with no lasting layout
is known by its colours, and any game by a hand of its own cards.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.media.state import shrink

THUMB_SIZE = (64, 64)
MAX_EXAMPLES = 200
MIN_DISTANCE = 24.0
MARGIN = 1.5
TINT_WEIGHT, TEXTURE_WEIGHT = 0.45, 10.0
LAYOUT_SIDE = 16
LAYOUT_SHARE, MIN_CORRELATION = 0.55, 0.35
"""A board must fit the layout this share as well as the training boards do, and at least so well.
Unrelated pictures reach a correlation of about 0.3."""
NEW_ARENA_FIT = 0.8
"""A held-out arena may fit only this share as well without casting doubt on the layout."""
STRONG_LAYOUT = 0.7
"""Where training boards fit it this well, colours alone prove nothing."""


def colour_descriptor(board: Pixels) -> Floats:
    """Return colours, tint and texture, weighted so that L1 distance is about in levels of 255."""
    small = shrink(board, THUMB_SIZE)
    blocks = shrink(small, (8, 8)).reshape(-1, 3).astype(np.float32)
    tint = blocks.mean(axis=0)
    edges = cv2.morphologyEx(
        cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), cv2.MORPH_GRADIENT, np.ones((2, 2))
    )
    texture = np.log1p(shrink(edges, (4, 4)).ravel().astype(np.float32))
    parts = (blocks - tint).ravel(), TINT_WEIGHT * tint, TEXTURE_WEIGHT * texture
    return np.concatenate([part / len(part) for part in parts])


def layout_descriptor(board: Pixels) -> Floats:
    """Return where the upright and the level edges are, whatever their colours, at unit length."""
    small, maps = shrink(board, THUMB_SIZE), []
    for dx, dy in ((1, 0), (0, 1)):
        slopes = cv2.convertScaleAbs(cv2.Sobel(small, cv2.CV_16S, dx, dy), alpha=0.5)
        red, green, blue = cv2.split(slopes)
        strength = np.sqrt(cv2.max(cv2.max(red, green), blue), dtype=np.float32)
        edges = shrink(strength, (LAYOUT_SIDE, LAYOUT_SIDE))
        maps.append(edges - cv2.GaussianBlur(edges, (0, 0), 2))
    return _unit(np.ravel(maps))


@dataclass(frozen=True, eq=False)
class SceneFilter:
    colours: Floats
    """`[examples, ...]` colour descriptors of training boards."""
    max_distance: float
    layout: Floats
    """The mean layout descriptor of training boards."""
    layout_fit: float
    """The correlation with it that nearly all of them reach."""

    @classmethod
    def learn(cls, seen: Pixels, unseen: Pixels) -> "SceneFilter":
        """Learn a filter from training boards, and held-out ones to see how far those stray."""
        colours = np.array([colour_descriptor(board) for board in seen])
        distances = [np.abs(colours - colour_descriptor(b)).sum(axis=1).min() for b in unseen]
        layouts = np.array([layout_descriptor(board) for board in seen])
        layout = _unit(layouts.mean(axis=0))
        max_distance = max(MIN_DISTANCE, MARGIN * float(np.percentile(distances or [0], 95)))
        # Where each match has a map of its own, the training boards fit their own mean too well.
        new_fit = np.median([layout_descriptor(board) @ layout for board in unseen]) / NEW_ARENA_FIT
        return cls(
            colours, max_distance, layout, float(min(np.percentile(layouts @ layout, 5), new_fit))
        )

    def is_play(self, board: Pixels) -> bool:
        small = shrink(board, THUMB_SIZE)
        needed = max(LAYOUT_SHARE * self.layout_fit, MIN_CORRELATION)
        if layout_descriptor(small) @ self.layout >= needed:
            return True
        return self.layout_fit < STRONG_LAYOUT and self._distance(small) <= self.max_distance

    def knows_colours(self, board: Pixels) -> bool:
        """Return whether a board's colours are like those of the training boards.

        It is stricter than `is_play`, since held-out arenas can stretch `max_distance` far.
        """
        return self._distance(board) <= min(self.max_distance, MARGIN * MIN_DISTANCE)

    def _distance(self, board: Pixels) -> float:
        return float(np.abs(self.colours - colour_descriptor(board)).sum(axis=1).min())


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-3))
