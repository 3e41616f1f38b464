"""From a project's recordings and labels to the samples that a policy trains on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kibitz.core.errors import KibitzError
from kibitz.core.progress import Progress
from kibitz.core.project.cache import trim_cache
from kibitz.core.project.coverage import Span, within
from kibitz.core.project.project import Project
from kibitz.models.hand.reader import HandReader
from kibitz.models.policy.samples import WAIT, Samples
from kibitz.models.policy.trainer import Lessons
from kibitz.models.workflows.footage import Footage, fetch_all
from kibitz.models.workflows.matches import in_matches
from kibitz.models.workflows.moments import Density, Moments
from kibitz.models.workflows.pickups import action_numbers, find_pickups, learn_hand, read_hands
from kibitz.models.workflows.readiness import require_enough_labels
from kibitz.models.workflows.split import Part, split

MOVE_TICKS = 3
"""A move's states stand for this much play."""


@dataclass(frozen=True, eq=False)
class Course:
    lessons: Lessons
    parts: dict[Footage, Part]
    moments: dict[Footage, Moments]
    """Only every nth move's frames are at hand, by `density`."""
    density: Density

    def spans(self, *, held_out: bool) -> dict[Moments, Sequence[Span]]:
        return {
            self.moments[footage]: part.held_out if held_out else part.trained
            for footage, part in self.parts.items()
        }


def prepare_course(
    project: Project, progress: Progress, *, validate: bool, earlier: Sequence[Part] = ()
) -> Course:
    require_enough_labels(project)
    progress("Reading frames", 0)
    chosen = (r for r in project.settings.recordings if r.train)
    labelled = (r for r in chosen if any(e.is_own_move for e in project.events[r.name]))
    footages = [each for r in labelled if (each := Footage.if_present(project, r)) and each.moves]
    if not footages:
        raise KibitzError(
            f"{project.folder}: the videos of all its labelled recordings are missing"
        )
    density = Density.for_moves(sum(len(each.moves) for each in footages))
    lead_s, action_ids = project.settings.lead_s, project.action_ids

    # One pass serves a game without drags. With them, a second fetches the earlier states.
    fetch_all({each: Moments.unheld(each, lead_s).all_s(density) for each in footages}, progress)
    footages = [in_matches(each) for each in footages]
    parts = split(footages, validate=validate, earlier=earlier)
    trained = {each: part.trained for each, part in parts.items()}
    hand = learn_hand(dict(trained), action_ids, progress)
    pickups = find_pickups(footages, hand, action_ids, progress)
    moments = {each: Moments(each, lead_s, pickups[each]) for each in footages}
    fetch_all({each: moments[each].all_s(density) for each in footages}, progress)
    trim_cache(project.folder, keep=[s.path for each in footages for s in each.stores.values()])

    def samples(spans: dict[Footage, tuple[Span, ...]]) -> Samples | None:
        return _samples(
            {moments[each]: spans[each] for each in footages}, density, hand, action_ids
        )

    training = samples(trained)
    if training is None:
        raise KibitzError(f"{project.folder}: every label is held out; train afresh, not resuming")
    held_out = samples({each: part.held_out for each, part in parts.items()})
    lessons = Lessons(action_ids, project.settings.grid, hand, training, held_out)
    return Course(lessons, parts, moments, density)


def _samples(
    spans: dict[Moments, tuple[Span, ...]],
    density: Density,
    hand: HandReader,
    action_ids: Sequence[str],
) -> Samples | None:
    """None if the spans hold no move."""
    loaders, rows, hands = [], [], []
    first_move = 0
    for moments, own_spans in spans.items():
        footage = moments.footage
        actions, states_s = action_numbers(footage, action_ids), moments.move_states_s(density)
        times = []
        for number in np.flatnonzero(within(footage.releases_s, own_spans)).tolist():
            if number % density.every_nth_move == 0:
                board_xy = footage.board_xy(footage.moves[number]) or (np.nan, np.nan)
                ticks = MOVE_TICKS * density.every_nth_move / states_s.shape[1]
                times += states_s[number].tolist()
                rows += [(actions[number], *board_xy, ticks, first_move + number)] * states_s.shape[
                    1
                ]
        first_move += len(footage.moves)
        waits_s = moments.waits_s(density)
        waits_s = waits_s[within(waits_s, own_spans)]
        ticks = max(within(moments.idle_ticks_s, own_spans).sum() / max(len(waits_s), 1), 1)
        times += waits_s.tolist()
        rows += [(WAIT, np.nan, np.nan, ticks, WAIT)] * len(waits_s)
        if times:
            loaders += [footage.loader(t) for t in times]
            hands.append(hand.features(read_hands(hand, footage, np.array(times))))
    table = np.array(rows, float).reshape(-1, 5)
    if (table[:, 0] == WAIT).all():
        return None
    board = next(iter(spans)).footage.regions.board
    return Samples(
        loaders,
        table[:, 0].astype(int),
        table[:, 1:3],
        np.concatenate(hands),
        table[:, 3],
        table[:, 4].astype(int),
        board.width > board.height,
    )
