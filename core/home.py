"""The user's own folder: preferences, the log and plug-ins."""

import os
from pathlib import Path

from platformdirs import user_config_path


def home() -> Path:
    return Path(os.environ.get("KIBITZ_HOME") or user_config_path("Kibitz", appauthor=False))
