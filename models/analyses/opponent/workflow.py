"""What the opponent will play next in a project's recording, or live."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from kibitz.core.errors import KibitzError
from kibitz.core.progress import Progress, silent
from kibitz.core.project.events import Event
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.models.analyses.opponent.counting import CardCounter, ResourceEstimate
from kibitz.models.analyses.opponent.game import Game, learn_game
from kibitz.models.analyses.opponent.predictor import Forecast, Predictor, Reply, learn
from kibitz.models.analyses.opponent.project_cards import cards_of
from kibitz.models.analyses.opponent.project_logs import Moment, logs_apart_from, logs_of, moment_in
from kibitz.models.analyses.opponent.readers.card_table import CardTable
from kibitz.models.analyses.opponent.readers.placements import OPPONENT, MatchLog, Placement

MIN_OPPONENT_PLAYS = 10
MAX_FOLDS = 5
REPLY_S = 2.0
"""How long the opponent is supposed to take over an answer."""
MAX_HISTORY = 300
"""Moves. It bounds an update in a long recording whose matches are not marked."""


@dataclass(frozen=True, eq=False)
class FittedOpponent:
    """The opponent model for one recording.

    None of its predictors has learnt from a match that it is used on.
    """

    predictor: Predictor
    by_start_s: Mapping[float, Predictor]
    """In a recording of several matches, these have learnt from its other ones too."""
    has_learnt: bool
    """False if it has seen too few of the opponent's moves to do much more than count cards."""


@dataclass(frozen=True)
class DeckCard:
    action_id: str
    cost: float | None
    back_in: int
    """How many more plays until it is in hand; 0 if it is."""


@dataclass(frozen=True)
class OpponentState:
    forecast: Forecast
    deck: tuple[DeckCard, ...]
    """The revealed cards, in the order in which they come back."""
    unseen: int
    cycle: int
    resource: ResourceEstimate | None
    """None unless costs are known."""


def fit_opponent(
    project: Project,
    recording: Recording | None,
    progress: Progress = silent,
    table: CardTable | None = None,
) -> FittedOpponent:
    """Return the opponent model for `recording`. None is for live play, and uses every match."""
    cards, settings = cards_of(project, table), project.settings
    others = logs_apart_from(project, recording)
    own = logs_of(project, recording) if recording else []
    folds = min(len(own), MAX_FOLDS) if len(own) > 1 else 0
    training_inputs = [others] + [
        others + [log for n, log in enumerate(own) if n % folds != fold] for fold in range(folds)
    ]
    predictors = []
    for number, logs in enumerate(training_inputs):
        progress("Learning the opponent", number / len(training_inputs))
        predictors.append(learn(logs, cards, settings.grid, settings.cycle))
    spans = recording.match_spans if recording and folds else ()
    by_start_s = {span[0]: predictors[1 + n % folds] for n, span in enumerate(spans)}
    plays = min(map(_opponent_plays, training_inputs[1:] or training_inputs))
    return FittedOpponent(predictors[0], by_start_s, plays >= MIN_OPPONENT_PLAYS)


def learn_opponent(
    project: Project, recording: Recording | None, progress: Progress = silent
) -> FittedOpponent:
    """Return the model as `fit_opponent` does, but raise if there is too little to learn from."""
    model = fit_opponent(project, recording, progress)
    if not model.has_learnt:
        raise KibitzError(
            f"{project.folder}: label at least {MIN_OPPONENT_PLAYS} of the opponent's moves"
            " in another match, to learn its replies from"
        )
    return model


def state_of(model: FittedOpponent, moment: Moment, cycle: int | None = None) -> OpponentState:
    """Return the opponent's deck, resource and forecast at a moment that `is_labelled`.

    `cycle` is the project's setting.
    """
    predictor = model.by_start_s.get(moment.start_s, model.predictor)
    recent = replace(moment, events=moment.events[-MAX_HISTORY:])
    game = predictor.game if model.has_learnt else _game_so_far(model, recent.unbroken_plays, cycle)
    counter = CardCounter(game, recent.plays)
    counter.t = max(moment.t - moment.start_s, counter.t)
    player = counter.players[OPPONENT]
    deck = tuple(
        DeckCard(card, game.cards[card].cost, max(game.cycle - age, 0))
        for card, age in player.ages.items()
    )
    unseen = max(game.deck - len(deck), 0) if game.cycle else 0
    forecast = predictor.forecast(counter, OPPONENT)
    return OpponentState(
        forecast, deck, unseen, game.cycle, player.resource and player.resource.at(counter.t)
    )


def likely_replies(
    model: FittedOpponent,
    project: Project,
    recording: Recording,
    t: float,
    own: Event,
    top: int = 3,
) -> list[Reply]:
    """Return what the opponent would answer if the player made the move `own` at `t`.

    Where the opponent is not labelled, no cards can be counted, so it goes by that move alone.
    """
    moment = moment_in(project, recording, t)
    if not (moment and moment.is_labelled):
        start_s = moment.start_s if moment else t  # which also picks a model that has not seen it
        moment = Moment(start_s, t, (), project.regions_of(recording))
    supposed = replace(moment, t=t + REPLY_S, events=[*moment.events, replace(own, t=t)])
    return list(state_of(model, supposed, project.settings.cycle).forecast.replies[:top])


@lru_cache(maxsize=4)  # the playhead moves far more often than a card is played
def _game_so_far(model: FittedOpponent, plays: tuple[Placement, ...], cycle: int | None) -> Game:
    """Return the rules as the match so far shows them, which is all that an untaught model has."""
    return replace(learn_game([MatchLog("", plays)], model.predictor.game.cards, cycle), deck=0)


def _opponent_plays(logs: Sequence[MatchLog]) -> int:
    return sum(play.side == OPPONENT for log in logs for play in log.plays)
