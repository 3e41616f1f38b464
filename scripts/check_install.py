"""Installs the last commit as a user would, from a wheel and from a git URL, and tries it.

Each goes in a clean environment outside the checkout, with no constraints. It takes some minutes.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from start import PYTHON, QT_PACKAGES, ROOT, VENV, install_system_packages

CONTENTS = """
import json
from importlib.metadata import entry_points
from importlib.resources import files

groups = entry_points(group="kibitz.panels"), entry_points(group="kibitz.rules")
loaded = [each.name for group in groups for each in group if each.load()]
print(json.dumps(loaded + [each.name for each in files("kibitz.assets").iterdir()]))
"""
PLUGINS = {"formation", "phases", "opponent", "lookahead", "duel"}


def run(folder: Path, *command: object) -> bytes:
    print("$", *command, flush=True)
    environment = {**os.environ, "KIBITZ_HOME": str(folder / "home")}
    return subprocess.check_output([str(each) for each in command], cwd=folder, env=environment)


def check(folder: Path, requirement: object, assets: set[str]) -> None:
    folder.mkdir()
    python = folder / PYTHON.relative_to(VENV)
    kibitz, video = python.with_stem("kibitz"), "demo/videos/duel-1.mp4"
    run(folder, sys.executable, "-m", "venv", folder)
    run(folder, python, "-m", "pip", "install", "-q", requirement)
    missing = (PLUGINS | assets) - set(json.loads(run(folder, python, "-c", CONTENTS)))
    assert not missing, missing
    run(folder, kibitz, "demo", "demo", "--no-window", "--matches", 3)
    predict = kibitz, "predict", "demo", video, "--at", 20
    assert json.loads(run(folder, *predict))["suggestions"]
    run(folder, *predict, "--overlay", "x.png")
    assert (folder / "x.png").read_bytes().startswith(b"\x89PNG")
    found = json.loads(run(folder, kibitz, "lookahead", "demo", "duel-1", "--at", 20, "--json"))
    assert found["candidates"][0]["visits"]


def main() -> None:
    install_system_packages(QT_PACKAGES.split())
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        run(folder, "git", "clone", "-q", ROOT, "source")  # since a build litters its source
        run(folder, sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", folder / "source")
        # The pictures are the manual's, and are not installed.
        assets = {each.name for each in folder.glob("source/assets/*") if each.suffix != ".png"}
        check(folder / "wheel", next(folder.glob("kibitz-*.whl")), assets)
        check(folder / "git", f"git+{ROOT.as_uri()}", assets)
    print("Both installs work.")


if __name__ == "__main__":
    main()
