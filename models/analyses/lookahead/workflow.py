"""Searching a recording's positions: at one moment, or all through a match."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from kibitz.core.errors import KibitzError
from kibitz.core.progress import Progress, silent
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.core.rules import Play, RecordedRules
from kibitz.models.analyses.lookahead.candidates import (
    Candidate,
    candidates,
    grow,
    regret,
    searched,
)
from kibitz.models.analyses.lookahead.evaluator import LeafEvaluator
from kibitz.models.analyses.lookahead.generations import SEARCH_SETTINGS, Generation
from kibitz.models.analyses.lookahead.replays import Match, match_at, rules_of
from kibitz.models.analyses.lookahead.stored_networks import read_network, trained_generations
from kibitz.models.analyses.lookahead.tree import Node

T = TypeVar("T")

FIRST_REPORT_S, REPORT_EVERY_S = 0.03, 0.25
CHANCE_EVERY_S = 2.0
CHANCE_SIMULATIONS, REGRET_SIMULATIONS = 48, 256
MIN_LOSS = 0.05
INEXACT = (
    "The position is replayed from the labels, and drifts from the video's as the match goes on."
)


@dataclass(frozen=True)
class SearchResult:
    t: float
    generation: Generation
    candidates: tuple[Candidate, ...]
    """Their plays' times are from the start of the match."""
    match_start_s: float
    caution: str
    """Empty if the position is known to be the video's."""

    @property
    def simulations(self) -> int:
        return sum(each.visits for each in self.candidates)


@dataclass(frozen=True)
class Mistake:
    t: float
    played: Play
    better: Play | None
    """None for waiting."""
    loss: float
    """The win chance that it gave away."""


@dataclass(frozen=True)
class MatchReview:
    chances: tuple[tuple[float, float], ...] = ()
    """Times in the recording, with the player's win chance."""
    mistakes: tuple[Mistake, ...] = ()
    """The biggest first."""


@dataclass(frozen=True)
class MatchSearch:
    """One match and the search for it. It is small, so as to be sent to another process."""

    project: Project
    match: Match
    generation: Generation

    @classmethod
    def of(
        cls, project: Project, recording: Recording, t: float, generation: Generation | None = None
    ) -> "MatchSearch":
        """Return the search for the match at `t`.

        By default it uses the strongest generation that has been trained.
        """
        return cls(
            Project(project.folder, replace(project.settings, recordings=())),
            match_at(project, recording, t),
            generation or trained_generations(project)[0],
        )

    def look_ahead(
        self, t: float, simulations: int, progress: Progress = silent
    ) -> Iterator[SearchResult]:
        """Yield the player's candidates at `t`, again and again as the search refines them."""
        rules, evaluator = self._tools()
        [position] = self._positions(rules, [t - self.match.start_s])
        if rules.result(position) is not None:
            raise KibitzError(f"{self.match.recording}: replayed to {t:.1f} s, the match is over")
        caution = "" if rules.replays_exactly(self.match.plays) else INEXACT
        root, due = Node(rules, position), time.monotonic() + FIRST_REPORT_S
        for done in grow(evaluator, root, simulations):
            progress("Looking ahead", done / simulations)
            if done == simulations or time.monotonic() > due:
                yield SearchResult(
                    t, self.generation, candidates(rules, root), self.match.start_s, caution
                )
                due = time.monotonic() + REPORT_EVERY_S

    def review(self, progress: Progress = silent) -> Iterator[MatchReview]:
        """Yield the review as it grows: the win chance all through, then the player's mistakes."""
        (rules, evaluator), match, review = self._tools(), self.match, MatchReview()
        length_s = match.end_s - match.start_s
        times_s = [*np.arange(0, length_s, CHANCE_EVERY_S).tolist(), length_s]
        for t, position in zip(times_s, self._positions(rules, times_s), strict=True):
            progress("Weighing the match", t / length_s)
            if (chance := rules.result(position)) is None:
                chance = searched(evaluator, position, CHANCE_SIMULATIONS).best.chance(0)
            elif match.plays[-1].t > t:
                break  # the labels go on, so it is only the replay that has ended
            review = replace(review, chances=(*review.chances, (match.start_s + t, chance)))
            yield review

        own = [play for play in match.plays_under(rules) if play.side == 0]
        # Rollouts are coin tosses, so a loss counts only past two standard errors of theirs.
        least = max(MIN_LOSS, 2 * evaluator.settings.rollout_weight / math.sqrt(REGRET_SIMULATIONS))
        for play, position in zip(own, self._positions(rules, [p.t for p in own]), strict=True):
            progress("Looking for mistakes", play.t / length_s)
            if (
                rules.result(position) is None
                and (move := rules.move_of(position, play)) is not None
            ):
                best, loss = regret(evaluator, position, move, REGRET_SIMULATIONS)
                if loss >= least:
                    found = Mistake(
                        match.start_s + play.t, play, rules.play_of(position, best), loss
                    )
                    mistakes = sorted((*review.mistakes, found), key=lambda each: -each.loss)
                    yield (review := replace(review, mistakes=tuple(mistakes)))

    def _tools(self) -> tuple[RecordedRules[Any], LeafEvaluator]:
        threadpool_limits(1, "blas")  # the batches are far too small to share out
        rules, network = rules_of(self.project), None
        if self.generation is not Generation.PLAIN:
            network, _ = read_network(self.project, rules, self.generation)
        return rules, LeafEvaluator(rules, network, SEARCH_SETTINGS[self.generation])

    def _positions(self, rules: RecordedRules[Any], times_s: list[float]) -> Iterator[Any]:
        try:
            yield from rules.replay(self.match.plays_under(rules), [(t, 0) for t in times_s])
        except KibitzError as error:
            raise KibitzError(f"{self.match.recording}: {error}") from None


def or_why_not(work: Callable[[Progress], Iterator[T]], progress: Progress) -> Iterator[T | str]:
    """Yield the results of `work`, and then the message of its `KibitzError` if it raises one.

    To a view, a match that cannot be replayed is no fault but something to say.
    """
    try:
        yield from work(progress)
    except KibitzError as error:
        yield str(error)
