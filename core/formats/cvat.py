"""CVAT for video 1.1. An event is a track whose shape appears on one frame."""

import json
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

import numpy as np
from defusedxml import ElementTree

from kibitz.core.errors import KibitzError
from kibitz.core.formats.label_choices import Reading
from kibitz.core.formats.label_rows import Row, Rows
from kibitz.core.formats.label_sides import WORDS
from kibitz.core.geometry import Point, Size, same_shape
from kibitz.core.media.frame_index import FrameIndex
from kibitz.core.project.events import NO_PLACE, Event
from kibitz.core.storage.text import read_bytes
from kibitz.core.tables.columns import Column
from kibitz.core.tables.sheet_cells import plain

ATTRIBUTES = ("side", "t", "placed", "extra")
"""What a track cannot say by itself: with these, a round trip changes nothing."""
UNSET = (None, "", "__undefined__")
DIRECTIONS = {
    *("left", "right", "top", "bottom", "up", "down", "near", "far", "front", "back"),
    *("north", "south", "east", "west", "centre", "center", "middle"),
}
USERS_OWN = "cvat_{}"
"""The key for a user's attribute that has the name of one of an event's."""


def read_cvat(reading: Reading) -> Rows:
    """Read a CVAT file's tracks as rows.

    Each time that a track comes into view is an event, at the middle of its shape.
    """
    path, size, rows, place = reading.path, reading.destination.frame_size, [], "its header"
    try:
        root = ElementTree.fromstring(read_bytes(path))
        if root.tag != "annotations" or root.find("image") is not None:
            raise ValueError('is not in the format "CVAT for video 1.1"')
        meta, tracks, first_frame = _own_task(root, reading)
        width, height = (
            int(meta.findtext(f".//original_size/{name}") or n)
            for name, n in zip(("width", "height"), size, strict=True)
        )
        with reading.destination.open_video() as video:
            index, shapes = video.index, (size, video.stored_size)  # CVAT leaves pixels oblong
        if min(width, height) < 1 or not any(same_shape((width, height), s) for s in shapes):
            raise ValueError(
                f"is for a {width}x{height} video, not one shaped like {size[0]}x{size[1]}"
            )
        for track in tracks:
            place = f"track {track.get('id')}"
            for shape in _appearances(track):
                x, y = _middle(shape)
                point_px = x * (size[0] / width), y * (size[1] / height)
                frame = int(shape.attrib["frame"]) - first_frame
                rows.append(_row(place, track, shape, frame, point_px, index))
    except ParseError as error:
        raise KibitzError(f"{path}: not XML: {error}") from None
    except KeyError as error:
        raise KibitzError(f"{path}, {place}: has no {error}") from None
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise KibitzError(f"{path}, {place}: {error}") from None
    rows = _with_users_side_aside(rows, reading)
    return Rows(
        path, list({name: None for row in rows for name in row.cells}), rows, is_chosen=True
    )


def format_cvat(events: Iterable[Event], index: FrameIndex, size: Size, name: str) -> str:
    events, count = list(events), len(index)
    root = Element("annotations")
    _texts(root, version="1.1")
    task = SubElement(SubElement(root, "meta"), "task")
    _texts(task, name=name, size=count, mode="interpolation", start_frame=0, stop_frame=count - 1)
    _texts(SubElement(task, "original_size"), width=size[0], height=size[1])
    labels = SubElement(task, "labels")
    for action_id in dict.fromkeys(event.action_id for event in events):
        _texts(label := SubElement(labels, "label"), name=action_id, type="points")
        attributes = SubElement(label, "attributes")
        for attribute in ATTRIBUTES:
            _texts(
                SubElement(attributes, "attribute"),
                name=attribute,
                mutable=False,
                input_type="text",
                default_value="",
                values="",
            )
    for number, event in enumerate(events):
        track = SubElement(root, "track", id=str(number), label=event.action_id, source="manual")
        frame, (x, y) = int(index.frames_at(np.array(event.t))), event.point_px or (0, 0)
        values = event.side, event.t, bool(event.point_px), json.dumps(event.extra)
        for outside in range(min(2, count - frame)):
            shape = SubElement(
                track,
                "points",
                frame=str(frame + outside),
                outside=str(outside),
                occluded="0",
                keyframe="1",
                points=f"{x},{y}",
            )
            for attribute, value in zip(ATTRIBUTES, values, strict=True):
                SubElement(shape, "attribute", name=attribute).text = str(value)
    indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + tostring(root, encoding="unicode") + "\n"


