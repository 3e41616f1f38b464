"""Scoring the opponent model on a log or a project, and putting the results into words."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from kibitz.core.clock import clock
from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Grid
from kibitz.core.progress import Progress, silent
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.models.analyses.opponent.folds import folds_of
from kibitz.models.analyses.opponent.game import Game, learn_game
from kibitz.models.analyses.opponent.paper import ScenarioResult, run_scenarios
from kibitz.models.analyses.opponent.project_cards import cards_of
from kibitz.models.analyses.opponent.project_logs import Moment, logs_apart_from, logs_of
from kibitz.models.analyses.opponent.readers.card_table import CardTable
from kibitz.models.analyses.opponent.readers.placements import MatchLog
from kibitz.models.analyses.opponent.validation import FIRST_SCORED, Validation, validate
from kibitz.models.analyses.opponent.workflow import FittedOpponent, OpponentState, fit_opponent

FOLDS, FEWER_FOLDS, PAPER_FOLDS = 10, 3, 5
FEWER_FOLDS_FROM_PLAYS = 3000
"""With this much, a fold that holds out more loses nothing, and is quicker."""
TITLES = {"next_action": "Next card", "next_type": "Its type", "next_cell": "Its cell"}
BASELINES = {
    "majority": "always the commonest",
    "commonest_in_match": "the commonest in this match",
    "latest_back": "the latest to come back",
}


@dataclass(frozen=True)
class ScoringInput:
    name: str
    scored: Sequence[MatchLog]
    cards: CardTable
    grid: Grid
    cycle: int | None = None
    others: Sequence[MatchLog] = ()
    """Learnt from, and not scored."""

    @property
    def matches(self) -> list[MatchLog]:
        return [*self.scored, *self.others]


@dataclass(frozen=True)
class Report:
    """The opponent model's scores on held-out play, with the rules that it inferred."""

    inputs: ScoringInput
    game: Game
    validation: Validation
    paper: list[ScenarioResult] | None

    @property
    def is_by_match(self) -> bool:
        return len(self.inputs.matches) > 1

    @property
    def unknown_cards(self) -> list[str]:
        """Return the cards that were played and whose cost is unknown."""
        played = {play.card for match in self.inputs.scored for play in match.plays}
        return sorted(card for card in played if card and self.game.cards[card].cost is None)


def scoring_input(
    project: Project, recording: Recording | None = None, table: CardTable | None = None
) -> ScoringInput:
    scored, others = logs_apart_from(project, recording), []
    if recording:
        scored, others = [log for log in logs_of(project, recording) if log.plays], scored
    name, settings = recording.name if recording else str(project.folder), project.settings
    return ScoringInput(
        name, scored, cards_of(project, table), settings.grid, settings.cycle, others
    )


def assess(inputs: ScoringInput, progress: Progress = silent, *, paper: bool = False) -> Report:
    validation = _validated(inputs, progress)
    if validation.next_action is None:
        raise KibitzError(
            f"{inputs.name}: has too little to score; a side needs {FIRST_SCORED} plays"
            " from the start of a match, with no unlabelled gap"
        )
    outcomes = None
    if paper:
        folds = folds_of(inputs.scored, inputs.others, PAPER_FOLDS)
        outcomes = run_scenarios(folds, inputs.cards, progress)
    return Report(
        inputs, learn_game(inputs.matches, inputs.cards, inputs.cycle), validation, outcomes
    )


def fit_and_assess(
    project: Project, recording: Recording | None, progress: Progress = silent
) -> Iterator[FittedOpponent | Validation]:
    """Yield the model, and then its validation on the whole project if it has learnt enough.

    The model comes first, since that is what is waited for.
    """
    model = fit_opponent(project, recording, progress)
    yield model
    if model.has_learnt:
        yield _validated(scoring_input(project), progress)


