"""CVAT for video 1.1. An event is a track whose shape appears on one frame."""

import json
from collections.abc import Iterable, Iterator
from operator import attrgetter
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

import numpy as np
from defusedxml import ElementTree

from kibitz.core.errors import KibitzError
from kibitz.core.formats.jsonl import parse_event
from kibitz.core.formats.text import read_bytes
from kibitz.core.media.frame_index import FrameIndex
from kibitz.core.project.events import Event
from kibitz.core.project.geometry import Point, Size, same_shape

ATTRIBUTES = ("side", "t", "placed", "extra")
"""What a track cannot say by itself: with these, a round trip changes nothing."""


def read_cvat(path: Path, index: FrameIndex, size: Size) -> tuple[Event, ...]:
    """Each time that a track comes into view is an event, at the middle of its shape."""
    events, place = [], "its header"
    try:
        root = ElementTree.fromstring(read_bytes(path))
        if root.tag != "annotations" or root.find("image") is not None:
            raise ValueError('is not in the format "CVAT for video 1.1"')
        width, height = (
            int(root.findtext(f"meta//original_size/{name}") or n)
            for name, n in zip(("width", "height"), size, strict=True)
        )
        if min(width, height) < 1 or not same_shape((width, height), size):
            raise ValueError(
                f"is for a {width}x{height} video, not one shaped like {size[0]}x{size[1]}"
            )
        for track in root.findall("track"):
            place = f"track {track.get('id')}"
            for shape in _appearances(track):
                x, y = _middle(shape)
                events.append(
                    _event(track, shape, (x * (size[0] / width), y * (size[1] / height)), index)
                )
    except ParseError as error:
        raise KibitzError(f"{path}: not XML: {error}") from None
    except KeyError as error:
        raise KibitzError(f"{path}, {place}: has no {error}") from None
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise KibitzError(f"{path}, {place}: {error}") from None
    return tuple(sorted(events, key=attrgetter("t")))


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


def _event(track: Element, shape: Element, point_px: Point, index: FrameIndex) -> Event:
    frame = int(shape.attrib["frame"])
    if not 0 <= frame < len(index):
        raise ValueError(f"frame {frame} is not among the video's {len(index)}")
    said = {each.get("name"): each.text for each in shape.findall("attribute")}
    t = float(said.get("t") or -1)
    if t < 0 or index.frames_at(np.array(t)) != frame:  # it has been moved in CVAT
        t = round(float(index.times_s[frame]), 6)
    record = {
        **json.loads(said.get("extra") or "{}"),
        "t": t,
        "action_id": track.attrib["label"],
        "side": said.get("side"),
    }
    if said.get("placed") != "False" or any(point_px):
        record["x"], record["y"] = point_px
    return parse_event(record)
