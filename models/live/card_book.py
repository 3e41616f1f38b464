"""The cards met while labelling by playing, and which action each is."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from kibitz.core.arrays import Pixels
from kibitz.core.files import inside, write_atomically
from kibitz.core.formats.text import read_bytes
from kibitz.core.formats.typed_json import dump_typed, read_typed
from kibitz.core.media.state import SLOT_PX, shrink
from kibitz.core.media.writer import write_picture
from kibitz.core.project.project import Project
from kibitz.models.hand.cards import CardReader
from kibitz.models.hand.looks import SAME_UNNAMED, Looks

UNNAMED = "card_{}"


@dataclass(frozen=True)
class _Index:
    actions: tuple[str, ...] = ()
    """For N.png, from 1: the action's name when the card was first met."""
    format: int = 1


class CardBook:
    def __init__(self, project: Project) -> None:
        self._project, self._folder = project, inside(project.folder, "notes", "cards")
        path = self._folder / "cards.json"
        self._actions = list(read_typed(path, _Index, 1).actions) if path.exists() else []
        self._looks = [
            shrink(self._picture(n), (SLOT_PX, SLOT_PX)) for n in range(len(self._actions))
        ]

    def action_for(
        self, look: Pixels, picture: Pixels, known: tuple[CardReader, tuple[str, ...]] | None
    ) -> str:
        """By a run's `known` cards, or else by this book. A new look gets a name for now."""
        if known and (action := known[0].action_of(look)) >= 0:
            return self._project.current_id(known[1][action])
        if self._looks:
            likeness = Looks(look[None]).likeness(Looks(np.array(self._looks)))[0]
            if likeness.max() >= SAME_UNNAMED:
                return self._project.current_id(self._actions[int(likeness.argmax())])
        self._actions.append(self._project.unused_id(UNNAMED, taken=self._actions))
        self._looks.append(look)
        write_picture(self._path(len(self._actions) - 1), picture)
        write_atomically(self._folder / "cards.json", dump_typed(_Index(tuple(self._actions))))
        return self._actions[-1]

    def unnamed(self) -> dict[str, Pixels]:
        present = self._project.action_ids
        return {name: self._picture(n) for n, name in enumerate(self._actions) if name in present}

    def _path(self, number: int) -> Path:
        return self._folder / f"{number + 1}.png"

    def _picture(self, number: int) -> Pixels:
        """Blank if its file is gone or damaged, so that it matches nothing."""
        with contextlib.suppress(FileNotFoundError, cv2.error):
            data = np.frombuffer(read_bytes(self._path(number)), np.uint8)
            if (picture := cv2.imdecode(data, cv2.IMREAD_COLOR_RGB)) is not None:
                return picture
        return np.zeros((SLOT_PX, SLOT_PX, 3), np.uint8)
