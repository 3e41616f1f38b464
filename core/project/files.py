"""Which file holds what part of a project."""

from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.formats.jsonl import format_events, format_proposals, read_events, read_proposals
from kibitz.core.formats.typed_json import dump_typed, read_typed
from kibitz.core.project import edits
from kibitz.core.project.project import Project
from kibitz.core.project.settings import FORMAT_VERSION, Settings

SETTINGS_FILE = "kibitz.json"
EVENTS, PROPOSALS = "events/{}.jsonl", "notes/proposals/{}.jsonl"

Stamps = dict[Path, tuple[int, int, int]]


def stamp(folder: Path) -> Stamps:
    """It differs after any change to the project's files."""
    paths = (
        folder / SETTINGS_FILE,
        *folder.glob(EVENTS.format("*")),
        *folder.glob(PROPOSALS.format("*")),
    )
    stats = {path: path.stat() for path in paths}
    return {path: (stat.st_mtime_ns, stat.st_size, stat.st_ino) for path, stat in stats.items()}


def read(folder: Path) -> Project:
    settings = read_typed(folder / SETTINGS_FILE, Settings, FORMAT_VERSION)
    events, proposals = {}, {}
    for name in (recording.name for recording in settings.recordings):
        path = folder / EVENTS.format(name)
        events[name] = read_events(path) if path.exists() else ()
        if (path := folder / PROPOSALS.format(name)).exists():
            proposals[name] = read_proposals(path)
    used = (event.action_id for each in events.values() for event in each)
    return edits.add_actions(Project(folder, settings, events, proposals), used)


def changes(old: Project, new: Project) -> dict[str, bytes | None]:
    """The new contents of each file that differs; None for one to delete."""
    texts: dict[str, str | None] = {
        EVENTS.format(n): None for n in old.events.keys() - new.events.keys()
    }
    texts |= {PROPOSALS.format(name): None for name in old.proposals.keys() - new.proposals.keys()}
    for name, events in new.events.items():
        path = old.folder / EVENTS.format(name)
        # A new recording's events file may be there already, put in place by hand.
        if name not in old.events and path.exists() and not set(read_events(path)) <= set(events):
            raise KibitzError(
                f"{path}: has labels that would be lost; move it beside the video first"
            )
        if events is not old.events.get(name) and events != old.events.get(name):
            texts[EVENTS.format(name)] = format_events(events)
    for name, proposals in new.proposals.items():
        if proposals != old.proposals.get(name):
            texts[PROPOSALS.format(name)] = format_proposals(proposals)
    files = {
        name: None if text is None else text.encode(errors="backslashreplace")
        for name, text in texts.items()
    }
    return (
        files
        if new.settings == old.settings
        else {**files, SETTINGS_FILE: dump_typed(new.settings)}
    )
