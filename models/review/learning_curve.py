"""How the scorecard grows with the number of labels."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch

from kibitz.core.progress import Progress
from kibitz.models.dataset.prepare import PreparedDataset
from kibitz.models.review.scoring import trials
from kibitz.models.runs.store import RunInfo
from kibitz.models.suggestions.scorecard import CurvePoint, Scorecard, score
from kibitz.models.training.epoch import EPOCHS
from kibitz.models.training.trainer import Trainer

SHARES = (0.25, 0.5)


def learning_curve(
    dataset: PreparedDataset,
    info: RunInfo,
    full: Scorecard,
    device: torch.device,
    progress: Progress,
) -> tuple[CurvePoint, ...]:
    """Return the scores with a quarter, half and all of the labels.

    It trains again on the first part of the labels, and scores on the same held-out play.
    """
    training, points = dataset.data.training, []
    schedule = range(1, EPOCHS + 1)
    for share in SHARES:
        moves = np.unique(training.moves[training.is_move])
        kept = np.isin(training.moves, moves[: max(round(share * len(moves)), 1)])
        waits = ~training.is_move & (np.arange(len(training)) <= np.flatnonzero(kept).max())
        data = replace(dataset.data, training=training.subset(kept | waits))
        trainer = Trainer(data, device, info.seed)
        report = partial(progress, f"Training on {share:.0%} of the labels")
        for number in schedule:
            policy, _ = trainer.run_epoch(number, schedule, report)
        policy = trainer.finished(policy)
        tried = trials(policy, dataset.spans(held_out=True), dataset.plan.every_nth_move)
        card = score(tried, [], info.commonest, info.grid)
        points.append(_point(data.training.move_count, card))
    return (*points, _point(training.move_count, full))


def _point(labels: int, card: Scorecard) -> CurvePoint:
    rows = (card.rows.get(f"{measure}_top1") for measure in ("action", "cell", "both"))
    return CurvePoint(labels, *(row.model.value if row else 0.0 for row in rows))
