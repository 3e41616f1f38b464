"""Finding on the board alone that a card was picked up, for when the hand does not show it.

Games have two such signs. A *wash* tints much of the board while a card is selected, and a dragged
card *hovers* over its target. Whether a game has each is learnt from all its moves; where it has,
each move is judged by itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.geometry import Point
from kibitz.core.media.state import TICK_S, shrink
from kibitz.core.project.coverage import Span, within
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.hand.tracker import BLIND_S, MAX_HOLD_S
from kibitz.models.suggestions.scorecard import paired_p_value

BLOCKS = 6
WASHED, WASH_AREA = 8.0, 0.2
"""A wash changes this share of the blocks by this many levels of 255, from one tick to the next."""
WASH_SHARE, MAX_WASHED_TIME = 0.15, 0.7
"""A game's wash ends at this share of moves or more. One that is nearly always on is a flash,
reversed."""
SAME_CHANGE = 0.7
"""The cosine between two changes of one wash."""
MAX_WASH_S = 30.0
NEAR_RELEASE_S = 0.35
TRAVEL_S = 1.0
"""Allowed for the drag from the hand to the target."""
PATCH_RADIUS_PX = 2
STANDS_OUT = 18.0
"""The mean difference, in levels of 255, that something makes to a patch of the board."""
HOVER_P_VALUE, HOVER_SHARE = 0.01, 0.1
MAX_JUDGED_MOVES = 300


@dataclass(frozen=True)
class BoardCues:
    """Which signs of a pickup a game's board shows: a wash, a hover, both or neither."""

    washes: bool = False
    hovers: bool = False

    def __bool__(self) -> bool:
        return self.washes or self.hovers

    def touched_spans(self, recording: CachedRecording) -> list[Span]:
        """Return where a card was selected or held: from the last tick before, to the release."""
        spans = _washed_spans(recording) if self.washes else []
        for move in recording.moves if self.hovers else ():
            if hover_s := _hover_time(recording, move.t, recording.board_xy(move)):
                spans.append((max(move.t - hover_s - TRAVEL_S, 0), move.t))
        return spans


def shows_washes(recordings: Sequence[CachedRecording]) -> bool:
    """Return whether some wide change often comes before a move, and is undone at its release."""
    moves, times = list[bool](), list[bool]()
    for recording in recordings:
        if len(moves) < MAX_JUDGED_MOVES:
            spans = _washed_spans(recording)
            moves += within(recording.releases_s - NEAR_RELEASE_S, spans).tolist()
            times += within(recording.ticks_s, spans).tolist()
    return bool(moves and np.mean(moves) >= WASH_SHARE and np.mean(times) <= MAX_WASHED_TIME)


def shows_hovers(recordings: Sequence[CachedRecording]) -> bool:
    """Return whether things arrive on a move's target more often than on other moves' targets."""
    own, others = list[bool](), list[bool]()
    for recording in recordings:
        placed = [(m.t, xy) for m in recording.moves if (xy := recording.board_xy(m))]
        for number, (t, board_xy) in enumerate(placed[: max(MAX_JUDGED_MOVES - len(own), 0)]):
            own.append(_hover_time(recording, t, board_xy) > 0)
            others.append(_hover_time(recording, t, placed[number - len(placed) // 2][1]) > 0)
    excess = sum(own) - sum(others)
    return excess >= HOVER_SHARE * len(own) and paired_p_value(own, others) < HOVER_P_VALUE


def patch_at(boards: Pixels, board_xy: Point) -> Floats:
    """Return the `[N, pixels]` patches round a point of `[N, side, side, 3]` thumbnails."""
    side = boards.shape[1]
    x, y = (int(np.clip(value * side, 0, side - 1)) for value in board_xy)
    radius = PATCH_RADIUS_PX
    patch = boards[:, max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1]
    return patch.reshape(len(boards), -1).astype(np.float32)


def _hover_time(recording: CachedRecording, t: float, board_xy: Point | None) -> float:
    """Return how long before `t` the place was last as it usually is; 0 if it still was."""
    ticks_s = recording.ticks_s[within(recording.ticks_s, [(t - MAX_HOLD_S, t - 1e-3)])]
    if board_xy is None or len(ticks_s) < 2:
        return 0.0
    patches = patch_at(recording.thumbs(ticks_s), board_xy)
    # Usual is judged over two lengths: a hover may fill the short one, an old piece the long one.
    for recent in (patches, patches[len(patches) // 2 :]):
        differences = np.abs(recent - np.median(recent, axis=0)).mean(axis=1)
        floor = np.clip(4 * np.median(differences), STANDS_OUT / 2, STANDS_OUT)
        if ticks_back := int(np.argmax(differences[::-1] < max(floor, differences[-1] / 3))):
            return float(t - ticks_s[-1 - ticks_back])
    return 0.0


def _washed_spans(recording: CachedRecording) -> list[Span]:
    """Return the spans in which a wash tints the board.

    A wash looks different in each arena, so it is known by how it ends at nearby releases.
    """
    ticks_s = recording.ticks_s
    blocks = np.concatenate([_blocks(recording.thumbs(each)) for each in recording.tick_chunks()])
    steps = np.diff(blocks, axis=0)
    areas = (np.abs(steps).reshape(-1, BLOCKS**2, 3).max(axis=2) > WASHED).mean(axis=1)
    wide = np.flatnonzero((areas >= WASH_AREA) & (np.diff(ticks_s) <= BLIND_S))
    near = [(t - NEAR_RELEASE_S, t + NEAR_RELEASE_S) for t in recording.releases_s]
    directions = steps[wide] / np.linalg.norm(steps[wide], axis=1, keepdims=True)
    at_release = within(ticks_s[wide + 1], near)
    endings, befores_s = directions[at_release], ticks_s[wide]
    spans: list[Span] = []
    for number, before_s in enumerate(befores_s.tolist()):
        if spans and before_s < spans[-1][1] - TICK_S / 2:
            continue
        later = directions[number + 1 : np.searchsorted(befores_s, before_s + MAX_WASH_S)]
        undoing = np.flatnonzero(later @ directions[number] < -SAME_CHANGE)
        # The next card is sometimes selected at a release too, but less often than a wash ends.
        votes = endings @ later[undoing[0]] if undoing.size else np.zeros(0)
        if (votes > SAME_CHANGE).sum() > (votes < -SAME_CHANGE).sum():
            spans.append((before_s, float(ticks_s[wide[number + 1 + undoing[0]] + 1])))
    return spans


def _blocks(thumbs: Pixels) -> Floats:
    blocks = np.array([shrink(thumb, (BLOCKS, BLOCKS)) for thumb in thumbs], np.float32)
    return blocks.reshape(len(thumbs), 3 * BLOCKS**2)
