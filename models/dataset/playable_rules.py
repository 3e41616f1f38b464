"""Learning from labelled play which moves can be played."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from kibitz.core.geometry import Grid
from kibitz.core.media.state import TICK_S
from kibitz.core.project.coverage import Span, within
from kibitz.models.dataset.sample_times import SampleTimes
from kibitz.models.hand.costs import learn_costs
from kibitz.models.hand.gauge import ROUND_A_MOVE_S
from kibitz.models.hand.reader import HandReader
from kibitz.models.policy.cell_scorer import NEVER_PLAYED, scored_grid
from kibitz.models.policy.samples import Samples
from kibitz.models.suggestions.playable import Playability, learn_free_cells, learn_zones

MIN_KEPT = 0.5
"""If fewer of an action's own moves pass the hand's rule, its card is being misread."""
SURELY_NO_CARD = 8
"""An action with this many labels and no look is not played from the hand."""


def learn_playability(
    spans: Mapping[SampleTimes, Sequence[Span]],
    samples: Samples,
    reader: HandReader,
    action_count: int,
    grid: Grid,
) -> Playability:
    """Learn what is playable from the moves in each recording's `spans`, which gave `samples`."""
    used = {times: within(times.recording.releases_s, own) for times, own in spans.items()}
    releases = {times: times.recording.releases_s[chosen] for times, chosen in used.items()}
    actions = np.concatenate([times.actions[chosen] for times, chosen in used.items()])
    round_s = [times.hands_at(t + ROUND_A_MOVE_S).levels for times, t in releases.items()]
    before, after = np.concatenate(round_s, axis=1)
    costs = learn_costs(
        [times.touches.hands for times in spans], actions, before, after, action_count
    )

    _, firsts = np.unique(samples.moves[samples.is_placed], return_index=True)
    placed = np.flatnonzero(samples.is_placed)[firsts]
    points, played = samples.board_xy[placed].tolist(), samples.actions[placed]
    cells, scored = (
        np.array([g.cell_at(xy) for xy in points], int) for g in (grid, scored_grid(grid))
    )
    taken = samples.contents[placed].reshape(len(placed), scored_grid(grid).cells) > NEVER_PLAYED
    has_card, counts = (
        reader.cards.has_card(action_count),
        np.bincount(actions, minlength=action_count),
    )
    rules = Playability(
        has_card,
        ~has_card & has_card.any() & (counts < SURELY_NO_CARD),
        *costs,
        learn_zones(played, cells, action_count, grid),
        learn_free_cells(played, scored, taken, action_count),
    )

    waits_s = np.concatenate(
        [rules.ready_in_s(t.hands_at(s - 2 * TICK_S)) for t, s in releases.items()]
    )
    passed = np.bincount(
        actions, np.isfinite(waits_s[np.arange(len(actions)), actions]), action_count
    )
    kept = (passed + 1) / (counts + 1) >= MIN_KEPT
    return replace(
        rules, needs_card=rules.needs_card & kept, may_be_unknown=rules.may_be_unknown & kept
    )
