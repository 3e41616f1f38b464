"""Keeping what is scored apart from what is learnt."""

from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.models.analyses.opponent.readers.placements import MatchLog

STRETCHES = 5


@dataclass(frozen=True)
class Fold:
    learnt: Sequence[MatchLog]
    held_out: Sequence[MatchLog]
    from_s: float = 0.0
    """Held-out plays before this are history, and are not scored."""


def folds_of(scored: Sequence[MatchLog], others: Sequence[MatchLog], most: int) -> list[Fold]:
    """Return cross-validation folds, split by match; `others` are only learnt from.

    A lone match is scored a stretch at a time, each having learnt from the play before it.
    """
    if len(scored) == 1 and not others:
        name, plays = scored[0].name, scored[0].plays
        edges_s = sorted({plays[len(plays) * n // STRETCHES].t for n in range(1, STRETCHES)})

        def until(t: float) -> list[MatchLog]:
            return [MatchLog(name, tuple(play for play in plays if play.t < t))]

        ends_s = [*edges_s[1:], plays[-1].t + 1]
        return [Fold(until(a), until(b), a) for a, b in zip(edges_s, ends_s, strict=True)]
    count = min(len(scored), most)
    return [
        Fold([*others, *(m for k, m in enumerate(scored) if k % count != n)], scored[n::count])
        for n in range(count)
    ]
