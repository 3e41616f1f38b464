"""Finding the phases of a file or a project. The panel and the command both call this."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from kibitz.core.arrays import Bools
from kibitz.core.errors import KibitzError
from kibitz.core.progress import Progress, silent
from kibitz.core.project.project import Project
from kibitz.models.analyses.phases import naming
from kibitz.models.analyses.phases.board import BoardFeatures
from kibitz.models.analyses.phases.clustering.fitting import Fit, fit_phases
from kibitz.models.analyses.phases.features import Features, FeatureSequence
from kibitz.models.analyses.phases.naming import Extent, Name
from kibitz.models.analyses.phases.options import PhaseOptions
from kibitz.models.analyses.phases.pitch import pitch_features
from kibitz.models.analyses.phases.series import columns_in, read_series
from kibitz.models.analyses.phases.summary import (
    Phase,
    Segment,
    distinctive_features,
    phases_of,
    segments_of,
)
from kibitz.models.analyses.tracking.tracking import is_log, read_tracking


@dataclass(frozen=True, eq=False)
class PhaseResult:
    path: Path
    """The file, or the project's folder."""
    options: PhaseOptions
    features: Features
    fit: Fit
    segments: tuple[Segment, ...]
    phases: tuple[Phase, ...]
    identities: Mapping[str, str]
    """A hash of each source, so that names follow it, and no other, when it is renamed."""
    distinctive: tuple[int, ...]
    """The features that change, those that differ most between phases first."""
    board: BoardFeatures | None = None
    """None unless the phases are of recordings."""
    recording: str | None = None
    """The recording's name, if just one was asked for."""
    given_names: tuple[Name, ...] = ()

    @cached_property
    def extents(self) -> list[Extent]:
        extents: list[Extent] = [{key: [] for key in self.identities.values()} for _ in self.phases]
        for each in self.segments:
            extents[each.phase][self.identities[each.source]].append((each.start_t, each.end_t))
        return extents

    @cached_property
    def names(self) -> list[str]:
        """Return each phase's name: the user's, or else Phase A, Phase B and so on."""
        placed = naming.place_names(self.given_names, self.extents)
        return [name.text if name else default_name(n) for n, name in enumerate(placed)]

    @property
    def warnings(self) -> list[str]:
        warnings = list(self.features.warnings)
        if len(self.phases) < (self.options.clusters or 0):
            warnings.append(f"The rows fall into only {len(self.phases)} phase(s).")
        if waiting := naming.waiting_names(self.given_names, self.extents):
            warnings.append(
                f"No phase is now the one that you named {', '.join(waiting)}."
                " A name comes back when its phase does."
            )
        return warnings

    def renamed(self, phase: int, text: str) -> "PhaseResult":
        names = naming.with_name(self.given_names, self.extents[phase], text)
        return replace(self, given_names=names)

    def source_with(self, identity: str) -> str | None:
        return next((name for name, each in self.identities.items() if each == identity), None)

    def segment_at(self, source: str, t: float) -> Segment | None:
        here = (each for each in self.segments if each.source == source)
        return next((each for each in here if each.start_t <= t + 1e-3 < each.end_t), None)

    def next_visit(self, phase: int, source: str, t: float) -> Segment | None:
        """Return the phase's next segment after `t` in this source, going round to its start."""
        visits = [each for each in self.segments if (each.phase, each.source) == (phase, source)]
        return min(visits, key=lambda each: (each.start_t <= t + 0.1, each.start_t), default=None)


def letter(phase: int) -> str:
    return chr(ord("A") + phase)


def default_name(phase: int) -> str:
    return f"Phase {letter(phase)}"


def phases_in_file(
    path: Path,
    options: PhaseOptions,
    progress: Progress = silent,
    *,
    decisions: str = "",
    ignore: str = "",
) -> PhaseResult:
    """Find the phases of a RoboCup log or a table.

    `decisions` and `ignore` list columns by name or number.
    """
    progress("Reading", 0)
    if is_log(path):
        features = pitch_features(path.name, read_tracking(path, progress))
        features = _choose_columns(path, features, decisions, ignore)
    else:
        features = _table_features(path, decisions, ignore)
    identity = hashlib.sha256(features.values.tobytes()).hexdigest()[:32]
    return _result(path, features, options, {path.name: identity}, progress)


def phases_in_project(
    project: Project,
    recording: str | None,
    options: PhaseOptions,
    progress: Progress = silent,
    *,
    decisions: str = "",
    ignore: str = "",
) -> PhaseResult:
    """Find the phases of one recording, or of all of them together."""
    from kibitz.models.analyses.phases.recordings import recording_features  # loads the codecs

    features, board = recording_features(project, recording, progress)
    features = _choose_columns(project.folder, features, decisions, ignore)
    identities = {part.name: project.recording(part.name).fingerprint for part in features.parts}
    result = _result(project.folder, features, options, identities, progress)
    return replace(result, board=board, recording=recording)


def _table_features(path: Path, decisions: str, ignore: str) -> Features:
    series = read_series(path, decisions, ignore)
    times = np.arange(len(series.values), dtype=float) if series.times_s is None else series.times_s
    left_out = f"{path}: left out, as text, a time or a count of rows: {', '.join(series.left_out)}"
    return Features(
        series.names,
        series.decisions,
        (FeatureSequence(path.name, times, series.values),),
        in_seconds=series.times_s is not None,
        warnings=(left_out,) if series.left_out else (),
    )


def _choose_columns(path: Path, features: Features, decisions: str, ignore: str) -> Features:
    """Return the features with the listed columns marked as decisions or ignored.

    An ignored feature stays in its place, with no values.
    """

    def among(listed: str) -> Bools:
        return np.isin(range(len(features.names)), [*columns_in(path, listed, features.names)])

    return replace(
        features,
        decisions=among(decisions) if decisions else features.decisions,
        parts=tuple(
            replace(part, values=np.where(among(ignore), np.nan, part.values))
            for part in features.parts
        ),
    )


def _result(
    path: Path,
    features: Features,
    options: PhaseOptions,
    identities: Mapping[str, str],
    progress: Progress,
) -> PhaseResult:
    sequences = [part.values for part in features.parts]
    try:
        with threadpool_limits(1):  # the matrices are so small that threads only wait
            fit = fit_phases(sequences, options, features.decisions, progress)
    except KibitzError as error:
        raise KibitzError(f"{path}: {error}") from None
    segments = tuple(segments_of(features, fit.labels))
    phases = tuple(phases_of(features, fit, segments))
    distinctive = distinctive_features(features, fit)
    return PhaseResult(path, options, features, fit, segments, phases, identities, distinctive)
