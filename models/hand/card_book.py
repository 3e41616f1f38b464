"""The pictures of a project's cards, and which action each is."""

import contextlib
import re
import threading
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from kibitz.core.arrays import Floats, Pixels
from kibitz.core.media.state import SLOT_PX, shrink
from kibitz.core.media.writer import write_picture
from kibitz.core.project.project import Project
from kibitz.core.storage.files import inside, write_atomically
from kibitz.core.storage.text import read_bytes
from kibitz.core.storage.typed_json import dump_typed, read_typed
from kibitz.models.hand.cards import RISE_PX
from kibitz.models.hand.looks import GREY_COLOUR, RISES_PX, SAME_UNNAMED, Looks

UNNAMED = "card_{}"
GREY_SHARE = 0.4
"""A picture with less than this share of another's colour may be that one greyed out."""
ALLOWANCE = 0.1
"""How much less like itself a card may be when it is greyed out or raised."""
_WRITING = threading.Lock()
"""Jobs side by side each have a book, so each reads it afresh before it writes."""


@dataclass(frozen=True)
class _Index:
    actions: tuple[str, ...] = ()
    """For N.png, from 1: the action's name when it was last noted."""
    format: int = 1


def is_unnamed(action_id: str) -> bool:
    return bool(re.fullmatch(UNNAMED.format(r"\d+"), action_id))


class CardBook:
    """The project's numbered card pictures and the action of each, kept in `notes/cards`."""

    def __init__(self, project: Project) -> None:
        self._project, self._folder = project, inside(project.folder, "notes", "cards")
        self._load()

    def find(self, look: Pixels) -> int | None:
        """Return the number of the card that a slot shows; None if it is new."""
        likeness = self.likeness(look)
        return int(likeness.argmax()) if likeness.max(initial=0) >= SAME_UNNAMED else None

    def action_of(self, number: int) -> str:
        return self._project.current_id(self._actions[number])

    def numbers_of(self, action_id: str) -> list[int]:
        return [n for n in range(len(self._actions)) if self.action_of(n) == action_id]

    def pictures(self) -> dict[str, Pixels]:
        """Return a picture for each of the project's actions that has any."""
        found = {self.action_of(n): each for n, each in reversed(list(enumerate(self._pictures)))}
        return {name: found[name] for name in self._project.action_ids if name in found}

    def add(self, picture: Pixels) -> int:
        """Add a card under a provisional name, and return its number."""
        with _WRITING:
            self._load()
            write_picture(self._path(len(self._actions)), picture)
            self._save([*self._actions, self.unused_name()])
            self._load()
        return len(self._actions) - 1

    def is_greyer(self, number: int, look: Pixels) -> bool:
        """Return whether a card's picture is greyed out beside this look of it."""
        colour = Looks(look[None]).colourfulness[0]
        return bool(self._looks.colourfulness[number] < GREY_SHARE * colour > GREY_COLOUR)

    def repaint(self, number: int, picture: Pixels) -> None:
        with _WRITING:
            write_picture(self._path(number), picture)
            self._load()

    def name(self, number: int, action_id: str) -> None:
        if self.action_of(number) != action_id:
            with _WRITING:
                self._load()
                self._save([action_id if n == number else a for n, a in enumerate(self._actions)])

    def unused_name(self) -> str:
        return self._project.unused_id(UNNAMED, taken=self._actions)

    def likeness(self, look: Pixels) -> Floats:
        """Return a look's likeness to each card.

        Either picture may be of the card raised, so each is posed in turn.
        """
        if not self._pictures:
            return np.zeros(0)
        seen, known = Looks(look[None]), self._looks
        (forth, forth_poses), (back, back_poses) = seen.match(known), known.match(seen)
        likeness = np.maximum(forth[0], back[:, 0])
        poses = np.where(forth[0] >= back[:, 0], forth_poses[0], back_poses[:, 0])
        fewer, more = np.sort([seen.colourfulness.repeat(len(known)), known.colourfulness], axis=0)
        is_altered = (fewer < GREY_SHARE * more) | (RISES_PX[poses] >= RISE_PX)
        return np.asarray(likeness + ALLOWANCE * (is_altered & (likeness < SAME_UNNAMED)))

    def _load(self) -> None:
        path = self._folder / "cards.json"
        self._actions = list(read_typed(path, _Index, 1).actions) if path.exists() else []
        self._pictures = [self._read(number) for number in range(len(self._actions))]
        self._looks = _looks_of(self._pictures)

    def _save(self, actions: list[str]) -> None:
        write_atomically(self._folder / "cards.json", dump_typed(_Index(tuple(actions))))
        self._actions = actions

    def _path(self, number: int) -> Path:
        return self._folder / f"{number + 1}.png"

    def _read(self, number: int) -> Pixels:
        """Return a card's picture; if its file is gone or damaged, a blank that matches nothing."""
        with contextlib.suppress(FileNotFoundError, cv2.error):
            data = np.frombuffer(read_bytes(self._path(number)), np.uint8)
            if (picture := cv2.imdecode(data, cv2.IMREAD_COLOR_RGB)) is not None:
                return picture
        return np.zeros((SLOT_PX, SLOT_PX, 3), np.uint8)


def _looks_of(pictures: list[Pixels]) -> Looks:
    return Looks(np.array([shrink(each, (SLOT_PX, SLOT_PX)) for each in pictures]))
