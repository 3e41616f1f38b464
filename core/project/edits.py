"""Every change to a project, as a function from one `Project` to the next.

`ProjectStore.apply` saves the result, and undoes it by saving the earlier value again.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any
from unicodedata import is_normalized, normalize

from kibitz.core.errors import KibitzError
from kibitz.core.geometry import Point, Regions
from kibitz.core.names import folded
from kibitz.core.project.coverage import ALWAYS, Span, subtract, union
from kibitz.core.project.events import NOOP, Event, Side
from kibitz.core.project.palette import Action, new_action
from kibitz.core.project.project import Project
from kibitz.core.project.proposals import Proposal
from kibitz.core.project.settings import GAME_FACTS, Recording, Value

Edit = Callable[[Project], Project]


def change_settings(project: Project, **changes: Any) -> Project:
    return replace(project, settings=replace(project.settings, **changes))


def set_value(project: Project, key: str, value: Value) -> Project:
    """Change what `Settings.value` gives for a key."""
    if key in GAME_FACTS:
        return change_settings(project, **{key: value})
    values = project.settings.plugins | {key: value}
    return change_settings(project, plugins={k: v for k, v in values.items() if v is not None})


def change_recording(project: Project, name: str, **changes: Any) -> Project:
    recordings = tuple(
        replace(each, **changes) if each.name == name else each
        for each in project.settings.recordings
    )
    return change_settings(project, recordings=recordings)


def add_recording(project: Project, recording: Recording) -> Project:
    regions = project.settings.regions
    if regions and regions.frame_size is None and recording.regions is None:
        regions = regions.on_frame(recording.frame_size)
    recordings = (*project.settings.recordings, recording)
    project = change_settings(project, recordings=recordings, regions=regions)
    return _with_events(project, recording.name, ())


def remove_recording(project: Project, name: str) -> Project:
    recordings = tuple(each for each in project.settings.recordings if each.name != name)
    events = {each.name: project.events[each.name] for each in recordings}
    proposals = {key: value for key, value in project.proposals.items() if key != name}
    return replace(
        change_settings(project, recordings=recordings), events=events, proposals=proposals
    )


def mark_regions(project: Project, name: str, regions: Regions, *, only_here: bool) -> Project:
    """Set the project's regions, or only this recording's if asked or if its shape differs."""
    shared = project.settings.regions
    other_shape = (
        shared and shared.frame_size and not shared.on_frame(project.recording(name).frame_size)
    )
    if only_here or other_shape:
        return change_recording(project, name, regions=regions)
    return change_settings(
        change_recording(project, name, regions=None), regions=regions, live_regions=None
    )


def mark_covered(project: Project, name: str, side: Side, spans: Iterable[Span] | None) -> Project:
    """Cover just these spans, whatever the labels. None goes back to following the labels."""
    marked = union(spans or ())
    cleared = [] if spans is None else subtract([ALWAYS], marked)
    return _with_marks(project, name, side, marked, cleared)


def cover(project: Project, name: str, side: Side, span: Span, *, is_covered: bool) -> Project:
    """Mark or clear one span. The rest of the side goes on as it was."""
    recording = project.recording(name)
    marked, cleared = (each.get(side, ()) for each in (recording.covered, recording.cleared))
    if is_covered:
        return _with_marks(project, name, side, union([*marked, span]), subtract(cleared, [span]))
    return _with_marks(project, name, side, subtract(marked, [span]), union([*cleared, span]))


def map_labels(
    project: Project,
    name: str,
    new_time: Callable[[float], float],
    new_point: Callable[[Point], Point] = lambda point_px: point_px,
) -> Project:
    """Carry a recording's events, proposals and spans over to another clock or picture."""

    def moved(event: Event) -> Event:
        x, y = new_point(event.point_px) if event.point_px else (event.x, event.y)
        return replace(event, t=new_time(event.t), x=x, y=y)

    def timed(spans: Iterable[Span]) -> tuple[Span, ...]:
        return tuple(union((new_time(start), new_time(end)) for start, end in spans))

    recording = project.recording(name)
    project = change_recording(
        project,
        name,
        matches=timed(recording.matches),
        unexplained=timed(recording.unexplained),
        covered={side: timed(spans) for side, spans in recording.covered.items()},
        cleared={side: timed(spans) for side, spans in recording.cleared.items()},
    )
    if proposals := [replace(p, event=moved(p.event)) for p in project.proposals.get(name, ())]:
        project = replace(project, proposals={**project.proposals, name: tuple(proposals)})
    return _with_events(project, name, map(moved, project.events[name]))


def mark_live_regions(project: Project, regions: Regions) -> Project:
    """Set the regions for live play.

    They become the project's own if it has no regions or no recordings to go by.
    """
    first = project.settings.regions is None or not project.settings.recordings
    return change_settings(project, **{"regions" if first else "live_regions": regions})


def add_events(project: Project, name: str, events: Iterable[Event]) -> Project:
    """Add events to a recording, skipping those that it has. New actions join the palette."""
    present = project.events[name]
    fresh = dict.fromkeys(spelt_alike(project, list(events)))
    times = {event.t for event in fresh}
    for event in present:
        if event.t in times:
            fresh.pop(event, None)
    if not fresh:
        return project
    project = add_actions(project, (event.action_id for event in fresh))
    return _with_events(project, name, (*present, *fresh))


