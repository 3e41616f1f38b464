"""Finding the phases of some sequences, by any method. A phase means the same in each sequence.

FS-TICC assigns rows by their state alone, and models each phase on state and decisions together.
The state's part of a joint Gaussian estimate is the estimate from the state alone, so the
alternation leaves the decisions out, and the joint model is fitted once, to the final phases.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.errors import KibitzError
from kibitz.core.progress import Progress, silent
from kibitz.models.analyses.assignment import capped, cheapest_labels
from kibitz.models.analyses.phases import gaps
from kibitz.models.analyses.phases.clustering import centres, choice, ticc
from kibitz.models.analyses.phases.clustering.gaussians import Gaussians
from kibitz.models.analyses.phases.clustering.search import MIN_BLOCK_ROWS, Blocks, best_partitions
from kibitz.models.analyses.phases.clustering.windows import RowWindows, Scale
from kibitz.models.analyses.phases.options import PhaseMethod, PhaseOptions

COUNTS = range(1, 9)
WIDEST, FIRST_WINDOW = 5, 3
"""For a window that is chosen: its most, and the one that the phases are first sought with."""
AUTOMATIC_SIZE, MAX_SIZE, MAX_VALUES = 120, 600, 200_000_000
"""Features × window, chosen and given; and that times the rows."""
ROWS_A_WINDOW = 2


@dataclass(frozen=True, eq=False)
class Assigner:
    """The model, scale and settings that give new rows their phase."""

    columns: Ints
    """The columns that it reads. None of them is constant."""
    scale: Scale
    window: int
    model: Gaussians
    switch_cost: float


@dataclass(frozen=True, eq=False)
class Fit:
    """The phase of each row, with the fitted models."""

    labels: Ints
    """`[ΣT]`. Phases are numbered in order of first appearance."""
    assigner: Assigner
    modelled: Ints
    """The columns of `model`, which for FS-TICC are more than the assigner's."""
    model: Gaussians


def fit_phases(
    sequences: Sequence[Floats],
    options: PhaseOptions,
    decisions: Bools | None = None,
    progress: Progress = silent,
) -> Fit:
    """Find the phases of the sequences, which are `[T, n]` each, with NaN for what is missing.

    `decisions`, `[n]`, marks the columns that are decisions.
    """
    _require_rows(sum(map(len, sequences)), options)
    scale = Scale.of(np.concatenate(sequences))
    columns: Ints
    modelled = columns = np.flatnonzero(scale.spread)
    if options.method is PhaseMethod.FS_TICC and decisions is not None:
        columns = modelled[~decisions[modelled]]
    if not columns.size:
        raise KibitzError("no state feature ever changes, so there are no phases to find")
    window = options.window if options.method.has_window else 1
    _require_size(sum(map(len, sequences)), len(modelled), window or 1)
    scaled = [gaps.fill_gaps(scale.apply(each)) for each in sequences]
    missing = list(map(gaps.long_gaps, sequences))
    columns = gaps.mostly_present(columns, np.concatenate(missing))
    states = [each[:, columns] for each in scaled]
    missing = [each[:, columns] for each in missing]
    seen = [part for each in zip(states, missing, strict=True) for part in gaps.between_gaps(*each)]
    _require_rows(sum(map(len, seen)), options)

    if options.method.has_window:
        window = window or _choose_window(seen, len(modelled), options, progress)
        windows, switch_cost, labels = _search(seen, window, options, progress, "Finding phases")
        report = partial(progress, "Fitting phases")
        model, labels = ticc.alternate(windows, labels, switch_cost, report)
    else:
        model, labels = _by_centres(np.concatenate(seen), options, progress)
        window, switch_cost = 1, 0
    if (unseen := np.concatenate(missing)).any():
        windows = RowWindows.of(states, window)
        costs = capped(gaps.costs_without(unseen, windows, model), switch_cost, window)
        labels = cheapest_labels(costs, switch_cost * windows.continues)

    order = labels[np.sort(np.unique(labels, return_index=True)[1])]
    labels = np.argmax(labels[:, None] == order, axis=1)
    joint = model = Gaussians(model.means[order], model.precisions[order])
    if len(modelled) > len(columns):
        windows = RowWindows.of([each[:, modelled] for each in scaled], window)
        joint = ticc.fit_models(windows, labels, partial(progress, "Fitting decisions", 0))
    return Fit(labels, Assigner(columns, scale, window, model, switch_cost), modelled, joint)


def _require_rows(rows: int, options: PhaseOptions) -> None:
    window = (options.window or 1) if options.method.has_window else 1
    clusters = options.clusters or 2
    if rows < (needed := clusters * max(ROWS_A_WINDOW * window, MIN_BLOCK_ROWS)):
        raise KibitzError(
            f"{rows} row(s) are too short a series for a window of {window}"
            f" and {clusters} phase(s); that needs {needed}"
        )


def _require_size(rows: int, features: int, window: int) -> None:
    if features * window > MAX_SIZE:
        raise KibitzError(
            f"{features} features × a window of {window} is past the limit of {MAX_SIZE}"
        )
    if rows * features * window > MAX_VALUES:
        raise KibitzError(f"rows × features × window is past the limit of {MAX_VALUES:,}")


def _choose_window(
    seen: list[Floats], features: int, options: PhaseOptions, progress: Progress
) -> int:
    rows = sum(map(len, seen))
    widest = min(
        WIDEST,
        AUTOMATIC_SIZE // seen[0].shape[1],
        min(MAX_SIZE, MAX_VALUES // rows) // features,
        rows // (10 * seen[0].shape[1]),
    )
    if widest <= 1:
        return 1
    labels = _search(seen, min(FIRST_WINDOW, widest), options, progress, "Choosing a window")[2]
    return choice.choose_window(RowWindows.of(seen, widest), labels)


def _search(
    seen: list[Floats], window: int, options: PhaseOptions, progress: Progress, stage: str
) -> tuple[RowWindows, float, Ints]:
    """Return the windows, the cost of a switch, and first labels."""
    progress(stage, 0)
    windows = RowWindows.of(seen, window)
    memory = ticc.memory_rows(windows)
    switch_cost = options.stickiness * ticc.switch_cost_for(windows, memory)
    blocks, rng = Blocks.of(windows, switch_cost), np.random.default_rng(options.seed)
    counts = range(options.clusters, options.clusters + 1) if options.clusters else COUNTS
    found = best_partitions(blocks, counts, options.restarts, rng, partial(progress, stage))
    costs = {count: cost for count, (cost, _) in found.items()}
    labels = found[choice.choose_count(costs, windows, memory, switch_cost)][1]
    return windows, switch_cost, labels.repeat(blocks.sizes)


def _by_centres(rows: Floats, options: PhaseOptions, progress: Progress) -> tuple[Gaussians, Ints]:
    """Return the model and labels from k-means or fuzzy c-means.

    Unless it is given, the count of phases is the one with the best silhouette.
    """
    cluster = centres.k_means if options.method is PhaseMethod.K_MEANS else centres.fuzzy_c_means
    counts, tries = [options.clusters] if options.clusters else COUNTS[1:], []
    for done, count in enumerate(counts):
        progress("Finding phases", done / len(counts))
        means = cluster(rows, count, options.restarts, options.seed)
        tries.append((means, centres.nearest(rows, means)))
    means, labels = max(tries, key=lambda each: centres.silhouette(rows, each[1]))
    return Gaussians(means, np.tile(np.eye(rows.shape[1]), (len(means), 1, 1))), labels
