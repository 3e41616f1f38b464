"""What the window remembers for this user, outside any project."""

import hashlib
from pathlib import Path

from PySide6.QtCore import QSettings

from kibitz.core.project.store import is_project
from kibitz.core.storage.home import home

MAX_RECENT = 8
SNAPS = "snap"


def log_path() -> Path:
    return home() / "kibitz.log"


def preferences() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)


def project_key(folder: Path, what: str) -> str:
    return f"{what}/{hashlib.sha256(bytes(folder)).hexdigest()[:16]}"


def recent_projects() -> list[Path]:
    names = str(preferences().value("recent", "")).splitlines()
    return [folder for folder in map(Path, names) if is_project(folder)]


def remember_project(folder: Path) -> None:
    folders = list(dict.fromkeys([folder, *recent_projects()]))[:MAX_RECENT]
    preferences().setValue("recent", "\n".join(map(str, folders)))
