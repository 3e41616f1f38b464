"""Shin, Cho and Kim's experiment (2020): the type and place of a reply, as sets of binary labels.

Each set of labels is one class (label powerset), for a random forest and for a perceptron.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import groupby, pairwise, product
from operator import attrgetter
from statistics import median
from typing import Any

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.core.progress import Progress, silent
from kibitz.models.analyses.opponent.counting import CardCounter
from kibitz.models.analyses.opponent.folds import Fold
from kibitz.models.analyses.opponent.game import Game
from kibitz.models.analyses.opponent.paper_labels import CardColumns, place_bits
from kibitz.models.analyses.opponent.readers.card_table import CardTable
from kibitz.models.analyses.opponent.readers.placements import MatchLog

TREES, HIDDEN_UNITS, EPOCHS, BATCH = 100, 100, 20, 200
NESTED_PLAYS = 3
MAX_LEARNT_ROWS = 5000


class Inputs(StrEnum):
    """What a scenario's learners see: a card's properties, its abilities, or several plays."""

    PROPERTIES = "properties"
    ABILITIES = "abilities"
    NESTED = "nested"


class Period(StrEnum):
    ALL = "all"
    EARLY = "early"
    LATE = "late"


SCENARIOS = dict(zip("ABCDEFGHI", product(Inputs, Period), strict=True))


@dataclass(frozen=True)
class Figures:
    """A learner's accuracy and F1."""

    accuracy: float
    """The share of replies with every label right."""
    f1: float
    """Over all labels together: 2 TP / (2 TP + FP + FN)."""


@dataclass(frozen=True)
class ScenarioResult:
    target: str
    scenario: str
    inputs: Inputs
    period: Period
    replies: int
    test: dict[str, Figures]
    train: dict[str, Figures]
    """Both by learner."""


@dataclass(frozen=True)
class PaperSamples:
    inputs: Floats
    early: Bools
    labels: dict[str, Floats]
    """By target, `[rows, labels]`, with NaN where the reply's are not known."""

    def of(self, target: str, period: Period) -> tuple[Floats, Floats]:
        labels = self.labels[target]
        kept = ~np.isnan(labels).any(axis=1) & (labels.shape[1] > 0)
        if period is not Period.ALL:
            kept &= self.early == (period is Period.EARLY)
        return self.inputs[kept], labels[kept]


def run_scenarios(
    folds: Sequence[Fold], cards: CardTable, progress: Progress = silent
) -> list[ScenarioResult]:
    """Return the results of the paper's scenarios, less any with nothing to learn from or score."""
    samples = {inputs: [_split(fold, cards, inputs) for fold in folds] for inputs in Inputs}
    outcomes, runs = [], list(product(("type", "place"), SCENARIOS.items()))
    for number, (target, (letter, (inputs, period))) in enumerate(runs):
        progress("Running the paper's scenarios", number / len(runs))
        pairs = [(a.of(target, period), b.of(target, period)) for a, b in samples[inputs]]
        if pairs := [(a, b) for a, b in pairs if len(a[0]) and len(b[0])]:
            train, test = {}, {}
            for name, make in _learners().items():
                on_learnt, on_held_out = zip(*(_fit(make(), *pair) for pair in pairs), strict=True)
                train[name], test[name] = figures(on_learnt), figures(on_held_out)
            replies = sum(len(held_out[0]) for _, held_out in pairs)
            outcomes.append(ScenarioResult(target, letter, inputs, period, replies, test, train))
    return outcomes


def figures(folds: Sequence[tuple[Floats, Floats]]) -> Figures:
    """Return the accuracy and F1 of the folds' true and guessed labels, pooled."""
    right = np.concatenate([(true == guess).all(axis=1) for true, guess in folds])
    both = sum((true * guess).sum() for true, guess in folds)
    either = sum((true + guess).sum() for true, guess in folds)
    return Figures(float(right.mean()), float(2 * both / either) if either else 1.0)


