"""A project's matches and cards, and the live game's, in the opponent model's terms."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from operator import attrgetter
from typing import Any

from pydantic import TypeAdapter, ValidationError

from kibitz.core.errors import KibitzError
from kibitz.core.formats.card_table import UNLISTED, CardTable
from kibitz.core.formats.placements import OPPONENT, OWN, MatchLog, Placement
from kibitz.core.project import edits
from kibitz.core.project.coverage import MAX_GAP_S
from kibitz.core.project.events import Event, Side
from kibitz.core.project.geometry import Regions
from kibitz.core.project.panel_notes import read_notes
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import UNKNOWN_ACTION, Proposal
from kibitz.core.project.settings import Recording

NOTES = "opponent"
MIN_MENU_S = 4.0
ECHO_S = 1.0
"""A lingering effect can be spotted twice within this time."""
OPENING_S = 5.0
"""Live, a match is taken to have begun this long before its first move."""


@dataclass(frozen=True)
class Moment:
    """A match so far."""

    start_s: float
    t: float
    events: Sequence[Event]
    regions: Regions | None

    @property
    def plays(self) -> tuple[Placement, ...]:
        return tuple(self._placement(event) for event in self.events if event.is_move)

    def _placement(self, event: Event) -> Placement:
        point_px, board = event.point_px, self.regions and self.regions.board
        return Placement(
            event.t - self.start_s,
            OWN if event.side is Side.OWN else OPPONENT,
            None if event.action_id == UNKNOWN_ACTION else event.action_id,
            board.to_unit(point_px) if board and point_px and board.contains(point_px) else None,
        )


def moment_in(project: Project, recording: Recording, t: float) -> Moment | None:
    """With the moves up to `t`. None between matches."""
    start_s = next((a for a, b in reversed(recording.match_spans) if a <= t <= b), None)
    return None if start_s is None else _between(project, recording, start_s, t)


def logs_of(project: Project, recording: Recording) -> list[MatchLog]:
    """One for each match."""
    return [
        MatchLog(recording.name, _between(project, recording, *span).plays)
        for span in recording.match_spans
    ]


def logs_apart_from(project: Project, recording: Recording | None) -> list[MatchLog]:
    name = recording and recording.name
    others = (each for each in project.settings.recordings if each.name != name)
    return [log for each in others for log in logs_of(project, each) if log.plays]


def _between(project: Project, recording: Recording, start_s: float, end_s: float) -> Moment:
    events, time = project.events[recording.name], attrgetter("t")
    within = events[bisect_left(events, start_s, key=time) : bisect_right(events, end_s, key=time)]
    return Moment(start_s, end_s, within, project.regions_of(recording))


class LiveMatch:
    """Tells the present match's moves from the rest. A menu or a long silence ends a match."""

    def __init__(self) -> None:
        self._since_s = self._in_play_s = -math.inf

    def restart(self, t: float) -> None:
        self._since_s = t

    def see(self, t: float, *, in_play: bool) -> None:
        if in_play:
            if t - self._in_play_s >= MIN_MENU_S:
                self._since_s = max(self._since_s, self._in_play_s)
            self._in_play_s = t

    def moment(self, proposals: Iterable[Proposal], regions: Regions | None, t: float) -> Moment:
        """Doubtful moves are left out: the cycle shows up those that were real."""
        moves = (each.event for each in proposals if each.is_likely)
        events: list[Event] = []
        for event in sorted(moves, key=attrgetter("t"))[::-1]:
            if event.t <= self._since_s or (events[-1].t if events else t) - event.t > MAX_GAP_S:
                break
            if events and _is_echo(events[-1], event):
                events.pop()
            events.append(event)
        return Moment(events[-1].t - OPENING_S if events else t, t, events[::-1], regions)


def _is_echo(later: Event, event: Event) -> bool:
    return later.t - event.t < ECHO_S and (later.side, later.action_id) == (
        event.side,
        event.action_id,
    )


def as_notes(table: CardTable) -> dict[str, Any]:
    """The table itself is kept, and not its path, so that the project can be moved."""
    return asdict(table)


def table_of(project: Project) -> CardTable:
    try:
        return TypeAdapter(CardTable).validate_python(read_notes(project.folder, NOTES))
    except ValidationError:
        raise KibitzError(
            f"{project.folder}: the card table in its notes is damaged; choose one again"
        ) from None


def cards_of(project: Project, table: CardTable | None = None) -> CardTable:
    """The palette's actions, as `table` or the project's own has them. Their own costs win."""
    table, cards = table or table_of(project), []
    for action in project.settings.actions:
        listed = (table[name] for name in (action.id, *action.former_ids))
        card = next((each for each in listed if each.names), UNLISTED)
        cost = card.cost if action.cost is None else action.cost
        cards.append(replace(card, names=(action.id,), cost=cost))
    return CardTable(tuple(cards))


def fill_palette(project: Project, table: CardTable, *, add_cards: bool) -> Project:
    """An edit. Actions that have no cost get the table's; its other cards may join them."""
    if add_cards:
        present = {table[action_id].names for action_id in project.action_ids}
        absent = (card.names[0] for card in table.cards if card.names not in present)
        project = edits.add_actions(project, absent)
    cards = cards_of(project, table)
    actions = tuple(replace(each, cost=cards[each.id].cost) for each in project.settings.actions)
    return edits.change_settings(project, actions=actions)
