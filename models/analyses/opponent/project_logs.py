"""A project's matches in the opponent model's terms."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from kibitz.core.geometry import Regions
from kibitz.core.project.events import Event, Side
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import UNKNOWN_ACTION
from kibitz.core.project.settings import Recording
from kibitz.core.rules import Play
from kibitz.models.analyses.opponent.readers.placements import MatchLog, Placement
from kibitz.models.analyses.plays import plays_of


@dataclass(frozen=True)
class Moment:
    """A match so far."""

    start_s: float
    t: float
    events: Sequence[Event]
    regions: Regions | None
    own_until_s: float = math.inf
    opponent_until_s: float = math.inf
    """How far each side's labels can be trusted, in the time of `t`."""

    @property
    def is_labelled(self) -> bool:
        """Return whether the opponent is labelled as far as `t`.

        If not, some of its moves may be missing, and nothing can be forecast.
        """
        return self.t <= self.opponent_until_s

    @property
    def unbroken_plays(self) -> tuple[Placement, ...]:
        """Return each side's plays up to the first gap in its labels.

        A gap would look like a short cycle and no income.
        """
        until_s = {Side.OWN: self.own_until_s, Side.OPPONENT: self.opponent_until_s}
        return self._placements(e for e in self.events if e.t <= until_s[e.side])

    @property
    def plays(self) -> tuple[Placement, ...]:
        return self._placements(self.events)

    def _placements(self, events: Iterable[Event]) -> tuple[Placement, ...]:
        return tuple(map(_placement, plays_of(events, self.start_s, self.regions)))


def _placement(play: Play) -> Placement:
    card = None if play.action_id == UNKNOWN_ACTION else play.action_id
    is_on_board = play.board_xy and all(0 <= share <= 1 for share in play.board_xy)
    return Placement(play.t, play.side, card, play.board_xy if is_on_board else None)


def moment_in(project: Project, recording: Recording, t: float) -> Moment | None:
    """Return the match at `t`, with its moves up to then; None between matches."""
    start_s = next((a for a, b in reversed(recording.match_spans) if a <= t <= b), None)
    return None if start_s is None else _between(project, recording, start_s, t)


def logs_of(project: Project, recording: Recording) -> list[MatchLog]:
    """Return a log for each of the recording's matches, as far as it is labelled."""
    return [
        MatchLog(recording.name, _between(project, recording, *span).unbroken_plays)
        for span in recording.match_spans
    ]


def logs_apart_from(project: Project, recording: Recording | None) -> list[MatchLog]:
    name = recording and recording.name
    others = (each for each in project.settings.recordings if each.name != name)
    return [log for each in others for log in logs_of(project, each) if log.plays]


def _between(project: Project, recording: Recording, start_s: float, end_s: float) -> Moment:
    events, time = project.events[recording.name], attrgetter("t")
    within = events[bisect_left(events, start_s, key=time) : bisect_right(events, end_s, key=time)]
    own_s = project.labelled_until(recording, Side.OWN, start_s)
    opponent_s = project.labelled_until(recording, Side.OPPONENT, start_s)
    return Moment(start_s, end_s, within, project.regions_of(recording), own_s, opponent_s)
