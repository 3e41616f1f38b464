"""Actions, and the colour and key that a new one gets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.core.errors import KibitzError
from kibitz.core.project.events import NOOP
from kibitz.core.project.proposals import UNKNOWN_ACTION

MAX_ACTIONS = 200
MAX_NAME_LENGTH = 100
MAX_COST = 1_000_000
DIGIT_KEYS = "1234567890"
ACTION_KEYS = DIGIT_KEYS + "QWERTYIPSFGHKZXCVBM"
"""N, U, O, A, D, J and L are the labelling keys."""

# Okabe and Ito's colours, then some of Paul Tol's: apart for colour-blind eyes, on a dark ground.
COLOURS = (
    *("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#cc79a7", "#d55e00", "#3d8bd4"),
    *("#bbcc33", "#ee8866", "#99ddff", "#aa4499", "#44bb99", "#ffaabb", "#dddddd"),
)


@dataclass(frozen=True)
class Action:
    """A kind of move, with its colour and key in the palette."""

    id: str
    colour: str
    key: str = ""
    former_ids: tuple[str, ...] = ()
    """What it was called before, so that a run trained then still names it rightly."""
    cost: float | None = None
    """In the gauge's resource, if it is known."""

    def __post_init__(self) -> None:
        if (
            not 0 < len(self.id.strip()) <= MAX_NAME_LENGTH
            or self.id.upper() in (NOOP, UNKNOWN_ACTION)
            or re.search(r"[\x00-\x1f\ud800-\udfff]", self.id)
        ):
            raise KibitzError(
                f"an action's name has 1 to {MAX_NAME_LENGTH} characters,"
                f" and is not {NOOP} or {UNKNOWN_ACTION}"
            )
        if not re.fullmatch("#[0-9a-fA-F]{6}", self.colour):
            raise KibitzError(f"action {self.id!r}: the colour must look like #56b4e9")
        if not 0 <= (self.cost or 0) <= MAX_COST:
            raise KibitzError(f"action {self.id!r}: the cost must be 0 to {MAX_COST}")
        if self.key not in ("", *ACTION_KEYS):
            raise KibitzError(f"action {self.id!r}: the key must be one of {ACTION_KEYS}")


def new_action(action_id: str, palette: Sequence[Action]) -> Action:
    """Return an action with the least used colour and a free key: 3 for `action_3`, if it can."""
    taken = {action.key for action in palette}
    own_digit = re.findall(r"^action_([0-9])$", action_id)
    key = next((key for key in (*own_digit, *ACTION_KEYS) if key not in taken), "")
    colours = [action.colour for action in palette]
    return Action(action_id, min(COLOURS, key=colours.count), key)
