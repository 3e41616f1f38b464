"""A match between two scripted players, recorded as a video with its events beside it."""

from collections.abc import Iterator
from pathlib import Path

from kibitz.core.arrays import Pixels
from kibitz.core.duel import painter, rules
from kibitz.core.duel.players import Drag, ScriptedPlayer
from kibitz.core.duel.rules import Duel, Move
from kibitz.core.media.writer import write_video
from kibitz.core.project.events import Event, Side
from kibitz.core.project.jsonl import format_events
from kibitz.core.storage.files import write_atomically

FRAMES_PER_TICK = 3
TRAVEL_TICKS = 2
"""A dragged card takes this long to reach its place, and then hovers there."""


def record_match(
    video: Path,
    seed: int,
    *,
    drag_s: tuple[float, float] = (0.4, 1.0),
    draw_drags: bool = True,
    ticks: int = rules.MATCH_TICKS,
) -> Path:
    """Record a scripted match as a video with its events beside it, and return the video's path.

    The same seed and `drag_s` give the same match. Each event carries the seed.
    """
    duel = Duel.deal(seed)
    players = [ScriptedPlayer(side, seed, drag_s) for side in (0, 1)]
    events: list[Event] = []

    def frames() -> Iterator[tuple[float, Pixels]]:
        while not duel.over and duel.tick < ticks:
            for move in filter(None, [player.act(duel) for player in players]):
                duel.play(move)
                events.append(event_of(move, duel.tick, seed))
            drag = players[0].drag if draw_drags else None
            for frame in range(FRAMES_PER_TICK):
                part = frame / FRAMES_PER_TICK
                held = _held(duel, drag, part) if drag else None
                yield (duel.tick + part) * rules.TICK_S, painter.paint(duel, part, held)
            duel.step()

    write_video(video, painter.SIZE, frames())
    write_atomically(video.with_suffix(".jsonl"), format_events(events).encode())
    return video


def event_of(move: Move, tick: int, seed: int) -> Event:
    x, y = painter.BOARD.to_pixels((move.x, move.y))
    side = Side.OPPONENT if move.side else Side.OWN
    t = round(tick * rules.TICK_S, 3)
    return Event(t, move.card.name, round(x, 2), round(y, 2), side, {"seed": seed})


def _held(duel: Duel, drag: Drag, part_of_tick: float) -> painter.Held:
    move = drag.move
    x0, y0 = painter.slot_centre(duel.hand(move.side).index(move.card))
    x1, y1 = painter.BOARD.to_pixels((move.x, move.y))
    travel_ticks = min(TRAVEL_TICKS, drag.release_tick - drag.pickup_tick)
    done = min((duel.tick + part_of_tick - drag.pickup_tick) / travel_ticks, 1)
    return painter.Held(move.card, (x0 + (x1 - x0) * done, y0 + (y1 - y0) * done))
