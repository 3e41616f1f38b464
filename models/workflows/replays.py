"""A project's matches in the terms of its game's rules."""

from dataclasses import dataclass
from typing import Any

from kibitz.core.errors import KibitzError
from kibitz.core.project.events import Side
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.core.rules import Play, RecordedRules, load_rules


@dataclass(frozen=True)
class Match:
    recording: str
    start_s: float
    end_s: float
    plays: tuple[Play, ...]
    """Their times are from `start_s`."""

    @property
    def has_both_sides(self) -> bool:
        return len({play.side for play in self.plays}) == len(Side)


def rules_of(project: Project) -> RecordedRules[Any]:
    if not project.settings.rules:
        raise KibitzError(f"{project.folder}: its settings name no rules plug-in")
    return load_rules(project.settings.rules)


def matches_in(project: Project, recording: Recording) -> list[Match]:
    if not (regions := project.regions_of(recording)):
        return []

    def plays(start_s: float, end_s: float) -> tuple[Play, ...]:
        return tuple(
            Play(
                round(event.t - start_s, 6),
                list(Side).index(event.side),
                event.action_id,
                regions.board.to_unit(event.point_px) if event.point_px else None,
                event.extra,
            )
            for event in project.events[recording.name]
            if event.is_move and start_s <= event.t <= end_s
        )

    return [Match(recording.name, *span, plays(*span)) for span in recording.match_spans]


def match_at(project: Project, recording: Recording, t: float) -> Match:
    """One that can be replayed."""
    match = next((m for m in matches_in(project, recording) if m.start_s <= t <= m.end_s), None)
    if match is None:
        raise KibitzError(f"{recording.name}: no match is being played at {t:.1f} s")
    if not match.has_both_sides:
        raise KibitzError(f"{recording.name}: label both sides' moves, so that it can be replayed")
    return match
