import os
import shutil
import threading

import pydantic.fields  # noqa: F401  (first, as in the command: Qt's import hook trips over it)
import pytest
from hypothesis import settings
from support import chase

from kibitz.app.cli.main import run
from kibitz.core.project.store import ProjectStore

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if os.name == "nt":  # offscreen, Qt finds no fonts there, and draws every letter as a wide box
    os.environ["QT_QPA_FONTDIR"] = os.path.expandvars(r"%WINDIR%\Fonts")
os.environ["OMP_NUM_THREADS"] = "1"  # tests run in two processes
settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("KIBITZ_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture(autouse=True)
def no_thread_leaks():
    before = set(threading.enumerate())
    yield
    assert not [
        each.name for each in threading.enumerate() if each not in before and not each.daemon
    ]


@pytest.fixture
def kibitz(capsys):
    """Runs a command; gives its exit code, standard output and standard error."""

    def command(*arguments):
        capsys.readouterr()
        code = run([str(each) for each in arguments])
        return (code, *capsys.readouterr())

    return command


@pytest.fixture
def shorten(monkeypatch):
    """Sets the steps of an epoch, for a test that needs less than a full training."""
    target = "kibitz.models.training.trainer.steps_an_epoch"
    return lambda steps: monkeypatch.setattr(target, lambda _: steps)


@pytest.fixture
def brief(shorten, monkeypatch):
    """For a test that needs a run, but not a good one."""
    shorten(2)
    monkeypatch.setattr("kibitz.models.policy.line_scorer.STEPS", 3)


@pytest.fixture(scope="session")
def matches(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matches")
    return [chase.write_match(folder / f"match{seed}.mp4", seed) for seed in range(5)]


@pytest.fixture(scope="session")
def trained_once(tmp_path_factory, matches):
    from kibitz.models.workflows.train import train

    store = chase.make_project(tmp_path_factory.mktemp("trained"), matches[:4])
    train(store.project, epochs=6)
    return store.project.folder


@pytest.fixture
def trained(trained_once, tmp_path_factory):
    """A private copy of a project trained on the first four matches."""
    folder = tmp_path_factory.mktemp("copy")
    shutil.copytree(
        trained_once, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".cache")
    )
    return ProjectStore(folder)


@pytest.fixture
def store(tmp_path, matches):
    """An untrained project with one labelled match."""
    return chase.make_project(tmp_path / "project", matches[:1])


@pytest.fixture
def user(qtbot, qapp):
    from support.driver import Driver

    from kibitz.app.widgets.theme import apply_theme
    from kibitz.app.window.main_window import MainWindow

    if not qapp.styleSheet():
        apply_theme(qapp)
    window = MainWindow()
    window.resize(1280, 760)
    window.show()
    yield Driver(qtbot, window)
    window.close()
    window.deleteLater()
