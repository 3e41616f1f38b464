"""What a project remembers of its phases: the user's names, and how they were last found.

The phases themselves are not kept. A fit is repeatable, and quick once the frames have been read.
"""

from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from kibitz.core.errors import KibitzError
from kibitz.models.analyses.phases.naming import Name
from kibitz.models.analyses.phases.options import PhaseOptions
from kibitz.models.analyses.phases.workflow import PhaseResult

PANEL_ID = "phases"


@dataclass(frozen=True)
class Notes:
    """The user's names for phases, and the options that last found a project's phases."""

    names: tuple[Name, ...] = ()
    options: PhaseOptions | None = None
    """None until phases have been found in the project's recordings."""
    recording: str | None = None
    """None for all of them."""

    @classmethod
    def of(cls, data: dict[str, Any]) -> "Notes":
        try:
            return TypeAdapter(cls).validate_python(data)
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            raise KibitzError(f"notes/panels/{PANEL_ID}.json, {place}: {first['msg']}") from None

    def after(self, result: PhaseResult) -> "Notes":
        """Return the notes updated with a result.

        A file's names are kept too, but not its path, which is private.
        """
        if result.board is None:
            return replace(self, names=result.given_names)
        return Notes(result.given_names, result.options, result.recording)

    def data(self) -> dict[str, Any]:
        return dict(TypeAdapter(Notes).dump_python(self, mode="json"))
