"""Edits that offer, accept and reject proposals."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from kibitz.core.errors import KibitzError
from kibitz.core.project import edits
from kibitz.core.project.events import Event
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import UNKNOWN_ACTION, Proposal, not_among


def fresh_proposals(project: Project, name: str, found: Iterable[Proposal]) -> list[Proposal]:
    """Those that are neither labelled nor rejected already."""
    rejected = [each.event for each in project.proposals.get(name, ()) if each.rejected]
    if (regions := project.regions_of(project.recording(name))) is None:
        return []
    return not_among(not_among(found, project.events[name], regions.board), rejected, regions.board)


def pending(project: Project, name: str) -> list[Proposal]:
    """In the order of checking: the likely ones by time, then the possible misses."""
    unchecked = (each for each in project.proposals.get(name, ()) if not each.rejected)
    return sorted(fresh_proposals(project, name, unchecked), key=lambda each: not each.is_likely)


def offer(project: Project, name: str, found: Sequence[Proposal]) -> Project:
    """They take the place of those still unchecked. Rejections stay."""
    rejected = [each for each in project.proposals.get(name, ()) if each.rejected]
    return _with_proposals(project, name, [*rejected, *fresh_proposals(project, name, found)])


def accept(project: Project, name: str, accepted: Mapping[Proposal, Event]) -> Project:
    """Each becomes its event, which may have been corrected."""
    if any(event.action_id == UNKNOWN_ACTION for event in accepted.values()):
        raise KibitzError("this move's action is not known; press its key to accept it")
    kept = [each for each in project.proposals.get(name, ()) if each not in accepted]
    return edits.add_events(_with_proposals(project, name, kept), name, accepted.values())


def reject(project: Project, name: str, rejected: Sequence[Proposal]) -> Project:
    proposals = project.proposals.get(name, ())
    return _with_proposals(
        project, name, [replace(p, rejected=True) if p in rejected else p for p in proposals]
    )


def _with_proposals(project: Project, name: str, proposals: Iterable[Proposal]) -> Project:
    changed = {**project.proposals, name: tuple(sorted(proposals, key=lambda each: each.event.t))}
    return replace(project, proposals={key: value for key, value in changed.items() if value})
