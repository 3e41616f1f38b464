"""How a video's stored picture is turned or mirrored for display."""

from typing import NamedTuple

import av
import cv2
import numpy as np

from kibitz.core.arrays import Pixels


class Orientation(NamedTuple):
    """A turn or mirroring of a picture: it is transposed first, and then flipped."""

    transposes: bool = False
    flips_x: bool = False
    flips_y: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Orientation":
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
            return cls()
        # It takes (x, y) to (a·x + c·y, b·x + d·y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    @property
    def mirrors(self) -> bool:
        return sum(self) % 2 == 1

    def applied(self, pixels: Pixels) -> Pixels:
        if self.transposes:
            pixels = cv2.transpose(pixels)
        if self.flips_x or self.flips_y:
            pixels = cv2.flip(pixels, -1 if self.flips_x and self.flips_y else int(self.flips_x))
        return pixels
