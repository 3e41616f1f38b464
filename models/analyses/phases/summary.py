"""A fit in the user's terms: segments in time, and what sets each phase apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.models.analyses.phases.clustering.fitting import Fit
from kibitz.models.analyses.phases.features import Features

MAX_MARKS, MAX_LINKS = 4, 3
MIN_SHIFT, MIN_LINK = 0.25, 0.2


@dataclass(frozen=True)
class Segment:
    phase: int
    source: str
    """The recording or the file."""
    start: int
    end: int
    """Rows of the whole series, from 0; the end is the first row after it."""
    start_t: float
    end_t: float
    """Seconds into the source, or rows if it has no times."""


@dataclass(frozen=True)
class FeatureLevel:
    """A feature's mean in one phase, beside its mean over all phases."""

    feature: str
    mean: float
    """In this phase."""
    usual: float
    """Over all phases."""
    shift: float
    """From one to the other, in standard deviations."""


@dataclass(frozen=True)
class Link:
    """An edge of the phase's network: a partial correlation, given the rest of the window."""

    earlier: str
    later: str
    lag: int
    strength: float


@dataclass(frozen=True)
class Phase:
    """A summary of one phase: how much of the series it takes, and what sets it apart."""

    share: float
    visits: int
    marks: tuple[FeatureLevel, ...]
    """The state features that are furthest from usual, the furthest first."""
    played: tuple[FeatureLevel, ...]
    """Every decision, the one that is most above usual first."""
    links: tuple[Link, ...]
    """Those that differ most from the other phases'."""


def segments_of(features: Features, labels: Ints) -> Iterator[Segment]:
    for first, part in zip(features.starts, features.parts, strict=True):
        own = labels[first : first + len(part.times)]
        for start, end in pairwise(np.flatnonzero(np.diff(own, prepend=-1, append=-1)).tolist()):
            times = part.edges[[start, end]].round(6).tolist()
            yield Segment(int(own[start]), part.name, first + start, first + end, *times)


def phases_of(features: Features, fit: Fit, segments: tuple[Segment, ...]) -> Iterator[Phase]:
    scale = fit.assigner.scale
    values = np.ma.masked_invalid(features.values.clip(scale.low, scale.high))
    strengths = _link_strengths(fit)
    # A rate is counted over several rows, so it follows itself whatever the player does.
    strengths *= 1 - np.tile(np.diag(features.decisions[fit.modelled]), fit.assigner.window)
    for phase, strength in enumerate(strengths):
        means = values[fit.labels == phase].mean(axis=0).filled(np.nan)
        shifts = scale.apply(means)
        marks = {
            n: FeatureLevel(
                features.names[n], float(means[n]), float(scale.mean[n]), float(shifts[n])
            )
            for n in np.argsort(-np.abs(shifts)).tolist()
            if not np.isnan(means[n])
        }
        state = (mark for n, mark in marks.items() if not features.decisions[n])
        played = (mark for n, mark in marks.items() if features.decisions[n])
        unusual = strength - (strengths.sum(axis=0) - strength) / max(len(strengths) - 1, 1)
        yield Phase(
            float(np.mean(fit.labels == phase)),
            sum(segment.phase == phase for segment in segments),
            tuple(mark for mark in state if abs(mark.shift) >= MIN_SHIFT)[:MAX_MARKS],
            tuple(sorted(played, key=lambda mark: -mark.shift)),
            tuple(_links([features.names[n] for n in fit.modelled], strength, unusual)),
        )


def distinctive_features(features: Features, fit: Fit) -> tuple[int, ...]:
    """Return the modelled features, those with most of their variance between phases first."""
    scaled = np.nan_to_num(fit.assigner.scale.apply(features.values))
    members = (scaled[fit.labels == phase] for phase in range(fit.labels.max() + 1))
    between = np.sum([len(each) * each.mean(axis=0) ** 2 for each in members], axis=0)
    return tuple(fit.modelled[np.argsort(-between[fit.modelled], kind="stable")].tolist())


def _link_strengths(fit: Fit) -> Floats:
    """Return the partial correlations of the window's last row with all of it, `[K, n, nw]`.

    Each is −Θij / √(Θii Θjj), and each pair appears once.
    """
    precisions, features = fit.model.precisions, len(fit.modelled)
    roots = np.sqrt(precisions.diagonal(0, 1, 2))
    strengths: Floats = np.tril(-precisions / (roots[:, :, None] * roots[:, None]), -1)
    return strengths[:, -features:]


def _links(names: list[str], strength: Floats, unusual: Floats) -> Iterator[Link]:
    interest = np.minimum(np.abs(strength), np.abs(unusual))
    for place in np.argsort(-interest, axis=None)[:MAX_LINKS].tolist():
        later, other = divmod(place, strength.shape[1])
        if interest[later, other] >= MIN_LINK:
            lag = (strength.shape[1] - 1 - other) // len(names)
            yield Link(names[other % len(names)], names[later], lag, float(strength[later, other]))
