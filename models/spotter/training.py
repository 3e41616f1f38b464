"""From a project's labels and rejections to a trained spotter."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import compress

import numpy as np

from kibitz.core.arrays import Bools, Ints, Pixels
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Grid
from kibitz.core.progress import Progress, part_of
from kibitz.core.project.events import Side
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import LIKELY
from kibitz.core.storage.cache import cache_path, read_arrays, write_arrays
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.spotter import naming
from kibitz.models.spotter.accuracy import MIN_MOVES, ProposalAccuracy, accuracy_of, pairs_with
from kibitz.models.spotter.calibration import Calibration
from kibitz.models.spotter.changes import changes_at
from kibitz.models.spotter.examples import SIDES, Example, ExampleSource, sources_of
from kibitz.models.spotter.fitting import fit_locator, new_locator
from kibitz.models.spotter.network import Locator
from kibitz.models.spotter.spotting import Peak, Spotter, peaks_at, strongest

VERSION = 5
HELD_OUT_SHARE = 0.3
STEPS = (260, 140)
"""Without the held-out end of each recording, and then with it."""
MAX_OTHERS, MAX_MISTAKES, MAX_SCANNED = 300, 100, 2500
USUAL, OFFSET_KEPT = Calibration(1.4, 0.0), 0.5
"""The held-out ends judge the first stage. The second learns from its false alarms, so on other
matches only about this share of the doubt that they cast is still due."""
LEARNING = "Learning what a move looks like"


def spotter_for(project: Project, progress: Progress) -> Spotter:
    """Return the project's spotter, trained anew only when labels or rejections have changed."""
    sources = sources_of(project, lambda _: True)
    moves = [move for source in sources for move in source.moves]
    counts = {side: sum(move.side is side for move in moves) for side in Side}
    if not (sides := tuple(side for side in Side if counts[side] >= MIN_MOVES)):
        raise KibitzError(
            f"{project.folder}: label {MIN_MOVES - max(counts.values())} more moves,"
            " or mark the hand, before asking for proposals"
        )
    action_ids, grid = tuple(sorted({move.action_id for move in moves})), project.settings.grid
    path = cache_path(project.folder, "spotter", VERSION, grid, [each.key for each in sources])
    if not (spotter := read_arrays(path, partial(Spotter.from_arrays, action_ids, sides))):
        locator, calibration, accuracy = _located(sources, sides, grid, progress)
        actions = np.array([action_ids.index(move.action_id) for move in moves])
        crops = [crop for source in sources for crop in _crops(source)]
        report = partial(progress, "Learning to tell moves apart")
        namer = naming.fit_namer(crops, actions, len(action_ids), report)
        spotter = Spotter(locator, namer, action_ids, sides, calibration, accuracy)
        write_arrays(path, **spotter.arrays())
    return spotter


def scanned(
    locator: Locator,
    recording: CachedRecording,
    ticks: Ints,
    sides: Sequence[Side],
    progress: Callable[[float], None],
) -> list[Peak]:
    peaks, seen = [], locator.read(changes_at(recording, ticks))
    for done, (tick, logits) in enumerate(zip(ticks.tolist(), seen, strict=True)):
        progress(done / len(ticks))
        peaks += peaks_at(tick, logits, sides)
    return peaks


def boards_round(recording: CachedRecording, tick: int) -> list[Pixels]:
    """Return the boards that the namer looks at for a move at this tick."""
    ticks_s = recording.all_ticks_s[(tick + naming.OFFSETS).clip(0, len(recording.all_ticks_s) - 1)]
    recording.fetch_ticks(ticks_s, lambda _: None)
    return [view.board for view in recording.views(ticks_s)]


def _crops(source: ExampleSource) -> Iterator[Pixels]:
    recording = source.recording
    for move, tick in zip(source.moves, source.ticks_of(source.moves).tolist(), strict=True):
        yield naming.crop_at(boards_round(recording, tick), recording.board_xy(move) or (0, 0))


