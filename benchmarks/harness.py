"""What every suite is given, and what it gives back."""

import contextlib
import importlib.util
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import psutil

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))  # for the clips and the window driver


class MissingDataError(Exception):
    """The suite needs the shared folder, and it was not given."""


@dataclass(frozen=True)
class Result:
    what: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def at_least(what, value, target, peer=""):
    if target is None:
        return Result(what, f"{value:.3f}", peer)
    return Result(what, f"{value:.3f}", peer, target=f"≥ {target}", met=value >= target)


def at_most(what, value, target, unit="", peer=""):
    return Result(
        what, f"{value:.3g} {unit}", peer, target=f"≤ {target} {unit}", met=value <= target
    )


def faster(what, ours_s, peer, peer_s, target=None):
    """The ratio is the peer's time over ours."""
    ratio = peer_s / ours_s
    wanted, met = (f"≥ {target:.3g}×", ratio >= target) if target else ("", None)
    return Result(
        what, duration(ours_s), f"{peer}: {duration(peer_s)}", f"{ratio:.2f}×", wanted, met
    )


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_time(work, repeats):
    return statistics.median(timed(work) for _ in range(repeats))


def command(*arguments):
    return [sys.executable, "-m", "kibitz.app", *map(str, arguments)]


def kibitz(*arguments, env=None):
    return subprocess.run(
        command(*arguments), check=True, capture_output=True, encoding="utf-8", env=env
    ).stdout


def watched(*arguments, env=None):
    """A command's seconds, and its peak memory in bytes."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        command(*arguments), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=env
    )
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise RuntimeError(f"kibitz {arguments[0]} failed")
    return time.perf_counter() - start, peak


@dataclass(frozen=True)
class Bench:
    work: Path
    """Generated videos are kept here between runs."""
    shared: Path | None
    release: str

    def released(self):
        """The environment in which `kibitz` is the last release, taken from git's history."""

        def make(folder):
            archive = ["git", "archive", "--format=zip", "--prefix=kibitz/", self.release]
            packed = subprocess.run(archive, cwd=ROOT, check=True, capture_output=True).stdout
            ZipFile(BytesIO(packed)).extractall(folder)
            (folder / "kibitz" / "__init__.py").touch()

        return os.environ | {"PYTHONPATH": str(self.cached(f"release-{self.release}", make))}

    def data(self, *parts):
        if self.shared is None:
            raise MissingDataError
        return self.shared.joinpath(*parts)

    def tool(self, name):
        spec = importlib.util.spec_from_file_location(name, self.data("tools", f"{name}.py"))
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module

    def cached(self, name, make):
        """`make(path)` is called unless an earlier run finished making it."""
        path = self.work / name
        done = path.with_name(path.name + ".done")
        if not done.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            make(path)
            done.touch()
        return path

    def project(self, name, videos, *options, env=None):
        folder = self.work / "projects" / name
        shutil.rmtree(folder, ignore_errors=True)
        kibitz("new", folder, *options, env=env)
        kibitz("add", folder, *videos, env=env)
        return folder
