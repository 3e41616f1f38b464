"""The lookahead for a game with no rules plug-in: suggestions, each with its likely replies."""

from dataclasses import dataclass

from kibitz.core.project.events import Event
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.models.analyses.opponent.predictor import Reply
from kibitz.models.analyses.opponent.workflow import Opponent, likely_replies
from kibitz.models.suggestions.advice import Advice
from kibitz.models.suggestions.prediction import Suggestion

SUGGESTIONS = 3


@dataclass(frozen=True)
class Exchange:
    suggestion: Suggestion
    chance: float
    """That the player makes this move, given that some move is made. It is no win chance."""
    replies: tuple[Reply, ...]


def exchanges(
    project: Project, recording: Recording | None, advice: Advice, model: Opponent | None
) -> list[Exchange]:
    """With no model of the opponent, or no recording, there are no replies."""
    prediction = advice.prediction

    def exchange(move: Suggestion) -> Exchange:
        x, y = advice.regions.board.to_pixels(move.board_xy or (0.5, 0.5))
        own = Event(prediction.t, move.action_id, x, y)
        replies = (
            likely_replies(model, project, recording, own.t, own) if model and recording else ()
        )
        chance = prediction.actions[prediction.action_ids.index(move.action_id)] * move.cell_prob
        return Exchange(move, float(chance), tuple(replies))

    return [exchange(move) for move in prediction.moves(SUGGESTIONS)]
