"""A project's matches in the terms of its game's rules."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from kibitz.core.errors import KibitzError
from kibitz.core.project.events import Side
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.core.rules import Play, RecordedRules, load_rules
from kibitz.models.analyses.plays import plays_of


@dataclass(frozen=True)
class Match:
    """A match's plays, as far as both sides are labelled.

    Past that, no label does not mean no move.
    """

    recording: str
    start_s: float
    end_s: float
    plays: tuple[Play, ...]
    """Their times are from `start_s`."""
    former_ids: Mapping[str, tuple[str, ...]]

    @property
    def has_both_sides(self) -> bool:
        return len({play.side for play in self.plays}) == len(Side)

    def plays_under(self, rules: RecordedRules[Any]) -> list[Play]:
        """Return the plays with each action called as the rules call it, even if it was renamed."""
        known = {action_id.casefold(): action_id for action_id in rules.action_ids}

        def named(action_id: str) -> str:
            names = (name.casefold() for name in (action_id, *self.former_ids.get(action_id, ())))
            return next((known[name] for name in names if name in known), action_id)

        return [replace(play, action_id=named(play.action_id)) for play in self.plays]


def rules_of(project: Project) -> RecordedRules[Any]:
    if not project.settings.rules:
        raise KibitzError(f"{project.folder}: its settings name no rules plug-in")
    return load_rules(project.settings.rules)


def matches_in(project: Project, recording: Recording) -> list[Match]:
    return [_match(project, recording, *span) for span in recording.match_spans]


def match_at(project: Project, recording: Recording, t: float) -> Match:
    """Return the match at `t`, or raise if it cannot be replayed that far."""
    span = next((each for each in recording.match_spans if each[0] <= t <= each[1]), None)
    if span is None:
        raise KibitzError(f"{recording.name}: no match is being played at {t:.1f} s")
    if not (match := _match(project, recording, *span)).has_both_sides:
        raise KibitzError(f"{recording.name}: label both sides' moves, so that it can be replayed")
    if t > match.end_s:
        raise KibitzError(
            f"{recording.name}: both sides are labelled only as far as {match.end_s:.0f} s;"
            " label on, check the proposals there, or mark it as covered"
        )
    return match


def _match(project: Project, recording: Recording, start_s: float, end_s: float) -> Match:
    end_s = min(end_s, *(project.labelled_until(recording, side, start_s) for side in Side))
    events = (each for each in project.events[recording.name] if start_s <= each.t <= end_s)
    plays = plays_of(events, start_s, project.regions_of(recording))
    former_ids = {each.id: each.former_ids for each in project.settings.actions if each.former_ids}
    return Match(recording.name, start_s, end_s, plays, former_ids)
