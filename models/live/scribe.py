"""Writes the player's own clicks into a take, as events."""

import math
from typing import TYPE_CHECKING

import numpy as np

from kibitz.core.desktop.mouse import MouseWatcher
from kibitz.core.media.screen import Shot
from kibitz.core.media.state import view_of
from kibitz.core.project.events import BY_MOUSE, Event
from kibitz.core.project.geometry import Regions
from kibitz.core.project.project import Project
from kibitz.models.live.card_book import CardBook
from kibitz.models.live.plays import HandFrame, Play, PlayTracker
from kibitz.models.live.take import Take

if TYPE_CHECKING:
    from kibitz.models.policy.policy import Policy

BLIND_S = 1.0
"""After this long without a frame, as in a pause, a move may have been missed."""


class Scribe:
    def __init__(self, project: Project, take: Take, mouse: MouseWatcher, regions: Regions) -> None:
        """`regions` are on the take's frames."""
        self._take, self._mouse, self._regions = take, mouse, regions
        self._book, self._tracker = CardBook(project), PlayTracker()
        self._policy: Policy | None = None
        self._seen_s = -math.inf

    def follow(self, shot: Shot, regions: Regions, policy: "Policy | None") -> None:
        """`regions` are on this shot, which may be of another size by now."""
        t, self._policy = round(shot.at_s - self._take.began_at_s, 3), policy
        if t - self._seen_s > BLIND_S:
            if self._seen_s >= 0:
                self._take.uncover((self._seen_s, t))
            self._tracker = PlayTracker()
            list(self._mouse.drain())
        self._seen_s = t
        for button in self._mouse.drain():
            # The middle of the pixel under the pointer, on the take's frame.
            across, down = shot.rect.to_unit((button.x + 0.5, button.y + 0.5))
            point_px = across * self._take.size[0], down * self._take.size[1]
            slot = self._regions.slot_at(point_px)
            if button.pressed:
                self._tracker.press(slot)
            else:
                board_px = point_px if self._regions.board.contains(point_px) else None
                self._tracker.release(
                    button.at_s - self._take.began_at_s, board_px, in_hand=slot is not None
                )
        view = view_of(shot.pixels, regions)
        if view.slots is not None and (hand := regions.hand):
            row = shot.pixels[hand.y : hand.bottom, hand.x : hand.right].copy()
            self._tracker.see(HandFrame(t, view.slots, view.gauge, row))
        self._write_down()

    def finish(self) -> None:
        self._tracker.finish()
        self._write_down()

    def _write_down(self) -> None:
        while self._tracker.plays:
            self._take.add_event(self._event(self._tracker.plays.pop(0)))
        while self._tracker.unexplained:
            self._take.uncover(self._tracker.unexplained.pop(0))

    def _event(self, play: Play) -> Event:
        row, policy = play.card.hand, self._policy
        picture = np.array_split(row, self._regions.slots, axis=int(row.shape[1] >= row.shape[0]))[
            play.slot
        ]
        known = (policy.hand.cards, policy.action_ids) if policy else None
        x, y = (round(value, 2) for value in play.point_px)
        return Event(
            round(play.t, 3),
            self._book.action_for(play.card.look, picture, known),
            x,
            y,
            extra={"by": BY_MOUSE},
        )