def _learners() -> dict[str, Callable[[], Any]]:
    from sklearn.dummy import DummyClassifier
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.neural_network import MLPClassifier

    return {
        "forest": lambda: RandomForestClassifier(TREES, criterion="gini", random_state=0),
        "perceptron": lambda: MLPClassifier(
            HIDDEN_UNITS, batch_size=BATCH, max_iter=EPOCHS, random_state=0
        ),
        "majority": DummyClassifier,
    }


def _fit(
    learner: Any, learnt: tuple[Floats, Floats], held_out: tuple[Floats, Floats]
) -> list[tuple[Floats, Floats]]:
    """Fit the learner, and return the true and guessed labels of `learnt` and of `held_out`."""
    step = len(learnt[0]) // MAX_LEARNT_ROWS + 1
    learnt = learnt[0][::step], learnt[1][::step]
    powerset, classes = np.unique(learnt[1], axis=0, return_inverse=True)
    # The paper fixes the epochs and the batch, so sklearn's doubts about them are of no use.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        learner.fit(learnt[0], classes.ravel())
    return [(labels, powerset[learner.predict(inputs)]) for inputs, labels in (learnt, held_out)]


def _split(fold: Fold, cards: CardTable, inputs: Inputs) -> tuple[PaperSamples, PaperSamples]:
    seen = {play.card for match in fold.learnt for play in match.plays if play.card}
    columns = CardColumns(cards, seen, numeric=inputs is not Inputs.PROPERTIES)
    # The paper divides by the match's own length, which is not known until it ends.
    length = median(len(match.plays) for match in fold.learnt) or 1
    depth = NESTED_PLAYS if inputs is Inputs.NESTED else 1
    return (
        samples_of(fold.learnt, columns, length, depth),
        samples_of(fold.held_out, columns, length, depth, fold.from_s),
    )


def samples_of(
    matches: Sequence[MatchLog], columns: CardColumns, length: float, depth: int, from_s: float = 0
) -> PaperSamples:
    """Return the paper's inputs and labels for the replies in these matches.

    A reply is the first play after a run of the other side's. At depth 1, each play of the run
    makes a row with it; deeper, the run's last plays make one row, the latest first.
    """
    width = depth * (columns.width + 5)
    inputs, early, types, places = [], [], [], []
    for match in matches:
        runs = [list(run) for _, run in groupby(_turns(match, columns, length), attrgetter("side"))]
        for whole_run, (reply, *_) in pairwise(runs):
            run = [turn for turn in whole_run if turn.t < reply.t >= from_s]
            for group in [[turn] for turn in run] if depth == 1 or not run else [run[-depth:]]:
                row = np.nan_to_num(np.concatenate([turn.inputs for turn in reversed(group)]))
                inputs.append(np.pad(row, (0, width - len(row))).astype(np.float32))
                early.append(group[-1].inputs[-1] < 0.5)
                types.append(reply.type_bits)
                places.append(reply.inputs[-5:-1])
    rows = len(inputs)
    labels = {
        "type": np.reshape(types, (rows, len(columns.kinds))),
        "place": np.reshape(places, (rows, 4)),
    }
    return PaperSamples(np.reshape(inputs, (rows, width)), np.array(early, bool), labels)


@dataclass(frozen=True)
class _Turn:
    t: float
    side: int
    inputs: Floats
    """The card's columns, the four place bits and the order of play."""
    type_bits: Floats


def _turns(match: MatchLog, columns: CardColumns, length: float) -> Iterator[_Turn]:
    counter = CardCounter(Game(columns.cards, cycle=0, deck=0, income=None))
    for number, play in enumerate(match.plays):
        counter.see(play)
        place = place_bits(play.board_xy and counter.facing(play.side, play.board_xy))
        inputs = np.concatenate([columns.of(play.card), place, [min(number / length, 1)]])
        yield _Turn(play.t, play.side, inputs, columns.type_bits(play.card))
