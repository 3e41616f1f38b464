"""A squad's shape over some stretch of play: its clusters, its lines and their name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.geometry import Point
from kibitz.models.analyses.formation.lines import counts_by_share, fit_lines, name_of
from kibitz.models.analyses.formation.options import MAX_CLUSTERS, FormationMethod, FormationOptions
from kibitz.models.analyses.formation.peaks import DecisionGraph, decision_graph
from kibitz.models.analyses.formation.roles import find_roles
from kibitz.models.analyses.formation.squad import Squad

MAX_POINTS = 10_000
MIN_POINTS = 3
MAX_TEAM = 20
PAPER_CLUSTERS = 3
ONE_LINE = "one line"
LINE_GAP = 0.5
"""Clusters closer in depth than this, in standard deviations of all the points, share a line."""


@dataclass(frozen=True)
class Cluster:
    peak: int
    """The point at its centre."""
    size: int
    core: int


@dataclass(frozen=True, eq=False)
class Shape:
    """A squad's formation over a stretch of play: its name, lines and clusters."""

    name: str
    chances: dict[str, float]
    """The probability of each name, likeliest first; empty if the method gives none."""
    lines: tuple[Floats, ...]
    """From the back; each is `[places, 2]`, from one wing to the other."""
    clusters: tuple[Cluster, ...]
    """From the back."""
    graph: DecisionGraph
    labels: Ints
    core: Bools
    anchor: Floats
    """What picks are measured from, so that they move up and down the pitch with a team."""

    @property
    def confidence(self) -> float | None:
        return self.chances.get(self.name)

    def picks_toggling(self, point: int) -> tuple[Point, ...]:
        """Return the centres as picks, with this point added to them or taken from them."""
        peaks = sorted({each.peak for each in self.clusters} ^ {point})[:MAX_CLUSTERS]
        return tuple((x, y) for x, y in (self.graph.points[peaks] - self.anchor).tolist())


def find_shape(
    squad: Squad,
    options: FormationOptions,
    picks: Sequence[Point] = (),
    most_points: int = MAX_POINTS,
) -> Shape | None:
    """Return the squad's shape, or None if there is too little play.

    `picks` are centres that the user chose.
    """
    squad = squad.sample(most_points)
    if len(squad.points) < MIN_POINTS:
        return None
    roles = find_roles(squad.xy) if _has_roles(squad, options) else None
    points = squad.points if roles is None else roles.reshape(-1, 2)
    anchor = np.zeros(2) if roles is None else points.mean(axis=0)
    graph = decision_graph(points, options.kernel, options.cutoff)
    if roles is not None and named_by_roles(squad, options, picks):
        places = roles.mean(axis=0)
        fit = fit_lines(squad.depth_width(places))
        nearest = cdist(points, places).argmin(axis=1)
        labels: Ints = np.unique(fit.labels[nearest], return_inverse=True)[1]
        peaks, place_lines = _peaks_of(graph, labels), fit.labels
        name, chances = fit.name, fit.chances
    else:
        peaks, labels = _cluster(squad, graph, options, [anchor + each for each in picks])
        places = points[peaks]
        place_lines = _lines_of(squad, places, points, options, picks)
        counts = counts_by_share(np.bincount(place_lines[labels]), squad.players)
        sizes = counts[counts > 0].tolist()
        name, chances = name_of(sizes) if squad.is_team or len(sizes) > 1 else ONE_LINE, {}
    core = graph.core(labels)
    across = np.argsort(squad.depth_width(places)[:, 1])
    return Shape(
        name,
        chances,
        tuple(places[across][place_lines[across] == n] for n in range(place_lines.max() + 1)),
        tuple(
            Cluster(int(peak), int(np.sum(labels == n)), int(core[labels == n].sum()))
            for n, peak in enumerate(peaks)
        ),
        graph,
        labels,
        core,
        anchor,
    )


def named_by_roles(squad: Squad, options: FormationOptions, picks: Sequence[Point] = ()) -> bool:
    """Return whether the formation is named by the lines fitted to the team's roles.

    Once the user has chosen the centres or their number, the clusters give the name instead.
    """
    return _has_roles(squad, options) and not picks and not options.clusters


def _has_roles(squad: Squad, options: FormationOptions) -> bool:
    return squad.is_team and options.method is FormationMethod.ROLES and squad.players <= MAX_TEAM


def _cluster(
    squad: Squad, graph: DecisionGraph, options: FormationOptions, picks: Sequence[Floats]
) -> tuple[Ints, Ints]:
    """Return each cluster's peak, from the back, and each point's cluster."""
    if picks:
        peaks: Ints = np.unique([graph.peak_near(each) for each in picks])
    else:
        peaks = graph.centres(options.clusters or (PAPER_CLUSTERS if squad.is_team else None))
    labels = graph.labels(peaks)
    if options.method is FormationMethod.KMEANS and not picks:
        from sklearn.cluster import KMeans

        means = KMeans(len(peaks), n_init=3, random_state=0).fit(graph.points)
        labels = np.unique(means.labels_, return_inverse=True)[1]
        peaks = _peaks_of(graph, labels)
    from_back = np.argsort(squad.depth_width(graph.points[peaks])[:, 0], kind="stable")
    return peaks[from_back], np.argsort(from_back)[labels]


def _lines_of(
    squad: Squad, places: Floats, points: Floats, options: FormationOptions, picks: Sequence[Point]
) -> Ints:
    """Return the line of each cluster, given from the back. To the paper, each is a line."""
    if squad.is_team and options.method is not FormationMethod.ROLES and not picks:
        return np.arange(len(places))
    gaps = np.diff(squad.depth_width(places)[:, 0])
    return np.cumsum(np.r_[False, gaps > LINE_GAP * squad.depth_width(points)[:, 0].std()])


def _peaks_of(graph: DecisionGraph, labels: Ints) -> Ints:
    return np.array([np.where(labels == n, graph.gamma, -1).argmax() for n in np.unique(labels)])
