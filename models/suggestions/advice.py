"""A prediction in its place on the frame, with what is on show. Canvas, overlay and JSON use it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kibitz.core.geometry import Regions
from kibitz.core.project.events import NO_PLACE
from kibitz.models.hand.tracker import Touch
from kibitz.models.suggestions.display import DisplayState, Offer
from kibitz.models.suggestions.prediction import (
    NO_CELL,
    Prediction,
    ScoreMode,
    Suggestion,
    require_top,
)

UNFAMILIAR = "this does not look like the game that the run learnt"


@dataclass(frozen=True)
class Ranking:
    """The options for ranking suggestions: how many, by which score, and whether with NOOP."""

    top: int = 3
    mode: ScoreMode = ScoreMode.MUL
    exclude_noop: bool = False

    def __post_init__(self) -> None:
        require_top(self.top)
        ScoreMode.named(self.mode)


@dataclass(frozen=True)
class Advice:
    """A prediction, with its regions on the frame and what is on show."""

    prediction: Prediction
    regions: Regions
    offer: Offer
    showing: DisplayState
    is_silenced: bool = False
    """Whether nothing may show because the picture is not play."""

    @property
    def act(self) -> bool:
        return self.showing.move is not None

    @property
    def since_s(self) -> float | None:
        return self.showing.since_s

    @cached_property
    def shown(self) -> Suggestion | None:
        """The move on show, held steady; None when it is time to wait."""
        return self.prediction.suggestions([self.showing.move])[0] if self.showing.move else None

    @cached_property
    def selected(self) -> Suggestion | None:
        """Where the card that the player has chosen should go. No score counts this."""
        prediction, hand = self.prediction, self.prediction.hand
        chosen = np.flatnonzero((hand.touches != Touch.NONE) & (hand.actions >= 0))
        if self.is_silenced or not chosen.size:
            return None
        action = int(hand.actions[chosen[hand.touches[chosen].argmin()]])
        cell = (prediction.cells[action] * prediction.open_cells[action]).argmax()
        return prediction.suggestions([(action, int(cell))])[0]

    def playable(self, top: int) -> list[Suggestion]:
        """Return the likeliest moves that could go on show."""
        moves = self.offer.moves[:top].tolist()
        return self.prediction.suggestions([(int(a), int(cell)) for a, cell, p, _ in moves if p])

    def slot_of(self, action_id: str) -> int | None:
        """Return the slot that holds an action's card; a ready one if there are two."""
        hand = self.prediction.hand
        slots = np.flatnonzero(hand.actions == self.prediction.action_ids.index(action_id))
        return int(slots[hand.ready[slots].argmax()]) if slots.size else None

    def ranked(self, ranking: Ranking) -> list[Suggestion]:
        return self.prediction.ranked(self.act, ranking.top, ranking.mode, ranking.exclude_noop)

    def record(self, ranking: Ranking) -> dict[str, Any]:
        """Return a line of `kibitz predict`."""
        prediction = self.prediction
        return {
            "t": prediction.t,
            "act": self.act,
            "action_probs": {name: _short(p) for name, p in prediction.action_probs.items()},
            "grid_probs": [_short(p) for p in prediction.grid_probs.tolist()],
            "suggestions": [self._suggestion_record(each) for each in self.ranked(ranking)],
            "shown": self._card_record(self.shown),
            "selected": self._card_record(self.selected),
            "familiar": prediction.familiar,
        }

    def _card_record(self, move: Suggestion | None) -> dict[str, Any] | None:
        if move is None:
            return None
        return self._suggestion_record(move) | {"slot": self.slot_of(move.action_id)}

    def _suggestion_record(self, suggestion: Suggestion) -> dict[str, Any]:
        gx, gy, x, y = NO_CELL, NO_CELL, NO_PLACE, NO_PLACE
        if suggestion.board_xy:
            gx, gy = self.prediction.grid.coordinates(suggestion.grid_id)
            x, y = self.regions.board.to_pixels(suggestion.board_xy)
        return {
            "action_id": suggestion.action_id,
            "grid_id": suggestion.grid_id,
            "gx": gx,
            "gy": gy,
            "x": round(x, 2),
            "y": round(y, 2),
            "score": _short(suggestion.score),
        }


@dataclass(frozen=True)
class DisplayRule:
    """A run's timing and the user's choices, which turn predictions into advice."""

    threshold: float
    lead_s: float
    anywhere: bool = False
    """Whether the scene filter is overruled."""

    @property
    def idle(self) -> DisplayState:
        return DisplayState(self.threshold, self.lead_s)

    def offer(self, prediction: Prediction) -> Offer:
        return Offer.of(prediction, self.lead_s, anywhere=self.anywhere)

    def advise(self, prediction: Prediction, regions: Regions, before: DisplayState) -> Advice:
        offer, is_silenced = self.offer(prediction), not (prediction.familiar or self.anywhere)
        return Advice(prediction, regions, offer, before.after(offer), is_silenced)


def _short(value: float) -> float:
    return float(f"{value:.6g}")
