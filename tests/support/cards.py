"""A card game with the signs that real ones have, each of which can be switched on.

The player picks at random among what can be played, so only an echo can forecast it well.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from kibitz.core.geometry import Grid, Rect, Regions
from kibitz.core.media.writer import write_video
from support.chase import FPS, write_labels

SIZE, GRID = (200, 280), Grid(5, 6)
BOARD, HAND, GAUGE = Rect(10, 10, 180, 192), Rect(4, 208, 192, 56), Rect(20, 268, 160, 10)
REGIONS = Regions(BOARD, HAND, 4, GAUGE, SIZE)
NAMES = "abcdef"
TURN_TICKS, COOLDOWN_TICKS, STANDS_TICKS = 20, 45, 100
ART = [
    cv2.resize(each, (40, 42), interpolation=cv2.INTER_NEAREST)
    for each in np.random.default_rng(1).integers(20, 250, (len(NAMES), 7, 7, 3), dtype=np.uint8)
]


class Move(NamedTuple):
    card: int
    slot: int
    cell: int
    picked: int
    released: int
    is_drag: bool


@dataclass(frozen=True)
class Game:
    fixed: bool = False
    """Cards cool down in their slots, a pickup flashes over the slot, and the gauge is a number."""
    shows_selection: bool = True
    """In a cycling hand, a selected card rises and the far half turns red."""
    drag_share: float = 0.0
    turns: int = 24
    lingers: bool = False
    """Every fourth turn is let pass, and the next card is selected over four seconds early."""

    def moves(self, seed):
        rng, hand, queue, found = np.random.default_rng(seed), [0, 1, 2, 3], [4, 5], []
        for turn in range(1, self.turns + 1):
            if self.lingers and turn % 4 == 3:
                continue
            released = turn * TURN_TICKS
            cooling = [m.slot for m in found[-2:]] if self.fixed else []
            slot = int(rng.choice([n for n in range(4) if n not in cooling]))
            taken = [m.cell for m in found[-STANDS_TICKS // TURN_TICKS :]]
            cell = int(
                rng.choice([n for n in range(GRID.cells // 2, GRID.cells) if n not in taken])
            )
            picked = (
                released - int(rng.integers(5, 9)) - TURN_TICKS * (self.lingers and turn % 4 == 0)
            )
            found.append(
                Move(hand[slot], slot, cell, picked, released, rng.random() < self.drag_share)
            )
            if not self.fixed:
                queue.append(hand[slot])
                hand[slot] = queue.pop(0)
        return found

    def write(self, path, seed, arena=0):
        moves = self.moves(seed)
        ticks = range((self.turns + 1) * TURN_TICKS)
        write_video(path, SIZE, ((n / FPS, self.paint(moves, n, arena)) for n in ticks))
        places = (place_of(move) for move in moves)
        labels = zip(moves, places, strict=True)
        write_labels(
            path,
            [
                {"t": m.released / FPS, "x": x, "y": y, "action_id": NAMES[m.card]}
                for m, (x, y) in labels
            ],
        )
        return path

    def hand_at(self, moves, tick):
        """Each slot's card; None while it is empty."""
        hand, queue = [0, 1, 2, 3], [4, 5]
        for move in () if self.fixed else moves:
            if tick >= move.released + 4:
                queue.append(move.card)
                hand[move.slot] = queue.pop(0)
            elif tick >= (move.picked if move.is_drag else move.released):
                hand[move.slot] = None
        return hand

    def cooling_at(self, moves, tick):
        """For each cooling slot, the share of its cooldown that is left."""
        ages = {m.slot: tick - m.released for m in moves if self.fixed and tick >= m.released}
        return {
            slot: 1 - age / COOLDOWN_TICKS for slot, age in ages.items() if age < COOLDOWN_TICKS
        }

    def paint(self, moves, tick, arena=0):
        frame = ground(arena)
        touched = next((m for m in moves if m.picked <= tick < m.released), None)
        selected = touched and self.shows_selection and not (self.fixed or touched.is_drag)
        for move in moves:
            if 0 <= tick - move.released < STANDS_TICKS:
                _paste(frame, ART[move.card][::2, ::2], *place_of(move))
        if selected:
            frame[10:106, 10:190] = frame[10:106, 10:190] * 0.6 + (80, 10, 10)
        for slot, card in enumerate(self.hand_at(moves, tick)):
            x = 28 + 48 * slot
            cv2.circle(frame, (x, 240), 9, (48, 78, 140), 3)  # an empty slot's pattern
            if card is not None:
                face = ART[card].copy()
                face[: round(42 * self.cooling_at(moves, tick).get(slot, 0))] //= 2
                _paste(frame, face, x, 240 - 6 * bool(selected and touched.slot == slot))
        if touched and self.fixed and tick == touched.picked:
            cv2.circle(frame, (28 + 48 * touched.slot, 236), 16, (250, 240, 60), -1)
        elif touched and (self.fixed or touched.is_drag) and tick > touched.picked + 1:
            cv2.circle(frame, place_of(touched), 12, (255, 255, 255), -1)
        level = 0.3 + 0.6 * (tick % TURN_TICKS) / TURN_TICKS
        if self.fixed:
            cv2.putText(frame, str(round(990 * level)), (70, 277), 0, 0.4, (255, 255, 255))
        else:
            frame[268:278, 20 : 20 + round(160 * level)] = (225, 60, 220)
        return frame


def place_of(move):
    return tuple(round(value) for value in BOARD.to_pixels(GRID.centre(move.cell)))


def ground(arena):
    """Every arena has the same river and towers, in colours of its own."""
    grass, water, stone = np.random.default_rng(arena).permutation([40, 130, 220])[:, None] + (
        np.random.default_rng(arena).integers(-35, 35, (3, 3))
    )
    frame = np.full((SIZE[1], SIZE[0], 3), grass, np.uint8)
    frame[98:112], frame[204:] = water, (20, 50, 110)
    for x in (40, 140):
        frame[24:48, x : x + 22] = frame[92:118, x : x + 22] = stone
    return frame


def _paste(frame, picture, x, y):
    height, width = picture.shape[:2]
    frame[y - height // 2 :, x - width // 2 :][:height, :width] = picture
