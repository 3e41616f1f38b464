import ast
from collections import Counter

from setuptools.config.pyprojecttoml import apply_configuration
from setuptools.dist import Distribution
from support import ROOT

SOURCES = [path for top in ("app", "models", "core") for path in (ROOT / top).rglob("*.py")]


def test_setuptools_finds_every_package(monkeypatch):
    monkeypatch.chdir(ROOT)
    distribution = apply_configuration(Distribution(), ROOT / "pyproject.toml")
    distribution.set_defaults()
    folders = {".".join(("kibitz", *each.parent.relative_to(ROOT).parts)) for each in SOURCES}
    assert folders <= set(distribution.packages)


def test_no_folder_but_the_commands_is_crowded():
    counts = Counter(each.parent for each in SOURCES if each.stem != "__init__")
    assert [f for f, count in counts.items() if count > 15 and f != ROOT / "app/cli"] == []


def test_a_class_name_means_one_thing():
    statements = (node for each in SOURCES for node in ast.parse(each.read_bytes()).body)
    names = Counter(node.name for node in statements if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
