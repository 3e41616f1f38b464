"""From a project's labels and rejections to a trained spotter."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import numpy as np
import torch

from kibitz.core.errors import KibitzError
from kibitz.core.media.state import PAST_S, State, stacked, states_at, tick_times
from kibitz.core.progress import Progress
from kibitz.core.project.cache import cache_path, read_arrays, write_arrays
from kibitz.core.project.coverage import Span, within
from kibitz.core.project.events import Event, Side
from kibitz.core.project.geometry import Point
from kibitz.core.project.project import Project
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.hand.learning import LabelledTicks, learn_hand
from kibitz.models.hand.reader import HandReader
from kibitz.models.spotter.examples import Example, busiest_places, crop_at
from kibitz.models.spotter.fitting import fit_spotter
from kibitz.models.spotter.network import SpotterNetwork

VERSION = 2
MIN_MOVES, MAX_MOVES = 10, 400
MAX_OTHERS = 3000
JUST_AFTER_S = (0.02, 0.13, 0.25, 0.36)
NOT_NOW_S = (-0.5, -0.25, -0.08, 0.55, 0.75, 1.05)
"""Before, the card may hover there; after, its effect lingers."""
REJECTION_WEIGHT = 10.0
SAME_PLACE = 0.1


@dataclass(frozen=True, eq=False)
class Spotter:
    network: SpotterNetwork
    action_ids: tuple[str, ...]
    sides: tuple[Side, ...]
    hand: HandReader

    @property
    def side_numbers(self) -> list[int]:
        return [list(Side).index(side) for side in self.sides]


@dataclass(frozen=True, eq=False)
class _Source:
    footage: CachedRecording
    moves: list[Event]
    covered: dict[Side, Sequence[Span]]
    rejected: list[Event]


def spotter_for(project: Project, progress: Progress) -> Spotter:
    """Trained anew only when the labels or the rejections have changed."""
    sources = list(_sources(project))
    moves = [move for source in sources for move in source.moves]
    sides = tuple(s for s in Side if sum(move.side is s for move in moves) >= MIN_MOVES)
    if not sides:
        missing = MIN_MOVES - max(sum(move.side is side for move in moves) for side in Side)
        raise KibitzError(
            f"{project.folder}: label {missing} more moves before asking for proposals"
        )
    action_ids = tuple(sorted({move.action_id for move in moves}))
    key = [
        (s.footage.fingerprint, s.footage.regions, s.moves, s.covered, s.rejected) for s in sources
    ]
    path = cache_path(project.folder, "spotter", VERSION, key)

    def stored(**arrays: Any) -> Spotter:
        network = SpotterNetwork(len(action_ids))
        network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
        return Spotter(network.eval(), action_ids, sides, HandReader.from_arrays(arrays))

    if spotter := read_arrays(path, stored):
        return spotter

    gatherer = _Gatherer(action_ids)
    for done, source in enumerate(sources):
        for fraction in gatherer.read(source):
            progress("Reading your labels", (done + fraction) / len(sources))
    hand = learn_hand(lambda: gatherer.hands, len(action_ids))
    network = fit_spotter(
        gatherer.examples(), len(action_ids), partial(progress, "Learning what a move looks like")
    )
    weights = {name: value.numpy() for name, value in network.state_dict().items()}
    write_arrays(path, **hand.arrays(), **weights)
    return Spotter(network, action_ids, sides, hand)


def _sources(project: Project) -> Iterator[_Source]:
    """The most recently added first, until there are moves enough; and any with rejections."""
    room = MAX_MOVES
    for recording in reversed(project.settings.recordings):
        rejected = [
            each.event for each in project.proposals.get(recording.name, ()) if each.rejected
        ]
        placed = [event for event in project.events[recording.name] if event.point_px][
            : max(room, 0)
        ]
        if (
            recording.train
            and (placed or rejected)
            and (footage := CachedRecording.if_present(project, recording))
        ):
            moves = [e for e in placed if footage.board_xy(e) and e.t <= recording.duration_s]
            end_s = max((move.t for move in moves), default=0)
            covered = {
                side: [(a, min(b, end_s)) for a, b in project.covered(recording, side)]
                for side in Side
            }
            room -= len(moves)
            yield _Source(footage, moves, dict(covered), rejected)


class _Gatherer:
    def __init__(self, action_ids: tuple[str, ...]) -> None:
        self._action_ids = action_ids
        self.hands: list[LabelledTicks] = []
        self._labelled: list[Example] = []
        self._others: list[tuple[float, int, Example]] = []
        """A heap, which keeps a random sample that favours the greater changes."""
        self._rng, self._order = np.random.default_rng(0), count()

    def examples(self) -> list[Example]:
        return self._labelled + [example for _, _, example in self._others]

    def read(self, source: _Source) -> Iterator[float]:
        """Yields the fraction done."""
        footage = source.footage
        wanted: dict[float, list[tuple[Event, float]]] = {}
        for events, offsets_s in (
            (source.moves, JUST_AFTER_S + NOT_NOW_S),
            (source.rejected, JUST_AFTER_S),
        ):
            for event in events:
                for offset_s in offsets_s:
                    if PAST_S <= (t := round(event.t + offset_s, 6)) <= footage.index.duration_s:
                        wanted.setdefault(t, []).append((event, offset_s))
        spans = [(a - 1, b + 2) for each in source.covered.values() for a, b in each]
        ticks_s = tick_times(footage.index.duration_s)
        ticks_s = ticks_s[within(ticks_s, spans)]
        times_s, slots, gauges = np.union1d(ticks_s, list(wanted)), [], []
        with footage.open() as video:
            states = states_at(video, footage.regions, times_s)
            for done, (state, is_tick) in enumerate(
                zip(states, np.isin(times_s, ticks_s), strict=True)
            ):
                yield done / len(times_s)
                for event, offset_s in wanted.get(state.t, ()):
                    self._add_labelled(source, state, event, offset_s)
                if is_tick:
                    self._add_others(source, state)
                    slots.append(state.now.slots)
                    gauges.append(state.now.gauge)
        own = [move for move in source.moves if move.side is Side.OWN]
        if footage.regions.hand and slots:
            actions = np.array([self._action_ids.index(move.action_id) for move in own], int)
            crops = stacked(slots), stacked(gauges)
            self.hands.append(LabelledTicks(ticks_s, *crops, np.array([m.t for m in own]), actions))

    def _add_labelled(self, source: _Source, state: State, event: Event, offset_s: float) -> None:
        board_xy = source.footage.board_xy(event) or (0.5, 0.5)
        crop = crop_at(np.stack([state.now.board, state.past.board]), board_xy)
        is_move = offset_s in JUST_AFTER_S and event not in source.rejected
        unmoved = _unmoved(source, state.t, board_xy, known=event.side, ignoring=event)
        if is_move:
            # A move by one side is, just there, not a move by the other.
            sides = tuple(float(side is event.side) for side in Side)
            self._labelled.append(Example(crop, sides, self._action_ids.index(event.action_id)))
        elif not all(map(math.isnan, unmoved)):
            self._labelled.append(
                Example(crop, unmoved, weight=REJECTION_WEIGHT if event in source.rejected else 1)
            )

    def _add_others(self, source: _Source, state: State) -> None:
        frames = np.stack([state.now.board, state.past.board])
        for board_xy, change in busiest_places(frames, 4):
            rank = math.log(self._rng.random()) / change**2
            if len(self._others) < MAX_OTHERS or rank > self._others[0][0]:
                sides = _unmoved(source, state.t, board_xy)
                if not all(map(math.isnan, sides)):
                    heapq.heappush(
                        self._others,
                        (rank, next(self._order), Example(crop_at(frames, board_xy), sides)),
                    )
                    if len(self._others) > MAX_OTHERS:
                        heapq.heappop(self._others)


def _unmoved(
    source: _Source,
    t: float,
    board_xy: Point,
    known: Side | None = None,
    ignoring: Event | None = None,
) -> tuple[float, ...]:
    """For each side, 0 if it surely has not just moved here. That takes a span covered for it."""
    recent = [
        e
        for e in source.footage.events
        if -0.1 < t - e.t < PAST_S + 0.1 and e.is_move and e is not ignoring
    ]
    places = {e: source.footage.board_xy(e) or board_xy for e in recent}
    moved = {e.side for e, xy in places.items() if math.dist(xy, board_xy) < SAME_PLACE}

    def is_covered(side: Side) -> bool:
        return side is known or any(a <= t - PAST_S and t <= b for a, b in source.covered[side])

    return tuple(0.0 if is_covered(side) and side not in moved else math.nan for side in Side)
