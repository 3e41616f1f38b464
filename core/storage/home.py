"""The user's own folder: preferences, the log and plug-ins."""

import os
from pathlib import Path

from platformdirs import user_config_path


def home() -> Path:
    return chosen_home() or user_config_path("Kibitz", appauthor=False)


def chosen_home() -> Path | None:
    return Path(chosen) if (chosen := os.environ.get("KIBITZ_HOME")) else None
