"""A prediction in its place on the frame, with what is on show. Canvas, overlay and JSON use it."""

from dataclasses import dataclass
from typing import Any

from kibitz.core.project.events import NO_PLACE
from kibitz.core.project.geometry import Regions
from kibitz.models.policy.prediction import NO_CELL, Prediction, ScoreMode, Suggestion


@dataclass(frozen=True)
class Ranking:
    top: int = 3
    mode: ScoreMode = ScoreMode.MUL
    exclude_noop: bool = False


@dataclass(frozen=True)
class Advice:
    prediction: Prediction
    regions: Regions
    shown: Suggestion | None
    """The move on show, held steady; None when it is time to wait."""
    since_s: float | None = None

    @property
    def act(self) -> bool:
        return self.shown is not None

    def ranked(self, ranking: Ranking) -> list[Suggestion]:
        return self.prediction.ranked(self.act, ranking.top, ranking.mode, ranking.exclude_noop)

    def record(self, ranking: Ranking) -> dict[str, Any]:
        """A line of `kibitz predict`."""
        prediction = self.prediction
        return {
            "t": prediction.t,
            "act": self.act,
            "action_probs": {name: _short(p) for name, p in prediction.action_probs.items()},
            "grid_probs": [_short(p) for p in prediction.grid_probs.tolist()],
            "suggestions": [self._suggestion_record(each) for each in self.ranked(ranking)],
            "shown": self._suggestion_record(self.shown) if self.shown else None,
        }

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


def _short(value: float) -> float:
    return float(f"{value:.6g}")
