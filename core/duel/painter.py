"""Drawing the frames of Duel, as side 0 sees it."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from kibitz.core.arrays import Pixels
from kibitz.core.duel import rules
from kibitz.core.duel.cards import Card, Kind
from kibitz.core.duel.rules import Duel, Unit
from kibitz.core.geometry import Point, Rect, Regions

Colour = tuple[int, int, int]

SIZE = (360, 640)
BOARD, HAND, GAUGE = Rect(18, 36, 324, 486), Rect(36, 530, 288, 80), Rect(36, 617, 288, 12)
REGIONS = Regions(BOARD, HAND, rules.HAND_SIZE, GAUGE, SIZE)

INK, PAPER, NIGHT = (18, 22, 30), (245, 245, 240), (27, 32, 44)
TEAMS = ((70, 140, 255), (245, 90, 70))
ART: dict[str, tuple[Colour, int, float]] = {
    # colour, corners, and how far every second corner is pulled in
    "bulwark": ((205, 175, 125), 6, 1.0),
    "lancer": ((235, 235, 245), 4, 0.62),
    "slinger": ((170, 230, 90), 3, 1.0),
    "sage": ((185, 125, 245), 10, 0.5),
    "ants": ((250, 140, 60), 6, 0.35),
    "wasps": ((255, 225, 60), 8, 0.4),
    "hounds": ((80, 225, 220), 5, 1.0),
    "meteor": ((255, 110, 150), 16, 0.68),
}


class Held(NamedTuple):
    """A card under the player's finger."""

    card: Card
    point_px: Point


def slot_centre(slot: int) -> Point:
    return HAND.to_pixels(((slot + 0.5) / rules.HAND_SIZE, 0.5))