def _texts(parent: Element, **children: object) -> None:
    for tag, value in children.items():
        SubElement(parent, tag).text = str(value)


def _appearances(track: Element) -> Iterator[Element]:
    was_outside = True
    for shape in sorted(track.findall("*[@frame]"), key=lambda shape: int(shape.attrib["frame"])):
        is_outside = shape.get("outside") == "1"
        if was_outside and not is_outside:
            yield shape
        was_outside = is_outside


def _middle(shape: Element) -> Point:
    values = shape.attrib
    if "xtl" in values:
        pairs = [(values["xtl"], values["ytl"]), (values["xbr"], values["ybr"])]
        x, y = np.array(pairs, float).mean(axis=0)
    elif "cx" in values:
        x, y = values["cx"], values["cy"]
    else:
        parts = ";".join(each.attrib["points"] for each in shape.findall("points") or [shape])
        x, y = np.array([pair.split(",") for pair in parts.split(";")], float).mean(axis=0)
    return float(x), float(y)


def _own_task(root: Element, reading: Reading) -> tuple[Element, list[Element], int]:
    """Return what describes this recording's task, its tracks, and the number of its frame 0.

    A project's export numbers frames on from one task of a subset to the next.
    """
    tracks, tasks = root.findall("track"), root.findall("meta/project/tasks/task")
    if not tasks:
        is_ours = reading.chosen_parts([root.findtext("meta//source") or ""], "video")
        return (root, tracks, 0) if is_ours else (Element("meta"), [], 0)
    names = [task.findtext("source") or task.findtext("name") or "" for task in tasks]
    if len(set(names)) < len(names):
        names = [f"task {task.findtext('id')}: {n}" for task, n in zip(tasks, names, strict=True)]
    if not (chosen := reading.chosen_parts(names, "video")):
        return Element("meta"), [], 0
    number, first_frame = names.index(chosen[0]), 0
    for earlier in tasks[:number]:
        if earlier.findtext("subset") == tasks[number].findtext("subset"):
            step = int((earlier.findtext("frame_filter") or "").removeprefix("step=") or 1)
            first_frame += int(earlier.findtext("start_frame") or 0)
            first_frame += step * int(earlier.findtext("size") or 0)
    if len(tasks) > 1:
        tracks = [each for each in tracks if each.attrib["task_id"] == tasks[number].findtext("id")]
    return tasks[number], tracks, first_frame


def _with_users_side_aside(rows: list[Row], reading: Reading) -> list[Row]:
    """Return the rows with an attribute "side" moved to `extra`, if it does not say who moved.

    That is so if it gives a direction, or is always the same.
    """
    name = next((n for row in rows for n in row.cells if Column.named(n).stem == "side"), "")
    said = {plain(str(row.cells[name])) for row in rows if name in row.cells}
    is_asked_for = reading.choices.own or reading.choices.opponent
    if not said or said & WORDS.keys() or is_asked_for or (len(said) > 1 and said - DIRECTIONS):
        return rows
    reading.note(f'its attribute "{name}" is not own or opponent, so it is only kept as a key')

    def moved(row: Row) -> Row:
        cells = dict(row.cells)
        aside = {USERS_OWN.format("side"): cells.pop(name)} if name in cells else {}
        return Row(row.place, cells, {**row.extra, **aside})

    return list(map(moved, rows))


def _row(
    place: str, track: Element, shape: Element, frame: int, point_px: Point, index: FrameIndex
) -> Row:
    if not 0 <= frame < len(index):
        raise ValueError(f"frame {frame} is not among the video's {len(index)}")
    attributes = (*track.findall("attribute"), *shape.findall("attribute"))
    said = {each.attrib["name"]: each.text for each in attributes if each.text not in UNSET}
    t, extra = round(float(index.times_s[frame]), 6), {}
    if said.get("placed") in ("True", "False"):  # Kibitz wrote it
        if index.frames_at(np.array(exact_s := float(said.pop("t", t)))) == frame:
            t = exact_s  # it has not been moved in CVAT
        extra = {**json.loads(said.pop("extra", "{}"))}
        if said.pop("placed") == "False" and not any(point_px):
            point_px = NO_PLACE, NO_PLACE
    cells: dict[str, object] = {"t": t, "track label": track.attrib["label"]}
    cells["x (px)"], cells["y (px)"] = point_px
    for name, value in said.items():
        stem = Column.named(name).stem
        if stem in ("t", "x", "y", "label", "actionid"):
            extra[USERS_OWN.format(stem)] = value
        else:
            cells[name] = value
    return Row(place, cells, extra)
