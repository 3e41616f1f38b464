"""What the spotter learns from: the ticks of labelled recordings, and what was played at each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Pixels
from kibitz.core.media.frame_index import ROUNDING_S
from kibitz.core.project.coverage import Span, within
from kibitz.core.project.events import Event, Side
from kibitz.core.project.project import Project
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.spotter.changes import changes_at

MAX_MOVES = 300
SIDES = list(Side)


@dataclass(frozen=True, eq=False)
class Example:
    """The board's changes round one tick, and where each side moved then."""

    changes: Pixels
    places: Floats
    """`[sides, 2]`: the `board_xy` of each side's move at this tick; NaN if it made none."""
    is_known: Bools
    """`[sides]`. A side's silence means nothing where it is not covered."""


@dataclass(frozen=True, eq=False)
class ExampleSource:
    """One recording's part in the training."""

    recording: CachedRecording
    moves: tuple[Event, ...]
    """The moves of both sides that have places on the board."""
    covered: dict[Side, Sequence[Span]]
    rejected: tuple[Event, ...] = ()

    @property
    def key(self) -> object:
        recording = self.recording
        moves = [move.line for move in self.moves]
        return recording.fingerprint, recording.regions, moves, self.covered, self.rejected

    def ticks_of(self, events: Sequence[Event]) -> Ints:
        """Return the first tick that shows each event."""
        ticks_s = self.recording.all_ticks_s
        ticks = np.searchsorted(ticks_s, [event.t - ROUNDING_S for event in events])
        return np.minimum(ticks, len(ticks_s) - 1)

    @cached_property
    def is_silent(self) -> Bools:
        """Whether each side surely has not just moved: `[ticks, sides]`."""
        ticks_s, events = self.recording.all_ticks_s, self.recording.events
        silent = np.stack([within(ticks_s, self.covered[side]) for side in SIDES], axis=1)
        for event, tick in zip(self.rejected, self.ticks_of(self.rejected), strict=True):
            silent[tick, SIDES.index(event.side)] = True
        for event, tick in zip(events, self.ticks_of(events), strict=True):
            silent[max(tick - 1, 0) : tick + 2, SIDES.index(event.side)] &= not event.is_move
        return silent

    def examples(self, ticks: Ints, shift: int = 0) -> Iterator[Example]:
        """Yield an example for each of these ticks, in order.

        With a `shift`, each is seen so many ticks late, as a rough label would have it.
        """
        ticks, move_ticks = np.unique(ticks), self.ticks_of(self.moves)
        for tick, changes in zip(ticks, changes_at(self.recording, ticks + shift), strict=True):
            places = np.full((len(SIDES), 2), np.nan)
            for number in np.flatnonzero(move_ticks == tick).tolist():
                move = self.moves[number]
                places[SIDES.index(move.side)] = self.recording.board_xy(move)
            yield Example(changes, places, self.is_silent[tick] | np.isfinite(places[:, 0]))


def sources_of(
    project: Project, wanted: Callable[[Event], bool], room: int = MAX_MOVES
) -> list[ExampleSource]:
    """Return the recordings with the first `wanted` moves, and any with rejections.

    Those labelled by a person come first, and then the most recently added.
    """

    def proposed_share(name: str) -> float:
        return round(float(np.mean([e.was_proposed for e in project.events[name]] or 0)), 1)

    found = []
    newest_first = project.settings.recordings[::-1]
    for each in sorted(newest_first, key=lambda recording: proposed_share(recording.name)):
        rejected = tuple(p.event for p in project.proposals.get(each.name, ()) if p.rejected)
        placed = [e for e in project.events[each.name] if e.point_px and wanted(e)][: max(room, 0)]
        if not (each.train and (placed or rejected)):
            continue
        if recording := CachedRecording.if_present(project, each):
            moves = tuple(e for e in placed if recording.board_xy(e) and e.t <= each.duration_s)
            end_s = max((move.t for move in moves), default=0)
            covered: dict[Side, Sequence[Span]] = {
                side: [(a, min(b, end_s)) for a, b in project.covered(each, side)] for side in Side
            }
            room -= len(moves)
            found.append(ExampleSource(recording, moves, covered, rejected))
    return found
