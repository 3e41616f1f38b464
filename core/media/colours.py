"""From a decoded frame to the ordinary colours that a screen would show."""

from functools import cache

import av
import cv2
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter

from kibitz.core.arrays import Floats, Pixels

UNTAGGED, BT_2020, PQ, HLG = 2, 9, 16, 18
"""Code points of ITU-T H.273."""
MAX_SD_SIZE = (1279, 576)
"""The longer side and the shorter. Players take an untagged video past either for BT.709."""
WHITE_NITS, PQ_NITS, HLG_NITS, HLG_GAMMA = 203, 10_000, 1000, 1.2
"""ITU-R BT.2408's white, which becomes ours; and the displays of BT.2100."""
LUMINANCE = np.array([[0.2627, 0.6780, 0.0593]], np.float32)
TO_BT_709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
GAMMA = 2.4
"""Of ordinary video, by BT.1886."""
KNEE = 0.85
"""Light up to this share of white is kept as it is, and all that is brighter fits in the rest."""
LEVELS, LEVELS_TO_WHITE = 1 << 16, 1 << 15


def to_rgb(converter: VideoReformatter, frame: av.VideoFrame, width: int) -> Pixels:
    """Return a frame as 8-bit RGB, `[height, width, 3]`.

    `width` differs from the frame's if pixels are not square.
    """
    shorter, longer = sorted((frame.width, frame.height))
    is_hd = longer > MAX_SD_SIZE[0] or shorter > MAX_SD_SIZE[1]
    is_hdr = frame.color_trc in (PQ, HLG)
    guessed = Colorspace.BT2020 if is_hdr else Colorspace.ITU709 if is_hd else None
    pixels = converter.reformat(
        frame,
        width=width,
        format="rgb48le" if is_hdr else "rgb24",
        src_colorspace=guessed if frame.colorspace == UNTAGGED else None,
        threads=1,
    ).to_ndarray()
    if not is_hdr:
        return pixels
    light = cv2.LUT(pixels, _light_of(frame.color_trc))
    if frame.color_trc == HLG:  # it codes the scene's light, which a display gives more contrast
        gain = cv2.pow(cv2.transform(light, LUMINANCE), HLG_GAMMA - 1)
        light = cv2.multiply(light, cv2.merge([gain] * 3))
    gamut = TO_BT_709 if frame.color_primaries in (BT_2020, UNTAGGED) else np.eye(3)
    nits = PQ_NITS if frame.color_trc == PQ else HLG_NITS
    levels = cv2.transform(light, gamut * nits / WHITE_NITS * LEVELS_TO_WHITE)
    return cv2.LUT(cv2.add(levels, 0, dtype=cv2.CV_16U), _ordinary_codes())


@cache
def _light_of(transfer: int) -> Floats:
    """Return the light, from 0 to 1, that each 16-bit code stands for, by BT.2100."""
    codes = np.linspace(0, 1, LEVELS)
    if transfer == HLG:
        bright = (np.exp((codes - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.where(codes <= 0.5, codes**2 / 3, bright).astype(np.float32)
    root = codes ** (1 / 78.84375)
    light = ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    return np.asarray(light, np.float32)


@cache
def _ordinary_codes() -> Pixels:
    light = np.arange(LEVELS) / LEVELS_TO_WHITE
    light = np.minimum(light, KNEE) + (1 - KNEE) * np.tanh((light - KNEE).clip(0) / (1 - KNEE))
    return np.asarray((255 * light ** (1 / GAMMA)).round(), np.uint8)
