"""An analysis is two folders and its entry points: Kibitz works without any one of them."""

import configparser
import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from support import ROOT

COMMANDS = {
    "formation": {"formation"},
    "phases": {"phases"},
    "opponent": {"opponent"},
    "lookahead": {"lookahead", "selfplay"},
}
TRY_IT = """
import importlib, json, pkgutil, sys
from pathlib import Path
import pydantic.fields
from kibitz.app import plugins
from kibitz.app.cli.main import run
from kibitz.app.session.project_session import ProjectSession
from kibitz.app.widgets.application import make_application
from kibitz.app.window.workspace import Workspace
from kibitz.core.project.store import ProjectStore

for module in pkgutil.walk_packages(plugins.__path__, "kibitz.app.plugins."):
    importlib.import_module(module.name)
assert run(["--help"]) == 0
application = make_application()
workspace = Workspace(ProjectSession(ProjectStore(Path(sys.argv[1]))))
print(json.dumps([plugins.__file__, list(workspace.plugins)]))
workspace.close_project()
"""


def install_without(name, folder):
    for top in ("app", "models", "core", "assets"):
        shutil.copytree(ROOT / top, folder / "kibitz" / top, ignore=shutil.ignore_patterns("*.png"))
    for home in ("app/plugins", "models/analyses"):
        shutil.rmtree(folder / "kibitz" / home / name)
    (folder / "kibitz/__init__.py").touch()
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["entry-points"]
    kept = configparser.ConfigParser()
    for group, points in groups.items():
        kept[group] = {key: each for key, each in points.items() if f".{name}." not in each}
    (info := folder / "kibitz-0.dist-info").mkdir()
    with (info / "entry_points.txt").open("w") as file:
        kept.write(file)


@pytest.mark.parametrize("name", COMMANDS)
def test_kibitz_works_without_an_analysis(name, store, tmp_path):
    install_without(name, site := tmp_path / "site")
    *help_lines, last = subprocess.check_output(
        [sys.executable, "-P", "-c", TRY_IT, store.project.folder],
        env=os.environ | {"PYTHONPATH": str(site)},
        encoding="utf-8",
    ).splitlines()
    source, panels = json.loads(last)
    assert source.startswith(str(site))
    assert set(panels) == COMMANDS.keys() - {name}
    listed, bundled = (
        {line[2:].split(" ")[0] for line in help_lines},
        set().union(*COMMANDS.values()),
    )
    assert listed & bundled == bundled - COMMANDS[name]
