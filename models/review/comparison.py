"""Comparing a scan with the labels: where they agree, and the moments worth a look."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum
from typing import TYPE_CHECKING

import numpy as np

from kibitz.core.arrays import Bools
from kibitz.core.geometry import Rect
from kibitz.core.media.state import ticks_at
from kibitz.core.project.coverage import Span, within
from kibitz.core.project.events import Event
from kibitz.models.dataset.hands import action_numbers
from kibitz.models.dataset.move_states import TouchTrack
from kibitz.models.review.scan import Scan
from kibitz.models.suggestions.display import runs_of
from kibitz.models.suggestions.scorecard import Track

if TYPE_CHECKING:
    from kibitz.models.runs.checkpoints import Run

UNCERTAIN_BELOW = 0.35


class Agreement(IntEnum):
    """How much of a labelled move the top suggestion got right."""

    NEITHER = 0
    ACTION_OR_CELL = 1
    BOTH = 2


class Finding(Enum):
    """A kind of moment that is worth a look in review."""

    DISAGREEMENT = "disagreement"
    FALSE_ALARM = "false alarm"
    UNCERTAIN = "uncertain moment"


@dataclass(frozen=True)
class Comparison:
    """A labelled move, the time of its state, and how far the scan agrees with it."""

    move: Event
    state_s: float
    agreement: Agreement


@dataclass(frozen=True, eq=False)
class Review:
    """A scan's comparison with the labels, with its false alarms and uncertain moments."""

    comparisons: list[Comparison]
    false_alarms: list[Span]
    uncertain_s: list[float]

    def times_of(self, finding: Finding) -> list[float]:
        if finding is Finding.DISAGREEMENT:
            return sorted(c.state_s for c in self.comparisons if c.agreement is not Agreement.BOTH)
        if finding is Finding.FALSE_ALARM:
            return [start for start, _ in self.false_alarms]
        return self.uncertain_s


def review(
    scan: Scan,
    act: Bools,
    run: "Run",
    board: Rect,
    events: Sequence[Event],
    covered: Sequence[Span],
    on_board: Sequence[Span] = (),
) -> Review:
    """Return the comparison of a scan with the labels.

    `on_board` is where the board shows a card picked up, if the run has to look there.
    """
    info, hands = run.info, scan.hands
    moves = [event for event in events if event.is_own_move]
    actions = action_numbers(moves, info.actions)
    releases_s = np.array([move.t for move in moves], float)
    touches = TouchTrack(run.policy.hand, scan.times_s, hands, on_board)
    states_s = touches.state_times(releases_s, actions, info.lead_s)

    ticks = ticks_at(scan.times_s, states_s)
    right_actions = (scan.actions[ticks] == actions).tolist()
    comparisons = []
    for n in np.flatnonzero(scan.is_done[ticks]).tolist():
        right_cell = right_actions[n]
        if point := moves[n].point_px:
            right_cell = info.grid.cell_at(board.to_unit(point)) == int(scan.cells[ticks[n]])
        agreement = Agreement(right_actions[n] + right_cell)
        comparisons.append(Comparison(moves[n], float(states_s[n]), agreement))

    judged = Track(scan.times_s, act & within(scan.times_s, covered), states_s, releases_s)
    peaks = (start + int(scan.offers.chances[start:end].argmax()) for start, end in runs_of(act))
    uncertain_s = [float(scan.times_s[n]) for n in peaks if scan.confidence[n] < UNCERTAIN_BELOW]
    return Review(comparisons, judged.false_alarms(), uncertain_s)
