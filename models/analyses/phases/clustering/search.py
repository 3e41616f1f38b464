"""Where TICC's alternation starts, which decides where it ends.

Phases that differ only in how features are tied look alike row by row, so a start from k-means
or a mixture often joins two and splits another. Here far too many phases start from stretches of
time, and the pair that loses least is merged until few are left. It works on the moments of
short blocks of rows, so a pass costs about the same however long the series is.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.models.analyses.assignment import cheapest_labels
from kibitz.models.analyses.phases.clustering.gaussians import PRIOR_ROWS, estimate, unstructured
from kibitz.models.analyses.phases.clustering.windows import RowWindows

MAX_BLOCKS = 1000
MAX_MOMENTS = 20_000_000
MIN_BLOCK_ROWS = 4
SPARE_PHASES = 8
PASSES = 4


@dataclass(frozen=True, eq=False)
class Blocks:
    """A series cut into short blocks of rows, each kept as its moments."""

    moments: Floats
    """`[B, 1 + p, 1 + p]`"""
    switch_costs: Floats
    """`[B]`"""
    sizes: Ints
    """`[B]`, in rows."""
    whole: Floats

    @classmethod
    def of(cls, windows: RowWindows, switch_cost: float) -> "Blocks":
        rows, size = windows.rows.shape
        count = min(MAX_BLOCKS, MAX_MOMENTS // size**2, rows // MIN_BLOCK_ROWS)
        parts = np.array_split(np.arange(rows), count)
        moments = np.array([windows.moments(part) for part in parts])
        continues = np.array([windows.continues[part].min() for part in parts])
        sizes = np.array(list(map(len, parts)))
        return cls(moments, switch_cost * continues, sizes, moments.sum(axis=0))

    def by_phase(self, labels: Ints) -> Floats:
        """Return each phase's moments, `[K, 1 + p, 1 + p]`. A block labelled −1 is in no phase."""
        members = (labels == np.arange(labels.max() + 1)[:, None]).astype(float)
        return np.tensordot(members, self.moments, 1)

    def misfit(self, moments: Floats) -> Floats:
        """Return the cost of each phase's rows under its own Gaussian, `[K]`: ½ N log det Σ."""
        size = moments.shape[-1] - 1
        volumes = np.linalg.slogdet(estimate(moments, self.whole)[1])[1]
        base = np.linalg.slogdet(estimate(self.whole[None], self.whole)[1])[1]
        return np.asarray((moments[:, 0, 0] + PRIOR_ROWS * size) * (volumes - base) / 2)

    def cost(self, labels: Ints) -> float:
        switches = self.switch_costs[1:] @ (labels[1:] != labels[:-1])
        return float(self.misfit(self.by_phase(labels)).sum() + switches)


def best_partitions(
    blocks: Blocks,
    counts: range,
    restarts: int,
    rng: np.random.Generator,
    progress: Callable[[float], None],
) -> dict[int, tuple[float, Ints]]:
    """Return, for each count of phases, the least cost of any restart and its labels by block."""
    best: dict[int, tuple[float, Ints]] = {}
    most = min(counts[-1] + SPARE_PHASES, len(blocks.sizes))
    for restart in range(restarts):
        seeds = _seeds(len(blocks.sizes), most, 4.0 ** -(restart % 3), rng)
        for labels in _merges(blocks, seeds, counts):
            count = int(labels.max()) + 1
            progress((restart + 1 - count / most) / restarts)
            if count in counts and (cost := blocks.cost(labels)) < best.get(count, (np.inf,))[0]:
                best[count] = cost, labels
    return best


def _seeds(blocks: int, phases: int, share: float, rng: np.random.Generator) -> Ints:
    """Return first labels by block, with each phase on `share` of a stretch of its own.

    The other blocks are −1. Long seeds suit long phases.
    """
    labels = np.full(blocks, -1)
    for phase, stretch in enumerate(np.array_split(np.arange(blocks), phases)):
        length = max(round(len(stretch) * share * rng.uniform(0.7, 1)), min(len(stretch), 3))
        labels[stretch[rng.integers(len(stretch) - length + 1) :][:length]] = phase
    return labels


def _merges(blocks: Blocks, labels: Ints, counts: range) -> Iterator[Ints]:
    """Yield labels with fewer and fewer phases, among them every one of `counts`."""
    while True:
        labels = _settle(blocks, labels, min(int(labels.max()) + 1, counts[-1]))
        yield labels
        if labels.max() < counts[0]:
            return
        kept, dropped = _cheapest_merge(blocks, labels)
        labels = _renumber(np.where(labels == dropped, kept, labels))


def _settle(blocks: Blocks, labels: Ints, fewest: int) -> Ints:
    """Return the labels after a few passes of refitting and reassigning.

    It stops short of leaving fewer than `fewest` phases.
    """
    for _ in range(PASSES):
        costs = unstructured(blocks.by_phase(labels), blocks.whole).summed_costs(blocks.moments)
        new = _renumber(cheapest_labels(costs, blocks.switch_costs))
        if new.max() + 1 < fewest or np.array_equal(new, labels):
            break
        labels = new
    # Seeds that could not grow: each takes the blocks that follow it.
    return labels[np.maximum.accumulate((labels >= 0) * np.arange(len(labels)))].clip(0)


def _cheapest_merge(blocks: Blocks, labels: Ints) -> tuple[int, int]:
    moments = blocks.by_phase(labels)
    one, other = np.triu_indices(len(moments), 1)
    switches = np.zeros((len(moments), len(moments)))
    np.add.at(switches, (labels[:-1], labels[1:]), blocks.switch_costs[1:])
    apart = blocks.misfit(moments)
    loss = blocks.misfit(moments[one] + moments[other]) - apart[one] - apart[other]
    pair = np.argmin(loss - (switches + switches.T)[one, other])
    return int(one[pair]), int(other[pair])


def _renumber(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1]
