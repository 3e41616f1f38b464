"""Running a policy over footage that it has not seen, and scoring it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.core.progress import Progress
from kibitz.core.project.coverage import Span, within
from kibitz.models.dataset.label_checks import label_problems
from kibitz.models.dataset.sample_times import SampleTimes
from kibitz.models.devices import use_threads
from kibitz.models.policy.policy import Policy
from kibitz.models.runs.store import RunInfo
from kibitz.models.suggestions.advice import DisplayRule
from kibitz.models.suggestions.display import Offers
from kibitz.models.suggestions.scorecard import IN_TIME_S, Guess, Scorecard, Track, Trial, score
from kibitz.models.suggestions.verdict import verdict

MAX_TICKS = 9000
"""Half an hour of play is plenty to time a policy on, and keeps scoring short."""


@dataclass(frozen=True, eq=False)
class PolicyPass:
    """What could go on show over the covered ticks of some spans."""

    offers: Offers
    held: Bools
    states_s: Floats
    releases_s: Floats

    def track(self, rule: DisplayRule) -> Track:
        act = rule.idle.act_track(self.offers)
        return Track(self.offers.times_s, act, self.states_s, self.releases_s, self.held)


def scorecard(
    policy: Policy,
    info: RunInfo,
    tried: Sequence[Trial],
    tracks: Sequence[Track],
    checked: Iterable[SampleTimes],
) -> Scorecard:
    """Return the figures, the doubtful labels among those `checked`, and the verdict."""
    problems = tuple(line for each in checked for line in label_problems(each))
    card = replace(score(tried, tracks, info.commonest, info.grid), label_problems=problems)
    sentence = verdict(card, info.label_counts, reads_hand=len(policy.hand.cards) > 0)
    return replace(card, verdict=sentence)


def trials(
    policy: Policy, spans: Mapping[SampleTimes, Sequence[Span]], every_nth: int = 1
) -> list[Trial]:
    found = []
    for times, own_spans in spans.items():
        recording = times.recording
        numbers = np.flatnonzero(within(recording.releases_s, own_spans))
        numbers = numbers[numbers % every_nth == 0]
        seen = map(times.observation, times.states_s[numbers].tolist())
        for number, prediction in zip(numbers, policy.predict_all(seen), strict=True):
            move, board = recording.moves[number], recording.regions.board
            found.append(
                Trial(move.action_id, recording.board_xy(move), board, Guess.of(prediction))
            )
    return found


def policy_passes(
    policy: Policy,
    rule: DisplayRule,
    spans: Mapping[SampleTimes, Sequence[Span]],
    progress: Progress,
    limit: int = MAX_TICKS,
) -> list[PolicyPass]:
    use_threads(1)  # the other cores do better at decoding
    ticks = {}
    for times, own_spans in spans.items():
        recording = times.recording
        # The first move of a span is announced just before the span starts.
        run_up = zip(times.states_s - IN_TIME_S - 1e-3, recording.releases_s, strict=True)
        times_s = recording.ticks_s[within(recording.ticks_s, [*recording.covered, *run_up])]
        times_s = times_s[within(times_s, own_spans)][:limit]
        if times_s.size:
            ticks[times], limit = times_s, limit - len(times_s)

    found, done, total = [], 0, sum(map(len, ticks.values()))
    for times, times_s in ticks.items():
        recording, offers = times.recording, []
        seen = policy.observer().observe_all(recording.states(times_s))
        for prediction in policy.predict_all(seen):
            progress("Scoring", (done := done + 1) / total)
            offers.append(rule.offer(prediction))
        scored = within(recording.releases_s, spans[times]) & (times.states_s <= times_s[-1])
        moves = times.states_s[scored], recording.releases_s[scored]
        found.append(PolicyPass(Offers.of(offers), within(times_s, times.held), *moves))
    return found
