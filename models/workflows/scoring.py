"""Running a policy over footage that it has not seen, and scoring it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.media.state import states_at
from kibitz.core.progress import Progress
from kibitz.core.project.coverage import Span, within
from kibitz.models.policy.devices import use_threads
from kibitz.models.policy.policy import Policy
from kibitz.models.policy.scorecard import IN_TIME_S, Guess, Scorecard, Track, Trial, score
from kibitz.models.policy.timing import act_track
from kibitz.models.policy.verdict import verdict
from kibitz.models.workflows.label_checks import label_problems
from kibitz.models.workflows.moments import Moments
from kibitz.models.workflows.runs import RunInfo

MAX_TICKS = 9000
"""Half an hour of play is plenty to time a policy on, and keeps scoring short."""


@dataclass(frozen=True, eq=False)
class Sweep:
    """The probability of acting over the covered ticks of some spans, held frames left out."""

    times_s: Floats
    acting: Floats
    states_s: Floats
    releases_s: Floats

    def track(self, threshold: float) -> Track:
        act = act_track(self.times_s, self.acting, threshold)
        return Track(self.times_s, act, self.states_s, self.releases_s)


def scorecard(
    policy: Policy,
    info: RunInfo,
    tried: Sequence[Trial],
    tracks: Sequence[Track],
    checked: Iterable[Moments],
) -> Scorecard:
    """The figures, the doubtful labels among those `checked`, and the verdict."""
    problems = tuple(line for each in checked for line in label_problems(each))
    card = replace(score(tried, tracks, info.commonest, info.grid), label_problems=problems)
    sentence = verdict(card, info.label_counts, reads_hand=policy.hand.cards is not None)
    return replace(card, verdict=sentence)


def trials(policy: Policy, spans: dict[Moments, Sequence[Span]], every_nth: int = 1) -> list[Trial]:
    found = []
    for moments, own_spans in spans.items():
        footage = moments.footage
        numbers = np.flatnonzero(within(footage.releases_s, own_spans))
        numbers = numbers[numbers % every_nth == 0]
        states = (footage.state(float(t)) for t in moments.states_s[numbers])
        for number, prediction in zip(numbers, policy.predict_all(states), strict=True):
            move, board = footage.moves[number], footage.regions.board
            found.append(Trial(move.action_id, footage.board_xy(move), board, Guess.of(prediction)))
    return found


def sweeps(
    policy: Policy, spans: dict[Moments, Sequence[Span]], progress: Progress, limit: int = MAX_TICKS
) -> list[Sweep]:
    use_threads(1)  # the other cores do better at decoding
    ticks = {}
    for moments, own_spans in spans.items():
        footage = moments.footage
        # The first move of a span is announced just before the span starts.
        run_up = zip(moments.states_s - IN_TIME_S - 1e-3, footage.releases_s, strict=True)
        times_s = footage.ticks_s[within(footage.ticks_s, [*footage.covered, *run_up])]
        times_s = times_s[within(times_s, own_spans) & ~within(times_s, moments.held)][:limit]
        if times_s.size:
            ticks[moments], limit = times_s, limit - len(times_s)

    found, done, total = [], 0, sum(map(len, ticks.values()))
    for moments, times_s in ticks.items():
        footage, acting = moments.footage, []
        with footage.open() as video:
            for prediction in policy.predict_all(states_at(video, footage.regions, times_s)):
                progress("Scoring", (done := done + 1) / total)
                acting.append(prediction.acting)
        scored = within(footage.releases_s, spans[moments]) & (moments.states_s <= times_s[-1])
        releases_s = footage.releases_s[scored]
        found.append(Sweep(times_s, np.array(acting), moments.states_s[scored], releases_s))
    return found
