"""Whether a picture is like those that a policy trained on, and not a menu or another program."""

from dataclasses import dataclass

import cv2
import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.media.state import shrink

MAX_EXAMPLES = 200
MIN_REACH = 24.0
MARGIN = 1.5
TINT_WEIGHT, TEXTURE_WEIGHT = 0.45, 10.0


def outline(board: Pixels) -> Floats:
    """Layout, tint and texture, weighted so that the L1 distance is about in levels of 255.

    Tint counts for little, since one game's arenas differ most in that.
    """
    small = shrink(board, (64, 64))
    blocks = shrink(small, (8, 8)).reshape(-1, 3).astype(np.float32)
    tint = blocks.mean(axis=0)
    edges = cv2.morphologyEx(
        cv2.cvtColor(small, cv2.COLOR_RGB2GRAY), cv2.MORPH_GRADIENT, np.ones((2, 2))
    )
    texture = np.log1p(shrink(edges, (4, 4)).ravel().astype(np.float32))
    parts = (blocks - tint).ravel(), TINT_WEIGHT * tint, TEXTURE_WEIGHT * texture
    return np.concatenate([part / len(part) for part in parts])


@dataclass(frozen=True, eq=False)
class Familiarity:
    examples: Floats
    reach: float

    @classmethod
    def learn(cls, seen: Floats, unseen: Floats) -> "Familiarity":
        """From the outlines of training boards, and of held-out ones to see how they stray."""
        distances = [np.abs(seen - each).sum(axis=1).min() for each in unseen]
        return cls(seen, max(MIN_REACH, MARGIN * float(np.percentile(distances or [0], 95))))

    def knows(self, board: Pixels) -> bool:
        return bool(np.abs(self.examples - outline(board)).sum(axis=1).min() <= self.reach)
