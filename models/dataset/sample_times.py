"""Which moments of a recording become samples: the state of each move, and NOOPs from the gaps."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.core.media.state import TICK_S, ticks_at
from kibitz.core.project.coverage import Span, within
from kibitz.core.project.events import Side
from kibitz.models.dataset.board_cues import BoardCues
from kibitz.models.dataset.cached_recording import MAX_BOARDS, CachedRecording
from kibitz.models.dataset.hands import action_numbers, cues_for, tracked
from kibitz.models.dataset.move_states import TouchTrack
from kibitz.models.hand.reader import HandReader
from kibitz.models.hand.tracker import Hands, HandTracker
from kibitz.models.suggestions.frozen_board import is_fresh
from kibitz.models.suggestions.observer import Observation

UNSURE_S = 1.1
"""Just before a move's state, the picture is neither that move's nor a NOOP's. Between quick
moves it is less: `UNSURE_SHARE` of the time since the move before."""
UNSURE_SHARE = 0.6
BEFORE_RELEASE_S = 0.1
WAITS_A_MOVE, ENOUGH_WAITS = (3.0, 8.0), 2000
"""Each move has a number of NOOPs in this range: with few moves, more."""


@dataclass(frozen=True)
class SamplingPlan:
    """How many states to take for each move. With many labels, fewer of each are as good."""

    offsets_s: tuple[float, ...] = (-TICK_S, 0.0, TICK_S)
    waits_a_move: float = WAITS_A_MOVE[0]
    every_nth_move: int = 1

    @classmethod
    def for_moves(cls, count: int) -> "SamplingPlan":
        pairs_a_move = MAX_BOARDS / 2 / max(count, 1)
        if pairs_a_move >= 3.5:
            wanted = float(np.clip(ENOUGH_WAITS / max(count, 1), *WAITS_A_MOVE))
            return cls(waits_a_move=min(pairs_a_move - 2.5, wanted))
        every = int(np.ceil(1.2 / pairs_a_move))
        return cls((0.0,), pairs_a_move - 1 / every, every)


@dataclass(frozen=True, eq=False)
class SampleTimes:
    """The times in one recording at which its moves and its NOOPs are sampled."""

    recording: CachedRecording
    lead_s: float
    actions: Ints
    """The action number of each of the recording's moves."""
    touches: TouchTrack

    @classmethod
    def of(
        cls,
        recording: CachedRecording,
        lead_s: float,
        action_ids: Sequence[str],
        reader: HandReader,
        cues: BoardCues,
    ) -> "SampleTimes":
        """Return the sample times of a recording, whose ticks must have been fetched."""
        hands = tracked(recording, reader)
        on_board = cues_for(recording, reader, cues).touched_spans(recording)
        touches = TouchTrack(reader, recording.ticks_s, hands, on_board)
        return cls(recording, lead_s, action_numbers(recording.moves, action_ids), touches)

    @classmethod
    def untouched(cls, recording: CachedRecording, lead_s: float) -> "SampleTimes":
        """Return a first guess at the times, which reads no frames and assumes no pickups."""
        reader, ticks_s = HandReader(), recording.ticks_s
        hands = HandTracker(reader).follow(ticks_s, None, None)
        touches = TouchTrack(reader, ticks_s, hands)
        return cls(recording, lead_s, action_numbers(recording.moves, ()), touches)

    @cached_property
    def states_s(self) -> Floats:
        return self.touches.state_times(self.recording.releases_s, self.actions, self.lead_s)

    @cached_property
    def held(self) -> list[Span]:
        """The spans in which the picture shows a choice that the policy is not blind to."""
        spans = [
            *zip(self._pickups_s, self.recording.releases_s, strict=True),
            *self.touches.on_board,
        ]
        return [(start + 1e-3, end) for start, end in spans if np.isfinite(start)]

    @cached_property
    def idle_ticks_s(self) -> Floats:
        ticks_s = self.recording.ticks_s
        is_idle = within(ticks_s, self.recording.covered) & ~within(ticks_s, self._busy)
        return ticks_s[is_idle & is_fresh(ticks_s - self.touches.boards.untouched_times(ticks_s))]

    def hands_at(self, times_s: Floats) -> Hands:
        return self.touches.hands[ticks_at(self.touches.times_s, times_s)]

    def observation(self, t: float) -> Observation:
        """Return what the policy sees at a fetched time."""
        times_s = np.array([t])
        state = self.recording.state(float(self.touches.boards.board_times(times_s)[0]))
        return Observation(t, state, self.hands_at(times_s))

    def move_states_s(self, plan: SamplingPlan) -> Floats:
        """Return `[moves, offsets]` sample times, round the moment when each card was chosen.

        They move back together so that none passes the pickup or reaches the release. The last is
        the state instead, if the card was selected before that and the board is still frozen.
        """
        latest_s = np.fmin(self._pickups_s, self.recording.releases_s - BEFORE_RELEASE_S)
        latest_s = np.minimum(latest_s, self.touches.clean_until(self._chosen_s))
        latest_s = np.maximum(latest_s, self._chosen_s)
        last_s = np.minimum(self._chosen_s + plan.offsets_s[-1], latest_s)
        shifts_s = np.where(self.states_s > last_s, 0, last_s - self._chosen_s - plan.offsets_s[-1])
        times_s = ((self._chosen_s + shifts_s)[:, None] + plan.offsets_s).clip(0)
        is_late = (self.states_s > last_s) & is_fresh(self.states_s - self._chosen_s)
        times_s[:, -1] = np.where(is_late, self.states_s, times_s[:, -1])
        # Round to ticks, whose frames the cache has.
        nearest_s = (times_s / TICK_S).round() * TICK_S
        is_past = nearest_s > np.maximum(latest_s[:, None], times_s) + 1e-6
        return np.asarray((nearest_s - TICK_S * is_past).round(6))

    def waits_s(self, plan: SamplingPlan) -> Floats:
        """Return the times of the NOOP samples: labelled NOOPs, and some idle ticks.

        The ticks are drawn in a fixed random order, which suits the cache.
        """
        recording = self.recording
        ticks = np.round(self.idle_ticks_s / TICK_S).astype(int)
        order = np.random.default_rng(0).random(ticks.max(initial=0) + 1)[ticks].argsort()
        drawn_s = self.idle_ticks_s[order[: round(plan.waits_a_move * len(recording.moves))]]
        labelled = [e.t for e in recording.events if not e.is_move and e.side is Side.OWN]
        labelled_s = np.maximum(np.array(labelled, float) - self.lead_s, 0)
        usable = ~within(labelled_s, self._busy) & (labelled_s <= recording.index.duration_s)
        waits_s = np.concatenate([drawn_s, labelled_s[usable]])
        # Where frames are seconds apart, a NOOP's may be the very one that a move has.
        taken = recording.index.frames_at(self.move_states_s(plan))
        return waits_s[~np.isin(recording.index.frames_at(waits_s), taken)]

    def boards_s(self, plan: SamplingPlan, scored: Sequence[Span] = ()) -> Floats:
        """Return the times of the boards that training learns from, and of the `scored` moves."""
        kept, boards = slice(None, None, plan.every_nth_move), self.touches.boards
        samples_s = np.append(self.move_states_s(plan)[kept], self.waits_s(plan))
        states_s = self.states_s[kept][within(self.recording.releases_s[kept], scored)]
        return np.append(boards.untouched_times(samples_s), boards.board_times(states_s))

    @cached_property
    def _pickups_s(self) -> Floats:
        return self.touches.pickup_times(self.recording.releases_s, self.actions)

    @cached_property
    def _previous_s(self) -> Floats:
        return np.append(-np.inf, self.recording.releases_s)[:-1]

    @cached_property
    def _chosen_s(self) -> Floats:
        """The time just before each card was selected.

        That holds if it came between the last move and the state; otherwise it is the state's time.
        """
        boards_s = self.touches.boards.untouched_times(self.states_s)
        return np.where(boards_s >= self._previous_s, boards_s, self.states_s)

    @cached_property
    def _busy(self) -> list[Span]:
        unsure_s = np.clip(UNSURE_SHARE * (self._chosen_s - self._previous_s), TICK_S, UNSURE_S)
        moves = zip(self._chosen_s - unsure_s - 1e-3, self.recording.releases_s + 1e-3, strict=True)
        return [*moves, *self.held]