def _validated(inputs: ScoringInput, progress: Progress) -> Validation:
    is_large = sum(len(match.plays) for match in inputs.matches) >= FEWER_FOLDS_FROM_PLAYS
    folds = folds_of(inputs.scored, inputs.others, FEWER_FOLDS if is_large else FOLDS)
    return validate(folds, inputs.cards, inputs.grid, inputs.cycle, progress)


def as_json(report: Report) -> str:
    game, scored = report.game, report.inputs.scored
    data = {
        **asdict(report.validation),
        "validation": "by match" if report.is_by_match else "by time",
        "matches": len(scored),
        "plays": sum(len(match.plays) for match in scored),
        "cycle": game.cycle,
        "deck": game.deck,
        "income_per_s": game.income and game.income.per_s,
        "unknown_cards": report.unknown_cards,
    }
    return _dumps(data if report.paper is None else {**data, "paper": [*map(asdict, report.paper)]})


def as_text(report: Report) -> str:
    game, matches = report.game, len(report.inputs.scored)
    how = "by match" if report.is_by_match else "by time"
    cycle = f"comes back after {game.cycle} others" if game.cycle else "can be played again at once"
    lines = [
        f"{matches} match{'es' * (matches != 1)}, held out {how};"
        f" both sides, from their play {FIRST_SCORED} on.",
        f"A side shows {game.deck} cards, and a card {cycle}.",
        "",
        f"{'':32}top 1  top 3  plays",
    ]
    for key, title in TITLES.items():
        if score := getattr(report.validation, key):
            lines.append(f"{title:32}{score.top1:5.2f}  {score.top3:5.2f}  {score.plays:5}")
            for name, hits in score.baselines.items():
                lines.append(f"  {BASELINES[name]:30}{hits.top1:5.2f}  {hits.top3:5.2f}")
    return "\n".join([*lines, *_paper_lines(report.paper or [])])


def state_as_json(state: OpponentState, t: float) -> str:
    resource, heat = state.resource, state.forecast.heat
    return _dumps(
        {
            "t": t,
            "next": [asdict(reply) for reply in state.forecast.replies],
            "grid_probs": None if heat is None else heat.tolist(),
            "deck": [asdict(card) for card in state.deck],
            "unseen": state.unseen,
            "resource": resource and {"level": resource.level, "unsure": resource.unsure},
        }
    )


def state_as_text(state: OpponentState) -> str:
    lines = ["Likely next"]
    lines += [f"  {each.chance:4.0%}  {each.action_id}" for each in state.forecast.replies[:5]]
    lines.append(f"Deck, with {state.unseen} not yet seen" if state.unseen else "Deck")
    for card in state.deck:
        when = f"back in {card.back_in}" if card.back_in else "in hand"
        lines.append(f"  {when:11}{card.action_id}")
    if resource := state.resource:
        lines.append(f"Resource: about {resource.level:.1f}{' (unsure)' * resource.unsure}")
    return "\n".join(lines)


def why_unlabelled(moment: Moment) -> str:
    if moment.opponent_until_s <= moment.start_s:
        return "the opponent is not labelled from the start of this match"
    return f"the opponent is not labelled beyond {clock(moment.opponent_until_s, 0)} in this match"


def _paper_lines(outcomes: Sequence[ScenarioResult]) -> Iterator[str]:
    for target in dict.fromkeys(each.target for each in outcomes):
        yield f"\nThe paper's scenarios for a reply's {target}: accuracy and F1"
        yield f"{'':28}{'forest':24}{'perceptron':24}majority"
        yield f"{'':19}replies  " + "train       test        " * 2 + "test"
        for each in (each for each in outcomes if each.target == target):
            figures = [
                *(
                    part[name]
                    for name in ("forest", "perceptron")
                    for part in (each.train, each.test)
                ),
                each.test["majority"],
            ]
            cells = "   ".join(f"{one.accuracy:.2f} {one.f1:.2f}" for one in figures)
            yield f"{each.scenario} {each.inputs:11}{each.period:6}{each.replies:7}  {cells}"


def _dumps(data: dict[str, Any]) -> str:
    return json.dumps(data, ensure_ascii=False, allow_nan=False)
