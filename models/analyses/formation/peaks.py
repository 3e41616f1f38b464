"""Density-peaks clustering (Rodriguez and Laio, 2014), with no distance matrix.

A centre is denser than its neighbours, and far from any denser point. Every other point joins
the cluster of the nearest point that is denser. Of two equally dense, the earlier is the denser.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.models.analyses.formation.density import automatic_cutoff, blocks, density
from kibitz.models.analyses.formation.options import Kernel

MAX_AUTOMATIC_CENTRES = 8


@dataclass(frozen=True, eq=False)
class DecisionGraph:
    """Each point's density ρ and distance δ, from which the clusters' centres are chosen."""

    points: Floats
    """`[n, dimensions]`"""
    cutoff: float
    rho: Floats
    delta: Floats
    """The distance to the nearest denser point; for the densest, to the farthest point."""
    parents: Ints
    """That nearest denser point; for the densest, itself."""

    @property
    def gamma(self) -> Floats:
        return self.rho * self.delta

    def centres(self, count: int | None = None) -> Ints:
        """Return the points of highest ρ·δ: `count` of them, or all before its steepest fall."""
        order = np.lexsort((-self.delta, -self.gamma))
        order = order[: max(np.count_nonzero(self.delta), 1)]  # a point's copy is not a new centre
        if count is None:
            # The first fall says nothing, since the densest point's δ is only a convention.
            heights = np.log(self.gamma[order[1 : MAX_AUTOMATIC_CENTRES + 1]] + 1e-9)
            count = 2 + int(np.argmin(np.diff(heights))) if len(heights) > 1 else len(order)
        return order[:count]

    def peak_near(self, place: Floats) -> int:
        """Return the index of the point at `place`, or else of the likeliest centre near it."""
        distances = np.linalg.norm(self.points - place, axis=1)
        reach = distances.min() + (0 if np.isclose(distances.min(), 0) else self.cutoff)
        return int(np.argmax(np.where(distances <= reach, self.gamma, -1)))

    def labels(self, centres: Ints) -> Ints:
        """Return each point's cluster, `[n]`, as an index into `centres`."""
        leaders = self.parents.copy()
        densest = int(np.argmax(self.rho))
        leaders[densest] = centres[cdist(self.points[[densest]], self.points[centres]).argmin()]
        leaders[centres] = centres
        while not np.array_equal(leaders, further := leaders[leaders]):
            leaders = further
        numbers = np.zeros(len(leaders), int)
        numbers[centres] = np.arange(len(centres))
        return numbers[leaders]

    def core(self, labels: Ints) -> Bools:
        """Return which points, `[n]`, are in their cluster's core.

        The rest are the halo: points less dense than their cluster's border.
        """
        core = np.ones(len(labels), bool)
        for label in np.unique(labels):
            inside = labels == label
            core[inside] = self.rho[inside] >= self._border_density(inside)
        return core

    def _border_density(self, inside: Bools) -> float:
        """Return the highest (ρᵢ + ρⱼ) / 2 of a member and an outsider within the cut-off of it."""
        outsiders = self._near(~inside, inside)
        if not len(outsiders):
            return 0.0
        members, highest = self._near(inside, outsiders), 0.0
        outsiders = outsiders[np.argsort(-self.rho[outsiders])]
        for rows in blocks(len(outsiders), len(members)):
            some = outsiders[rows]
            members = members[self.rho[members] + self.rho[some[0]] > highest]
            close = cdist(self.points[some], self.points[members]) < self.cutoff
            sums = self.rho[some, None] + self.rho[members]
            highest = float(sums.max(where=close, initial=highest))
        return highest / 2

    def _near(self, among: Bools, targets: Bools | Ints) -> Ints:
        """Return the indices of the points in `among` that are within the cut-off of a target."""
        tree = KDTree(self.points[targets], balanced_tree=False)
        boxed = (self.points > tree.mins - self.cutoff) & (self.points < tree.maxes + self.cutoff)
        candidates = np.flatnonzero(among & boxed.all(axis=1))
        distances, _ = tree.query(self.points[candidates], distance_upper_bound=self.cutoff)
        return candidates[np.isfinite(distances)]


def decision_graph(
    points: Floats, kernel: Kernel = Kernel.GAUSSIAN, cutoff: float | None = None
) -> DecisionGraph:
    """Return the decision graph of one or more finite points, `[n, dimensions]`."""
    cutoff = cutoff or automatic_cutoff(points)
    rho = density(points, cutoff, kernel)
    parents = _nearest_denser(points, rho)
    delta = np.linalg.norm(points - points[parents], axis=1)
    densest = np.argmax(rho)
    delta[densest] = np.linalg.norm(points - points[densest], axis=1).max()
    return DecisionGraph(points, cutoff, rho, delta, parents)


def _nearest_denser(points: Floats, rho: Floats) -> Ints:
    """Return the index of each point's nearest denser point.

    Most points have one among a few neighbours. Only local peaks need the whole search.
    """
    order = np.argsort(-rho, kind="stable")
    ranked = points[order]
    # Copies of a point would crowd its neighbours out, so each just follows the first of them.
    by_place = np.lexsort(ranked.T)
    is_new = np.r_[True, np.diff(ranked[by_place], axis=0).any(axis=1)]
    parents = np.empty(len(points), int)
    parents[by_place] = by_place[is_new][np.cumsum(is_new) - 1]
    distinct = np.sort(by_place[is_new])
    tree, unsolved = KDTree(ranked[distinct], balanced_tree=False), distinct[1:]
    for count in (4, 32):
        _, nearest = tree.query(ranked[unsolved], list(range(1, min(count, len(distinct)) + 1)))
        neighbours = distinct[nearest]
        denser = neighbours < unsolved[:, None]
        parents[unsolved] = neighbours[np.arange(len(unsolved)), denser.argmax(axis=1)]
        unsolved = unsolved[~denser.any(axis=1)]
    for rank in unsolved:
        parents[rank] = cdist(ranked[[rank]], ranked[:rank]).argmin()
    return order[parents][np.argsort(order)]
