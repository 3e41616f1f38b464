"""Edits that offer, accept and reject proposals."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random

from kibitz.core.errors import KibitzError
from kibitz.core.project import edits
from kibitz.core.project.events import BY_PLACING, BY_PROPOSAL, Event
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import LIKELY, UNKNOWN_ACTION, Proposal, not_among

PLACED_RECORDINGS = 4
APART_S = 1.5
"""A play with another this near is a poor one to ask about: both show in its loop."""


def fresh_proposals(project: Project, name: str, found: Iterable[Proposal]) -> list[Proposal]:
    """Return the proposals among `found` that are neither labelled nor rejected already."""
    rejected = [each.event for each in project.proposals.get(name, ()) if each.rejected]
    if (regions := project.regions_of(project.recording(name))) is None:
        return []
    return not_among(not_among(found, project.events[name], regions.board), rejected, regions.board)


def pending(project: Project, name: str) -> list[Proposal]:
    """Return a recording's unchecked proposals, in the order of checking.

    Those with no place come first, then the rest from the least sure, then the possible misses.
    """
    unchecked = (each for each in project.proposals.get(name, ()) if not each.rejected)
    return sorted(fresh_proposals(project, name, unchecked), key=_checking_order)


def offer(project: Project, name: str, found: Sequence[Proposal]) -> Project:
    """Replace a recording's unchecked proposals with `found`.

    Rejections stay. New cards become actions.
    """
    rejected = [each for each in project.proposals.get(name, ()) if each.rejected]
    fresh = fresh_proposals(project, name, found)
    cards = {each.event.action_id for each in fresh if each.is_likely} - {UNKNOWN_ACTION}
    return _with_proposals(edits.add_actions(project, cards), name, [*rejected, *fresh])


def accept(project: Project, name: str, accepted: Mapping[Proposal, Event]) -> Project:
    """Replace each accepted proposal with its event, which may have been corrected."""
    if any(event.action_id == UNKNOWN_ACTION for event in accepted.values()):
        raise KibitzError("this move's action is not known; press its key to accept it")
    kept = [each for each in project.proposals.get(name, ()) if each not in accepted]
    events = (
        replace(
            event, extra={"by": BY_PROPOSAL if event.point_px == p.event.point_px else BY_PLACING}
        )
        for p, event in accepted.items()
    )
    return edits.add_events(_with_proposals(project, name, kept), name, events)


def confident(project: Project, name: str, least: float = LIKELY) -> list[Proposal]:
    """Return a recording's proposals that can be accepted unseen."""
    sure = (each for each in pending(project, name) if each.confidence >= least)
    return [each for each in sure if each.event.action_id != UNKNOWN_ACTION]


def to_place(project: Project, count: int) -> list[tuple[str, Proposal]]:
    """Return some proposals with no place, and their recordings, for the user to click.

    The cards take turns, and the plays come from all over a few recordings.
    """
    unplaced = {
        name: [p for p in confident(project, name) if not p.event.point_px]
        for name in project.proposals
    }
    names = sorted(unplaced, key=lambda name: -len(unplaced[name]))[:PLACED_RECORDINGS]
    pool = [(name, proposal) for name in names for proposal in unplaced[name]]
    Random(0).shuffle(pool)

    def is_crowded(name: str, proposal: Proposal) -> bool:
        return sum(abs(each.event.t - proposal.event.t) < APART_S for each in unplaced[name]) > 1

    turns, seen = {}, Counter[str]()
    for each in sorted(pool, key=lambda each: is_crowded(*each)):
        turns[each] = seen[each[1].event.action_id]
        seen[each[1].event.action_id] += 1
    chosen = sorted(pool, key=lambda each: (is_crowded(*each), turns[each]))[:count]
    return sorted(chosen, key=lambda each: (each[0], each[1].event.t))


def accept_confident(project: Project, names: Iterable[str], least: float = LIKELY) -> Project:
    for name in list(names):
        project = accept(project, name, {p: p.event for p in confident(project, name, least)})
    return project


def reject(project: Project, name: str, rejected: Sequence[Proposal]) -> Project:
    proposals = project.proposals.get(name, ())
    return _with_proposals(
        project, name, [replace(p, rejected=True) if p in rejected else p for p in proposals]
    )


def _checking_order(proposal: Proposal) -> tuple[bool, bool, float]:
    is_placed, confidence = proposal.event.point_px is not None, proposal.confidence
    return (
        (False, is_placed, confidence * is_placed)
        if proposal.is_likely
        else (True, True, -confidence)
    )


def _with_proposals(project: Project, name: str, proposals: Iterable[Proposal]) -> Project:
    changed = {**project.proposals, name: tuple(sorted(proposals, key=lambda each: each.event.t))}
    return replace(project, proposals={key: value for key, value in changed.items() if value})
