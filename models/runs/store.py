"""Runs on disk, as far as they can be read without torch."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Grid
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Settings
from kibitz.core.storage.typed_json import read_typed
from kibitz.models.dataset.board_cues import BoardCues
from kibitz.models.dataset.split import RecordingSplit
from kibitz.models.policy.samples import Mirror
from kibitz.models.suggestions.advice import DisplayRule
from kibitz.models.suggestions.display import ThresholdCurve
from kibitz.models.suggestions.prediction import GONE
from kibitz.models.suggestions.scorecard import Guess, Scorecard
from kibitz.models.training.epoch import Epoch

RUN_FORMAT, SCORECARD_FORMAT = 2, 1
BEST, LAST = "best.safetensors", "last.safetensors"
INFO, SCORECARD = "run.json", "scorecard.json"
RESUMED = "resumed"
"""The folder, in a finished run's, where its further training is kept until that finishes too."""


@dataclass(frozen=True, kw_only=True)
class RunInfo:
    """What run.json holds. Each checkpoint carries its own copy, so the two can never disagree."""

    format: int = RUN_FORMAT
    grid: Grid
    actions: tuple[str, ...]
    histories: tuple[tuple[str, ...], ...] = ()
    """Every name that each action had had by then, since another action may take its name later."""
    lead_s: float
    threshold: float
    """The default, which balances missed moves against false alarms."""
    pace: ThresholdCurve
    recordings: tuple[RecordingSplit, ...]
    label_counts: dict[str, int]
    commonest: Guess
    mirrors: tuple[Mirror, ...]
    seed: int
    schedule: tuple[int, int]
    """The first and last epoch of the round of training that was under way."""
    epochs: tuple[Epoch, ...]
    is_finished: bool | None = None
    """Format 1 does not say."""
    cues: BoardCues = field(default_factory=BoardCues)
    margins: tuple[float, ...] = ()
    """`unlike.widest_margins` of the training videos."""

    def split_for(self, fingerprint: str) -> RecordingSplit | None:
        """Return the run's split of the recording with this fingerprint, if it has one.

        A run in format 1 has only the start of a folder's fingerprint.
        """
        return next((p for p in self.recordings if fingerprint.startswith(p.fingerprint)), None)

    def display_rule(self, settings: Settings) -> DisplayRule:
        per_min = settings.suggestions_per_min
        threshold = self.pace.threshold(per_min) if per_min else self.threshold
        return DisplayRule(threshold, self.lead_s, settings.suggest_anywhere)


@dataclass(frozen=True)
class Outcome:
    """The result of training: the run's number and its scorecard."""

    number: int
    scorecard: Scorecard | None
    """None when nothing was held out."""


def run_folder(project: Project, number: int) -> Path:
    return project.folder / "runs" / str(number)


def run_numbers(project: Project) -> list[int]:
    """Return the numbers of the runs that have a checkpoint, oldest first."""
    paths = (path for name in (BEST, LAST) for path in project.folder.glob(f"runs/*/{name}"))
    names = {path.parent.name for path in paths}
    return sorted(int(name) for name in names if re.fullmatch("[1-9][0-9]*", name))


def is_finished(folder: Path) -> bool:
    """Return whether a run's training went to its end."""
    if not (folder / INFO).exists():
        return False  # it was stopped as it saved its first epoch
    try:
        info = read_typed(folder / INFO, RunInfo, RUN_FORMAT)
    except KibitzError:
        return True  # so that it is not passed over in silence
    return len(info.epochs) >= info.schedule[1] if info.is_finished is None else info.is_finished


def checkpoint_path(project: Project, number: int | None = None) -> Path:
    """Return the path of a run's best checkpoint, or else of its last.

    Unless a run is named, it is the newest finished one, or with none of those, the newest.
    """
    numbers = run_numbers(project)
    if not numbers:
        raise KibitzError(f"{project.folder}: has no trained run; train it first")
    if number is not None and number not in numbers:
        raise KibitzError(f"{project.folder}: has no run {number} (it has: {str(numbers)[1:-1]})")
    folders = [run_folder(project, each) for each in ([number] if number else numbers[::-1])]
    folder = next(filter(is_finished, folders), folders[0])
    return folder / (BEST if (folder / BEST).exists() else LAST)


def read_scorecard(folder: Path) -> Scorecard | None:
    path = folder / SCORECARD
    return read_typed(path, Scorecard, SCORECARD_FORMAT) if path.exists() else None


def current_names(
    project: Project, action_ids: tuple[str, ...], histories: tuple[tuple[str, ...], ...] = ()
) -> tuple[str, ...]:
    """Return what a run's actions are called now. Of two merged ones, one keeps its old name."""
    wanted = _successors(project, action_ids, histories)
    pairs = list(zip(action_ids, wanted, strict=True))
    names, taken = [], {now for then, now in pairs if now == then}
    for then, now in pairs:
        if now != then and now in taken:
            now = then if then not in wanted else project.unused_id("merged_{}", taken=taken)
        names.append(now)
        taken.add(now)
    return tuple(names)


def merge_targets(
    project: Project, action_ids: tuple[str, ...], histories: tuple[tuple[str, ...], ...] = ()
) -> tuple[int, ...]:
    """Return the number of the action that each of a run's now counts as.

    That is its own, or that of the one that it was merged into, or `GONE` if it was removed.
    """
    names = current_names(project, action_ids, histories)
    wanted = _successors(project, action_ids, histories)
    return tuple(names.index(each) if each in project.action_ids else GONE for each in wanted)


def _successors(
    project: Project, action_ids: tuple[str, ...], histories: tuple[tuple[str, ...], ...]
) -> list[str]:
    wanted = [project.current_id(action_id) for action_id in action_ids]
    for action in sorted(project.settings.actions, key=lambda each: len(each.former_ids)):
        history = (*action.former_ids, action.id)
        if starts := [each for each in histories if history[: len(each)] == each]:
            wanted[histories.index(max(starts, key=len))] = action.id
    return wanted


def costs_of(project: Project, info: RunInfo) -> tuple[float | None, ...]:
    costs = {action.id: action.cost for action in project.settings.actions}
    return tuple(costs.get(action_id) for action_id in info.actions)


def differences(project: Project, info: RunInfo) -> str | None:
    """Return a warning if the project has changed in a way that the run does not follow."""
    settings, changes = project.settings, []
    if info.grid != settings.grid:
        changes.append(f"a {info.grid} grid, which it still uses")
    if info.lead_s != settings.lead_s:
        changes.append(f"a lead of {info.lead_s:g} s, which it still uses")
    known = current_names(project, info.actions)
    played = {e.action_id for events in project.events.values() for e in events if e.is_own_move}
    if new := sorted(played - set(known)):
        changes.append(f"no {', '.join(new)}")
    recordings = ((part, project.recording_with(part.fingerprint)) for part in info.recordings)
    if any(each and project.regions_of(each) != part.regions for part, each in recordings):
        changes.append("other regions")
    return f"this run was trained with {'; '.join(changes)}; train again" if changes else None