def _located(
    sources: Sequence[ExampleSource], sides: Sequence[Side], grid: Grid, progress: Progress
) -> tuple[Locator, Calibration, ProposalAccuracy]:
    """Return a trained locator, with its calibration and its accuracy.

    It learns without the end of each recording, is judged on that, and learns from the mistakes.
    """
    rng, locator = np.random.default_rng(0), new_locator()
    moves, later, others = list[Example](), list[Example](), list[Example]()
    total = sum(len(each.moves) for each in sources)
    for done, each in enumerate(sources):
        progress("Reading your labels", done / len(sources))
        ticks, cut = each.ticks_of(each.moves), _cut_of(each)
        moves += each.examples(ticks[ticks < cut])
        later += each.examples(ticks[ticks >= cut])
        silent = np.flatnonzero(each.is_silent[:cut].any(axis=1))
        # Before a move a card may hover there, and after it its effect lingers.
        weights = (np.abs(silent[:, None] - ticks) < 8).any(axis=1) + 0.3
        drawn = silent[np.argsort(rng.random(len(silent)) ** (1 / weights))[::-1]]
        drawn = np.append(
            drawn[: MAX_OTHERS * len(each.moves) // total], each.ticks_of(each.rejected)
        )
        others += each.examples(drawn)
    fit_locator(locator, moves, others, STEPS[0], part_of(progress, LEARNING, 0, 3))

    judged, mistakes, room = [], [], MAX_SCANNED
    for done, each in enumerate(sources):
        ticks = np.union1d(np.flatnonzero(each.is_silent.any(axis=1)), each.ticks_of(each.moves))
        ticks = np.unique(np.add.outer(ticks, [-1, 0, 1]).clip(0, len(each.is_silent) - 1))
        ticks = ticks[::-1][:room][::-1]
        report = part_of(progress, LEARNING, len(sources) + done, 3 * len(sources))
        peaks, room = scanned(locator, each.recording, ticks, sides, report), room - len(ticks)
        mistakes += [
            (p.logit, done, p.tick) for p in peaks if each.is_silent[p.tick, SIDES.index(p.side)]
        ]
        if len(ticks) and not all(move.was_proposed for move in each.moves):
            judged.append(
                _judged(each, strongest(peaks), max(_cut_of(each), ticks[0]), sides, grid)
            )
    worst = sorted(mistakes, reverse=True)[:MAX_MISTAKES]
    for number, each in enumerate(sources):
        others += each.examples(np.array([tick for _, n, tick in worst if n == number], int))
    fit_locator(locator, moves + later, others, STEPS[1], part_of(progress, LEARNING, 2, 3))

    if not judged:
        return locator, USUAL, ProposalAccuracy()
    counts, *columns = zip(*judged, strict=True)
    logits, is_right = map(np.concatenate, columns)
    calibration = USUAL.fitted(logits, is_right)
    is_likely = np.array([calibration.chance(each) >= LIKELY for each in logits], bool)
    accuracy = accuracy_of(sum(counts), is_right[is_likely], is_likely[is_likely])
    return locator, calibration._replace(offset=OFFSET_KEPT * calibration.offset), accuracy


def _cut_of(source: ExampleSource) -> int:
    """Return the tick from which a recording is held out at first."""
    ticks, held = source.ticks_of(source.moves), int(HELD_OUT_SHARE * len(source.moves))
    return int(ticks[-held - 1] + ticks[-held]) // 2 + 1 if held else len(source.is_silent)


def _judged(
    source: ExampleSource, peaks: Sequence[Peak], first: int, sides: Sequence[Side], grid: Grid
) -> tuple[int, np.ndarray, Bools]:
    """Return the count of labels from tick `first` on; and each peak's logit, and if it has one."""
    recording, peaks = source.recording, [each for each in peaks if each.tick >= first]
    later = compress(source.moves, source.ticks_of(source.moves) >= first)
    labels = [each for each in later if each.side in sides]
    paired = pairs_with(
        labels,
        recording.release_times(np.array([each.tick for each in peaks], int)).tolist(),
        lambda label, n: (
            label.side is peaks[n].side
            and grid.is_same_place(peaks[n].board_xy, recording.board_xy(label) or (0, 0))
        ),
    )
    # Where a side is not covered, a peak with no label may be right all the same.
    known = [
        n
        for n, each in enumerate(peaks)
        if n in paired
        or source.is_silent[max(each.tick - 2, 0) : each.tick + 3, SIDES.index(each.side)].any()
    ]
    return len(labels), np.array([peaks[n].logit for n in known]), np.isin(known, list(paired))
