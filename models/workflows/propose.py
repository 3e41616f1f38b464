"""Proposing labels for a video."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.media.state import State, stacked, states_at, tick_times
from kibitz.core.media.video import Video
from kibitz.core.progress import Progress, silent
from kibitz.core.project.events import Event, Side
from kibitz.core.project.geometry import Regions
from kibitz.core.project.proposals import UNKNOWN_ACTION, Proposal
from kibitz.models.hand.tracker import Hands, HandTracker, Touch
from kibitz.models.spotter.spotting import Spotted, moves_from, peaks_in
from kibitz.models.workflows.spotter_lessons import Spotter

LEFT_WITHIN_S = (-1.0, 1.6)
"""When the tracker notes a play, from its release."""
HAND_BONUS = 2.5
"""In nats, for an action whose card has just left the hand."""
UNSPENT_DOUBT = 0.55
"""What is left of the confidence in an own move that changed neither hand nor gauge."""
SPENT = 1.5


@dataclass(frozen=True, eq=False)
class _Tray:
    """What hand and gauge showed at each tick."""

    times_s: Floats
    hands: Hands | None
    gauges: Floats | None


def propose(
    spotter: Spotter, video: Video, regions: Regions, progress: Progress = silent
) -> list[Proposal]:
    """Every move that it sees, the doubtful ones too."""
    times_s, hands, gauges = tick_times(video.duration_s), [], []

    tracker = HandTracker(spotter.hand)

    def states() -> Iterator[State]:
        for done, state in enumerate(states_at(video, regions, times_s)):
            progress("Looking for moves", done / len(times_s))
            if state.now.slots is not None and len(spotter.hand.cards):
                crops = stacked([state.now.slots]), stacked([state.now.gauge])
                hands.append(tracker.follow(times_s[done : done + 1], *crops))
            if state.now.gauge is not None:
                gauges.append(state.now.gauge.mean(axis=(0, 1)))
            yield state

    moves = moves_from(list(peaks_in(spotter.network, states(), spotter.side_numbers)))
    tray = _Tray(
        times_s, Hands.joined(hands) if hands else None, np.array(gauges) if gauges else None
    )
    return [proposal_of(move, spotter.action_ids, regions, tray) for move in moves]


def proposal_of(
    move: Spotted, action_ids: Sequence[str], regions: Regions, tray: _Tray | None = None
) -> Proposal:
    side, logits, confidence = list(Side)[move.side], move.action_logits.copy(), move.confidence
    if tray and side is Side.OWN and move.t + LEFT_WITHIN_S[1] < tray.times_s[-1]:
        now, last = np.searchsorted(tray.times_s, move.t + np.array([-0.3, LEFT_WITHIN_S[1]]))
        signs = []
        if tray.hands is not None:
            hand = tray.hands[last]
            played = hand.played[hand.played_ago_s <= LEFT_WITHIN_S[1] - LEFT_WITHIN_S[0]]
            left = np.append(played, hand.actions[hand.touches == Touch.HELD])
            logits[np.unique(left[left >= 0])] += HAND_BONUS
            signs.append(bool(left.size))
        if tray.gauges is not None:
            steps = np.abs(np.diff(tray.gauges, axis=0)).max(axis=1)
            signs.append(bool(steps[now:last].max(initial=0) > SPENT * np.median(steps) + 1))
        confidence *= 1 if any(signs) or not signs else UNSPENT_DOUBT
    action_id = [*action_ids, UNKNOWN_ACTION][int(logits.argmax())]
    x, y = (round(value, 1) for value in regions.board.to_pixels(move.board_xy))
    return Proposal(Event(round(move.t, 3), action_id, x, y, side), round(confidence, 3))
