"""Asking where to save an export, without letting it replace a project's own file."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from kibitz.app.widgets.basic import confirmed
from kibitz.core.errors import KibitzError
from kibitz.core.storage.files import refuse_to_overwrite


@dataclass(frozen=True)
class SaveDialog:
    parent: QWidget
    project_folder: Path
    on_refusal: Callable[[str], object]

    def choose(self, name: str) -> Path | None:
        """Return the path that the user chooses, with the suffix of the suggested `name`."""
        suggested = self.project_folder / name
        pattern = f"*{suggested.suffix}"
        typed = QFileDialog.getSaveFileName(self.parent, "Export", str(suggested), pattern)[0]
        return self.checked(typed, suggested.suffix) if typed else None

    def checked(self, typed: str, suffix: str) -> Path | None:
        """Return a typed name with its suffix, if it may be written.

        Qt's dialog has asked about replacing only the name as it was typed.
        """
        target = Path(typed if typed.lower().endswith(suffix) else typed + suffix)
        try:
            refuse_to_overwrite(self.project_folder, target)
        except KibitzError as error:
            self.on_refusal(str(error))
            return None
        unasked = target != Path(typed) and target.exists()
        return None if unasked and not confirmed(self.parent, f"Replace {target}?") else target
