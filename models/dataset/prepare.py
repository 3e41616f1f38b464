"""From a project's recordings and labels to the samples that a policy trains on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kibitz.core.arrays import Bools
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Grid
from kibitz.core.progress import Progress
from kibitz.core.project.coverage import Span, within
from kibitz.core.project.project import Project
from kibitz.core.storage.cache import trim_cache
from kibitz.models.dataset.board_cues import BoardCues
from kibitz.models.dataset.cached_recording import CachedRecording
from kibitz.models.dataset.contents import contents_at
from kibitz.models.dataset.hands import board_cues_of, hand_of
from kibitz.models.dataset.matches import in_matches
from kibitz.models.dataset.playable_rules import learn_playability
from kibitz.models.dataset.readiness import require_enough_labels
from kibitz.models.dataset.reading import fetch_states, fetch_whole
from kibitz.models.dataset.sample_times import SampleTimes, SamplingPlan
from kibitz.models.dataset.split import RecordingSplit, split
from kibitz.models.policy import hand_features
from kibitz.models.policy.cell_scorer import scored_grid
from kibitz.models.policy.samples import WAIT, Samples
from kibitz.models.training.trainer import TrainingData

MOVE_TICKS = 3
"""A move's states stand for this much play."""
MAX_IDLE_HANDS = 8000


@dataclass(frozen=True, eq=False)
class PreparedDataset:
    """A project's training data, with the splits, sampling plan and board cues behind it."""

    data: TrainingData
    splits: dict[SampleTimes, RecordingSplit]
    """Each recording's split. Only every nth move's frames are cached, as `plan` says."""
    plan: SamplingPlan
    cues: BoardCues

    def spans(self, *, held_out: bool) -> dict[SampleTimes, Sequence[Span]]:
        return {t: its.held_out if held_out else its.trained for t, its in self.splits.items()}


def prepare_dataset(
    project: Project, progress: Progress, *, validate: bool, earlier: Sequence[RecordingSplit] = ()
) -> PreparedDataset:
    require_enough_labels(project)
    progress("Reading frames", 0)
    recordings = _labelled_recordings(project)
    plan = SamplingPlan.for_moves(sum(len(each.moves) for each in recordings))
    lead_s, action_ids, grid = project.settings.lead_s, project.action_ids, project.settings.grid

    if not fetch_whole(recordings, progress):
        # A guess, which a second pass makes good if the game shows pickups.
        guessed = {each: SampleTimes.untouched(each, lead_s).boards_s(plan) for each in recordings}
        fetch_states(guessed, progress)
    recordings = [in_matches(each) for each in recordings]
    by_recording = split(recordings, validate=validate, earlier=earlier)
    hand = hand_of({r: its.trained for r, its in by_recording.items()}, action_ids, progress)
    cues, splits = board_cues_of(recordings, hand), {}
    for done, (recording, its) in enumerate(by_recording.items()):
        progress("Finding held cards", done / len(recordings))
        splits[SampleTimes.of(recording, lead_s, action_ids, hand, cues)] = its
    boards_s = {t.recording: t.boards_s(plan, its.held_out) for t, its in splits.items()}
    fetch_states(boards_s, progress)
    trim_cache(project.folder, keep=[s.path for each in recordings for s in each.stores.values()])

    has_card = hand.cards.has_card(len(action_ids))
    trained = {times: its.trained for times, its in splits.items()}
    training = _samples(trained, plan, has_card, grid)
    if training is None:
        raise KibitzError(f"{project.folder}: every label is held out; train afresh, not resuming")
    held_out = _samples({t: its.held_out for t, its in splits.items()}, plan, has_card, grid)
    playability = learn_playability(trained, training, hand, len(action_ids), grid)
    data = TrainingData(action_ids, grid, hand, playability, training, held_out)
    return PreparedDataset(data, splits, plan, cues)


def _labelled_recordings(project: Project) -> list[CachedRecording]:
    chosen = (r for r in project.settings.recordings if r.train)
    labelled = (r for r in chosen if any(e.is_own_move for e in project.events[r.name]))
    present = (CachedRecording.if_present(project, each) for each in labelled)
    if not (recordings := [each for each in present if each and each.moves]):
        raise KibitzError(
            f"{project.folder}: the videos of all its labelled recordings are missing"
        )
    return recordings


def _samples(
    spans: Mapping[SampleTimes, Sequence[Span]], plan: SamplingPlan, has_card: Bools, grid: Grid
) -> Samples | None:
    """Return the samples within each recording's spans, or None if those hold no move."""
    loaders, rows, hands, contents = [], [], [], []
    first_move, idle_hands = 0, []
    for times, own_spans in spans.items():
        recording, states_s, chosen_s = times.recording, times.move_states_s(plan), []
        move_ticks = MOVE_TICKS * plan.every_nth_move / len(plan.offsets_s)
        for number in np.flatnonzero(within(recording.releases_s, own_spans)).tolist():
            if number % plan.every_nth_move == 0:
                board_xy = recording.board_xy(recording.moves[number]) or (np.nan, np.nan)
                row = times.actions[number], *board_xy, move_ticks, first_move + number
                chosen_s += states_s[number].tolist()
                rows += [row] * len(plan.offsets_s)
        first_move += len(recording.moves)
        waits_s = times.waits_s(plan)
        waits_s = waits_s[within(waits_s, own_spans)]
        idle_s = times.idle_ticks_s[within(times.idle_ticks_s, own_spans)]
        wait_ticks = max(len(idle_s) / max(len(waits_s), 1), 1)
        rows += [(WAIT, np.nan, np.nan, wait_ticks, WAIT)] * len(waits_s)
        idle_hands.append(times.hands_at(idle_s))
        if (all_s := np.append(chosen_s, waits_s)).size:
            boards_s = times.touches.boards.untouched_times(all_s)
            loaders += [recording.loader(t) for t in boards_s.tolist()]
            hands.append(hand_features.features(times.hands_at(all_s), has_card))
            contents.append(contents_at(times, boards_s, scored_grid(grid)))
    table = np.array(rows, float).reshape(-1, 5)
    if (table[:, 0] == WAIT).all():
        return None
    step = sum(len(each.levels) for each in idle_hands) // MAX_IDLE_HANDS + 1
    board = next(iter(spans)).recording.regions.board
    return Samples(
        loaders,
        table[:, 0].astype(int),
        table[:, 1:3],
        np.concatenate(hands),
        np.concatenate(contents),
        table[:, 3],
        table[:, 4].astype(int),
        np.concatenate([hand_features.features(each[::step], has_card) for each in idle_hands]),
        board.width > board.height,
    )