def paint(duel: Duel, part_of_tick: float = 0.0, held: Held | None = None) -> Pixels:
    frame = _arena().copy()
    for number, health in enumerate(duel.towers):
        _tower(frame, number // 2, number % 2, health)
    for unit in duel.units:
        _unit(frame, unit, duel.tick - unit.born_tick + part_of_tick, part_of_tick)
    for slot, card in enumerate(duel.hand(0)):
        if not held or held.card is not card:
            face = _card_face(card, affordable=card.cost <= duel.resource[0])
            x, y = _whole(slot_centre(slot))
            frame[y - 38 : y + 38, x - 33 : x + 33] = face
    filled = round(GAUGE.width * duel.resource[0] / rules.MAX_RESOURCE)
    frame[GAUGE.y : GAUGE.y + GAUGE.height, GAUGE.x : GAUGE.x + filled] = (225, 95, 220)
    left_s = max(round((rules.MATCH_TICKS - duel.tick) * rules.TICK_S), 0)
    _text(frame, f"{left_s // 60}:{left_s % 60:02}", (316, 19), 0.6, PAPER)
    if held:
        ghost = frame.copy()
        cv2.circle(ghost, _whole(held.point_px), 20, PAPER, -1, cv2.LINE_AA)
        _emblem(ghost, held.card, held.point_px, 15)
        cv2.addWeighted(ghost, 0.6, frame, 0.4, 0, frame)
    return frame


@cache
def _arena() -> Pixels:
    frame = np.full((SIZE[1], SIZE[0], 3), NIGHT, np.uint8)
    squares = np.indices((18, 12)).sum(axis=0) % 2
    grass = np.array([(58, 104, 74), (62, 110, 78)], np.uint8)[squares]
    board = frame[BOARD.y : BOARD.y + BOARD.height, BOARD.x : BOARD.x + BOARD.width]
    board[:] = cv2.resize(grass, (BOARD.width, BOARD.height), interpolation=cv2.INTER_NEAREST)
    for x in rules.LANE_X:
        _box(frame, BOARD.to_pixels((x, 0.5)), (30, 195), (92, 122, 86))
    river_px = round(rules.RIVER_HALF_WIDTH * BOARD.height)
    _box(frame, BOARD.to_pixels((0.5, 0.5)), (BOARD.width // 2, river_px), (58, 112, 160))
    for x in rules.LANE_X:
        _box(frame, BOARD.to_pixels((x, 0.5)), (36, river_px + 4), (140, 112, 80))
    for slot in range(rules.HAND_SIZE):
        _box(frame, slot_centre(slot), (33, 38), INK)
    _box(frame, GAUGE.to_pixels((0.5, 0.5)), (GAUGE.width // 2, GAUGE.height // 2), INK)
    _text(frame, "DUEL", (44, 19), 0.6, (130, 140, 160))
    return frame


def _tower(frame: Pixels, side: int, lane: int, health: float) -> None:
    x, y = BOARD.to_pixels((rules.LANE_X[lane], rules.TOWER_Y[side]))
    _box(frame, (x, y), (20, 18), INK)
    _box(frame, (x, y), (18, 16), (150, 155, 165))
    _box(frame, (x, y), (10, 9), TEAMS[side])
    _bar(frame, (x, y - 26 * rules.FORWARD[side]), 22, health / rules.TOWER_HEALTH, TEAMS[side])


def _unit(frame: Pixels, unit: Unit, age_ticks: float, part_of_tick: float) -> None:
    point = BOARD.to_pixels(unit.walked(unit.walking * part_of_tick))
    centre, team = _whole(point), TEAMS[unit.side]
    landed = age_ticks / rules.DEPLOY_TICKS
    if unit.card.kind is Kind.SPELL:
        cv2.circle(frame, centre, round(unit.card.reach * BOARD.height), team, 2, cv2.LINE_AA)
        _emblem(frame, unit.card, point, 10 + 14 * landed)
        return
    if landed < 1:
        cv2.circle(frame, centre, round(17 + 10 * landed), PAPER, 1, cv2.LINE_AA)
    cv2.circle(frame, centre, 15, team, -1, cv2.LINE_AA)
    cv2.circle(frame, centre, 12, INK, -1, cv2.LINE_AA)
    _emblem(frame, unit.card, point, 11)
    _bar(frame, (point[0], point[1] - 20), 13, unit.health / unit.card.health, team)


@cache
def _card_face(card: Card, affordable: bool) -> Pixels:
    tint = tuple(value // 3 + 14 for value in ART[card.name][0])
    face: Pixels = np.full((76, 66, 3), tint, np.uint8)
    _emblem(face, card, (33, 34), 23)
    _text(face, card.name, (33, 66), 0.4, PAPER)
    cv2.circle(face, (11, 11), 9, (225, 95, 220), -1, cv2.LINE_AA)
    _text(face, str(card.cost), (11, 11), 0.45, PAPER)
    if affordable:
        return face
    return cv2.cvtColor(cv2.cvtColor(face, cv2.COLOR_RGB2GRAY) // 4 * 3, cv2.COLOR_GRAY2RGB)


def _emblem(frame: Pixels, card: Card, centre: Point, radius: float) -> None:
    colour, corners, pull = ART[card.name]
    turns = np.arange(corners) / corners * 2 * np.pi
    radii = radius * np.where(np.arange(corners) % 2, pull, 1)
    points = np.column_stack([np.sin(turns), -np.cos(turns)]) * radii[:, None] + centre
    cv2.fillPoly(frame, [np.round(points * 16).astype(np.int32)], colour, cv2.LINE_AA, shift=4)


def _bar(frame: Pixels, centre: Point, half_width: int, fraction: float, colour: Colour) -> None:
    _box(frame, centre, (half_width + 1, 3), INK)
    filled = round(half_width * max(fraction, 0))
    _box(frame, (centre[0] - half_width + filled, centre[1]), (filled, 2), colour)


def _box(frame: Pixels, centre: Point, half_size: tuple[int, int], colour: Colour) -> None:
    (x, y), (across, down) = _whole(centre), half_size
    frame[max(y - down, 0) : y + down, max(x - across, 0) : x + across] = colour


def _text(frame: Pixels, text: str, centre: tuple[int, int], scale: float, colour: Colour) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, scale, 1)
    origin = centre[0] - width // 2, centre[1] + height // 2
    cv2.putText(frame, text, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, 1, cv2.LINE_AA)


def _whole(point: Point) -> tuple[int, int]:
    return round(point[0]), round(point[1])
