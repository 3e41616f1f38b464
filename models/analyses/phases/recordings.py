"""A project's recordings as features: the board's zones, the gauge, and the rates of actions."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from kibitz.core.arrays import Floats, Ints, Pixels
from kibitz.core.errors import KibitzError
from kibitz.core.media.foreground import background_of
from kibitz.core.media.state import GAUGE_SIZE, tick_times
from kibitz.core.progress import Progress, part_of
from kibitz.core.project.coverage import within
from kibitz.core.project.events import Side
from kibitz.core.project.locating import locate
from kibitz.core.project.project import Project
from kibitz.core.storage.cache import cache_path, read_arrays, write_arrays
from kibitz.models.analyses.phases import board
from kibitz.models.analyses.phases.board import BoardFeatures
from kibitz.models.analyses.phases.features import Features, FeatureSequence, per_minute
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.dataset.matches import MatchFinder
from kibitz.models.hand.gauge import ROUND_A_MOVE_S, GaugeReader, learn_gauge
from kibitz.models.workflows.recordings import missing_warnings

CACHE_VERSION = 2
BACKGROUND_SAMPLES = 60
CHUNK_ROWS = 500
MAX_ACTIONS = 12
RATE_SPAN_S = 2.0
NO_GAUGE = np.zeros((*GAUGE_SIZE[::-1], 3), np.uint8)


@dataclass(frozen=True, eq=False)
class RecordingFeatures:
    """What the video of one recording shows, in its matches. No label changes it."""

    times_s: Floats
    matches: Ints
    """`[T]`: the number of each row's match."""
    zones: Floats
    """`[T, 12]`"""
    gauges: Pixels
    """`[T, 2, 32, 3]`; black if no gauge is marked."""
    background: Pixels
    """The background of the last match."""


def recording_features(
    project: Project, name: str | None, progress: Progress
) -> tuple[Features, BoardFeatures]:
    """Return the features of one recording, or of all whose videos are there.

    The `BoardFeatures` beside them are for reading live frames in the same way.
    """
    present = (each for each in project.settings.recordings if locate(project, each))
    recordings = [project.recording(name)] if name else list(present)
    all_cached = [CachedRecording.of(project, each) for each in recordings]
    if not all_cached:
        raise KibitzError(f"{project.folder}: has no recording with a video; add one first")
    all_features = [
        _cached_features(each, part_of(progress, "Reading frames", done, len(all_cached)))
        for done, each in enumerate(all_cached)
    ]
    gauge = _gauge_reader(all_cached, all_features)
    state = (*board.NAMES, *["gauge"] * bool(gauge))
    kind_of = _kinds_of_move(all_cached)
    kinds = list(dict.fromkeys(kind_of.values()))
    parts = []
    for recording, cached, its in zip(recordings, all_cached, all_features, strict=True):
        columns = [its.zones]
        if gauge:
            columns.append(gauge.read(its.gauges) * (1 if cached.regions.gauge else np.nan))
        for kind in kinds:
            moves_s = [e.t for e in cached.events if kind_of.get((e.side, e.action_id)) == kind]
            rates = per_minute(its.times_s, np.array(moves_s), RATE_SPAN_S)
            # Where moves are not labelled, no event does not mean no move.
            known = within(its.times_s, project.covered(recording, kind[0]))
            columns.append(np.where(known, rates, np.nan))
        values = np.column_stack(columns)
        matches = (its.matches == match for match in np.unique(its.matches))
        parts += [
            FeatureSequence(recording.name, its.times_s[rows], values[rows]) for rows in matches
        ]
    features = Features(
        (*state, *(f"{title}/min" for _, title in kinds)),
        np.arange(len(state) + len(kinds)) >= len(state),
        tuple(parts),
        warnings=() if name else tuple(missing_warnings(project)),
    )
    return features, BoardFeatures(all_features[-1].background, gauge)


def _kinds_of_move(
    all_cached: Sequence[CachedRecording],
) -> dict[tuple[Side, str], tuple[Side, str]]:
    """Return the column that counts each side's action, as a side and a title.

    The player's commonest actions have a column each; the rest share one, as do the opponent's.
    """
    own = Counter(move.action_id for each in all_cached for move in each.moves)
    theirs = (e for each in all_cached for e in each.events if e.is_move and not e.is_own_move)
    return {
        (Side.OWN, action): (Side.OWN, action if rank < MAX_ACTIONS else "other moves")
        for rank, (action, _) in enumerate(own.most_common())
    } | {(move.side, move.action_id): (move.side, "opponent's moves") for move in theirs}


def _gauge_reader(
    all_cached: Sequence[CachedRecording], all_features: Sequence[RecordingFeatures]
) -> GaugeReader | None:
    around = [
        its.gauges[np.searchsorted(its.times_s[1:], cached.releases_s + ROUND_A_MOVE_S)]
        for cached, its in zip(all_cached, all_features, strict=True)
        if cached.regions.gauge
    ]
    return (learn_gauge(*np.concatenate(around, axis=1)) or board.BY_BRIGHTNESS) if around else None


def _cached_features(cached: CachedRecording, report: Callable[[float], None]) -> RecordingFeatures:
    key = CACHE_VERSION, cached.fingerprint, cached.regions, cached.matches, cached.rate
    path = cache_path(cached.project_folder, "phases", *key)
    if (its := read_arrays(path, RecordingFeatures)) is None:
        its = _read_features(cached, report)
        write_arrays(path, **vars(its))
    return its


def _read_features(cached: CachedRecording, report: Callable[[float], None]) -> RecordingFeatures:
    times_s = tick_times(cached.index.duration_s, board.EVERY_S)
    numbers, thumbs, gauges = cached.index.frames_at(times_s), {}, {}
    finder = MatchFinder(cached.index)
    for state in cached.states(cached.all_ticks_s):
        report(state.t / max(cached.index.duration_s, 1))
        finder.see(number := int(cached.index.frames_at(np.array(state.t))), state.now.board)
        if number in numbers:
            thumbs[number] = board.thumb_of(state.now)
            gauges[number] = NO_GAUGE if state.now.gauge is None else state.now.gauge
    spans = cached.matches or finder.matches(cached.events)
    matches = [rows for span in spans if (rows := np.flatnonzero(within(times_s, [span]))).size]
    matches, zones = matches or [np.arange(len(times_s))], []
    for rows in matches:
        now = [thumbs[number] for number in numbers[rows]]
        background = background_of(now, BACKGROUND_SAMPLES)
        past = [*now[:2][-1:], *now[:-1]]  # the first row has no past, and looks ahead instead
        for start in range(0, len(now), CHUNK_ROWS):
            some = slice(start, start + CHUNK_ROWS)
            zones.append(board.zone_features(np.array(now[some]), np.array(past[some]), background))
    rows = np.concatenate(matches)
    return RecordingFeatures(
        times_s[rows],
        np.arange(len(matches)).repeat(list(map(len, matches))),
        np.concatenate(zones),
        np.array([gauges[number] for number in numbers[rows]]),
        background,
    )
