"""The lookahead for a game with no rules plug-in: suggestions, each with its likely replies.

The replies come from the opponent analysis. Nothing else in the lookahead needs that.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from kibitz.core.errors import KibitzError
from kibitz.core.progress import Progress, silent
from kibitz.core.project.events import Event
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.models.suggestions.advice import Advice
from kibitz.models.suggestions.prediction import Suggestion

if TYPE_CHECKING:
    from kibitz.models.analyses.opponent.predictor import Reply

SUGGESTIONS = 3
ReplyModel = Callable[[Project, Recording, float, Event], Sequence["Reply"]]


@dataclass(frozen=True)
class Exchange:
    """A suggestion with the opponent's likely replies to it."""

    suggestion: Suggestion
    chance: float
    """That the player makes this move, given that some move is made. It is no win chance."""
    replies: tuple["Reply", ...]


def learn_replies(
    project: Project, recording: Recording, progress: Progress = silent
) -> ReplyModel:
    """Return a model of the opponent's replies, learnt from the project's other matches."""
    try:
        from kibitz.models.analyses.opponent.workflow import learn_opponent, likely_replies
    except ModuleNotFoundError:
        raise KibitzError("the opponent analysis is not installed") from None
    return partial(likely_replies, learn_opponent(project, recording, progress))


def exchanges(
    project: Project, recording: Recording | None, advice: Advice, model: ReplyModel | None
) -> list[Exchange]:
    """Return the top suggestions. With no model, or no recording, they have no replies."""
    prediction = advice.prediction

    def exchange(move: Suggestion) -> Exchange:
        x, y = advice.regions.board.to_pixels(move.board_xy or (0.5, 0.5))
        own = Event(prediction.t, move.action_id, x, y)
        replies = model(project, recording, own.t, own) if model and recording else ()
        chance = prediction.actions[prediction.action_ids.index(move.action_id)] * move.cell_prob
        return Exchange(move, float(chance), tuple(replies))

    return [exchange(move) for move in prediction.moves(SUGGESTIONS)]
