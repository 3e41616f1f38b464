"""Which file holds what part of a project."""

import json
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.names import as_on_disk
from kibitz.core.project import edits
from kibitz.core.project.events import Event
from kibitz.core.project.jsonl import (
    format_events,
    format_proposals,
    numbered_events,
    parse_event,
    read_events,
    read_proposals,
)
from kibitz.core.project.project import Project
from kibitz.core.project.settings import FORMAT_VERSION, Settings
from kibitz.core.storage.text import MAX_FILE_BYTES
from kibitz.core.storage.typed_json import dump_typed, parse_typed, read_typed

SETTINGS_FILE = "kibitz.json"
EVENTS, PROPOSALS = "events/{}.jsonl", "notes/proposals/{}.jsonl"

Stamps = dict[Path, tuple[int, int, int]]


def stamp(folder: Path) -> Stamps:
    """Return the time, size and inode of the project's files, which differ after any change."""
    paths = (
        folder / SETTINGS_FILE,
        *folder.glob("events/[!.]*"),
        *folder.glob("notes/proposals/[!.]*"),
    )
    stats = {}
    for path in paths:
        with suppress(FileNotFoundError):  # just deleted, or a text editor's lock: a dangling link
            stats[path] = path.stat()
    return {path: (stat.st_mtime_ns, stat.st_size, stat.st_ino) for path, stat in stats.items()}


def read(folder: Path) -> Project:
    """Return the project as its files have it, in whichever format that is."""
    settings = read_typed(folder / SETTINGS_FILE, Settings, FORMAT_VERSION)
    paths = {each.name: folder / _file(folder, EVENTS, each.name) for each in settings.recordings}
    project, events, proposals = Project(folder, settings), {}, {}
    for name, path in paths.items():
        if not path.exists():
            raise KibitzError(_missing(name, path, paths.values()))
        events[name] = read_events(path)
        project = _with_actions_of(project, path, events[name])
        if (path := folder / _file(folder, PROPOSALS, name)).exists():
            proposals[name] = read_proposals(path)
    return replace(project, events=events, proposals=proposals)


def changes(old: Project, new: Project) -> dict[str, bytes | None]:
    """Return the new contents of each file that differs; None for one to delete."""
    file = partial(_file, old.folder)
    texts: dict[str, str | None] = {file(EVENTS, n): None for n in old.events.keys() - new.events}
    texts |= {file(PROPOSALS, name): None for name in old.proposals.keys() - new.proposals}
    for name, events in new.events.items():
        if name not in old.events:  # its file may be there already, put in place by hand
            path = old.folder / file(EVENTS, name)
            if path.exists() and not set(read_events(path)) <= set(events):
                raise KibitzError(
                    f"{path}: has labels that would be lost; move it beside the video first"
                )
        elif same_labels(events, old.events[name]):
            continue
        _require_readable(name, events, old.events.get(name, ()))
        texts[file(EVENTS, name)] = format_events(events)
    for name, proposals in new.proposals.items():
        if proposals != old.proposals.get(name):
            texts[file(PROPOSALS, name)] = format_proposals(proposals)
    files = {
        name: None if text is None else text.encode(errors="backslashreplace")
        for name, text in texts.items()
    }
    if new.settings != old.settings:
        files[SETTINGS_FILE] = settings_bytes(old.folder, new.settings)
    for name, data in files.items():
        if data and len(data) > MAX_FILE_BYTES:  # the project would never open again
            raise KibitzError(
                f"{old.folder / name}: would be larger than the limit of {MAX_FILE_BYTES >> 20} MB"
            )
    return files


def same_labels(one: Sequence[Event], other: Sequence[Event]) -> bool:
    """Return whether two lists of events are equal. Unlike `==`, this counts their extra keys."""
    return one is other or (one == other and format_events(one) == format_events(other))


def settings_bytes(folder: Path, settings: Settings) -> bytes:
    """Return kibitz.json. Values that could not be read back are refused."""
    try:
        data = dump_typed(settings)
    except ValueError as error:
        raise KibitzError(f"{folder}: a setting is of the wrong kind: {error}") from None
    parse_typed(folder / SETTINGS_FILE, data, Settings, FORMAT_VERSION)
    return data


def _file(folder: Path, pattern: str, name: str) -> str:
    return as_on_disk(folder / pattern.format(name)).relative_to(folder).as_posix()


def _missing(name: str, path: Path, claimed: Collection[Path]) -> str:
    """Return the message for a missing events file.

    It names stray files, since unzipping on another system can garble a name.
    """
    strays = [each.name for each in path.parent.glob("[!.]*") if each not in claimed]
    cure = f"if they are in {' or '.join(map(ascii, strays[:3]))}, rename that" if strays else ""
    return (
        f"{path}: is missing, with the labels of {name!r}; {cure or 'put it back'},"
        " or make an empty file of this name to go on without them"
    )


def _with_actions_of(project: Project, path: Path, events: Sequence[Event]) -> Project:
    """Add the events' actions to the palette, which may lack those of a file edited by hand."""
    try:
        return edits.add_actions(project, (event.action_id for event in events))
    except KibitzError:
        for line, event in numbered_events(path):
            try:
                project = edits.add_actions(project, [event.action_id])
            except KibitzError as error:
                raise KibitzError(f"{path}, line {line}: {error}") from None
        raise


def _require_readable(name: str, events: Sequence[Event], before: Sequence[Event]) -> None:
    """Refuse new events that could not be read back.

    An edit may come from a plug-in, and one bad line would keep the project from opening.
    """
    known = set(map(id, before))
    try:
        for event in (each for each in events if id(each) not in known):
            parse_event(json.loads(event.line))
    except (ValueError, TypeError) as error:
        raise KibitzError(f"{name}: a label cannot be saved: {error}") from None