def remove_events(project: Project, name: str, events: Iterable[Event]) -> Project:
    """Remove one copy of each given event, so that a duplicate can be thinned out."""
    kept = list(project.events[name])
    for event in events:
        try:
            del kept[kept.index(event, bisect_left(kept, event.t, key=attrgetter("t")))]
        except ValueError:
            raise KibitzError(
                f"{name}: the label at {event.t:.2f} s was changed outside Kibitz"
            ) from None
    return _with_events(project, name, kept)


def replace_events(
    project: Project, name: str, old: Sequence[Event], new: Sequence[Event]
) -> Project:
    """Replace a recording's `old` events with `new` ones.

    It is refused if two labels would become one, since one of them would be lost.
    """
    project, new = remove_events(project, name, old), spelt_alike(project, new)
    times_s = {event.t for event in new}
    twins = {event for event in project.events[name] if event.t in times_s} & {*new} - {*old}
    if twins or (len(new) == len(old) and len({*new}) < len({*old})):
        twin = next(iter(twins)) if twins else Counter(new).most_common(1)[0][0]
        raise KibitzError(f"{name}: that would make two labels one, at {twin.t:.2f} s")
    project = add_actions(project, (event.action_id for event in new))
    return _with_events(project, name, (*project.events[name], *new))


def add_action(project: Project, action: Action) -> Project:
    return change_settings(project, actions=(*project.settings.actions, action))


def add_actions(project: Project, action_ids: Iterable[str]) -> Project:
    for action_id in sorted(set(action_ids) - {NOOP, *project.action_ids}):
        project = add_action(project, new_action(action_id, project.settings.actions))
    return project


def change_action(project: Project, action_id: str, changed: Action) -> Project:
    """Replace an action with `changed`.

    A new name reaches every event; a key is taken from the action that had it.
    """
    if changed.id != action_id:
        changed = replace(changed, former_ids=(*changed.former_ids, action_id))

    def updated(action: Action) -> Action:
        if action.id == action_id:
            return changed
        return replace(action, key="") if action.key == changed.key else action

    project = change_settings(project, actions=tuple(map(updated, project.settings.actions)))
    return _relabel(project, action_id, changed.id)


def rename_action(project: Project, action_id: str, new_id: str) -> Project:
    """Rename an action. If there is one of the new name already, the two are merged into it."""
    actions = {action.id: action for action in project.settings.actions}
    old = actions[action_id]
    alike = (each for each in actions if normalize("NFKC", each) == normalize("NFKC", new_id))
    new_id = new_id if new_id in actions else next((n for n in alike if n != action_id), new_id)
    if new_id == action_id or new_id not in actions:
        return change_action(project, action_id, replace(old, id=new_id))
    kept = actions[new_id]
    merged = replace(kept, former_ids=(*kept.former_ids, *old.former_ids, action_id))
    project = remove_action(_relabel(project, action_id, new_id), action_id)
    return change_action(project, new_id, merged)


def remove_action(project: Project, action_id: str) -> Project:
    uses = sum(e.action_id == action_id for events in project.events.values() for e in events)
    if uses:
        raise KibitzError(f"{action_id!r} has {uses} label(s); relabel or delete them first")
    actions = tuple(action for action in project.settings.actions if action.id != action_id)
    return change_settings(project, actions=actions)


def spelt_alike(project: Project, events: Sequence[Event]) -> list[Event]:
    """Return the events with action names that look the same spelt one way.

    That is the palette's spelling, or else the commonest.
    """
    known, counts = project.action_ids, Counter(event.action_id for event in events)
    typed = sorted(counts, key=lambda name: (-counts[name], not is_normalized("NFKC", name)))
    spelling = {folded(name): name for name in reversed([*known, *typed])}
    return [
        e if e.action_id in known else replace(e, action_id=spelling[folded(e.action_id)])
        for e in events
    ]


def _with_marks(
    project: Project, name: str, side: Side, marked: Sequence[Span], cleared: Sequence[Span]
) -> Project:
    def changed(old: Mapping[Side, Sequence[Span]], new: Sequence[Span]) -> object:
        return {key: tuple(spans) for key, spans in {**old, side: new}.items() if spans}

    recording = project.recording(name)
    covered, cleared_now = changed(recording.covered, marked), changed(recording.cleared, cleared)
    return change_recording(project, name, covered=covered, cleared=cleared_now)


def _relabel(project: Project, old_id: str, new_id: str) -> Project:
    def relabelled(proposal: Proposal) -> Proposal:
        is_old = proposal.event.action_id == old_id
        return (
            replace(proposal, event=replace(proposal.event, action_id=new_id))
            if is_old
            else proposal
        )

    proposals = {name: tuple(map(relabelled, each)) for name, each in project.proposals.items()}
    project = replace(project, proposals=proposals)
    for name, events in project.events.items():
        if old_id != new_id and any(event.action_id == old_id for event in events):
            changed = (replace(e, action_id=new_id) if e.action_id == old_id else e for e in events)
            project = _with_events(project, name, changed)
    return project


def _with_events(project: Project, name: str, events: Iterable[Event]) -> Project:
    ordered = tuple(sorted(events, key=attrgetter("t")))
    return replace(project, events={**project.events, name: ordered})
