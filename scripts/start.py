"""Sets Kibitz up in .venv, if that is not done yet, and then runs it.

python scripts/start.py demo     or any other arguments of the kibitz command
python scripts/start.py test     every check; it needs no display
"""

import hashlib
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
SOURCE = ("app", "models", "core", "assets")
LINKED = ROOT / ".typing" / "kibitz"
QT_PACKAGES = """
    fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-bin libxcb-cursor0
    libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0
    libxcb-xkb1 libxkbcommon-x11-0
"""
TEST_PACKAGES = "openbox xcompmgr xdotool xvfb"


def run(*command: object) -> None:
    subprocess.run([str(each) for each in command], cwd=ROOT, check=True)


def install_system_packages(names: list[str]) -> None:
    """On Debian and Ubuntu. Elsewhere, the wheels or the desktop bring what Qt needs."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\n", *names]
    listed = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    if missing := [name for name in names if f"installed {name}" not in listed]:
        print("Installing system packages:", *missing, flush=True)
        apt = [
            *(["sudo"] if os.geteuid() else []),
            "env",
            "DEBIAN_FRONTEND=noninteractive",
            "apt-get",
        ]
        run(*apt, "update", "-qq")
        run(*apt, "install", "-qq", "-y", "--no-install-recommends", *missing)


def install_python_packages(extras: str) -> None:
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    done = VENV / f"installed-{hashlib.sha256(recipe + bytes(ROOT)).hexdigest()[:12]}{extras}"
    if not done.exists():
        print("Installing Python packages into", VENV, flush=True)
        for outdated in VENV.glob("installed-*"):
            if not outdated.name.startswith(done.name.removesuffix(extras)):
                outdated.unlink()
        run(sys.executable, "-m", "venv", VENV)
        run(PYTHON, "-m", "pip", "install", "-q", "-c", "constraints.txt", "-e", f".{extras}")
        done.touch()


def link_for_type_checkers() -> None:
    """Lay the source out as a `kibitz` package, since no type checker follows setuptools' map."""
    LINKED.mkdir(parents=True, exist_ok=True)
    (LINKED / "__init__.py").touch()
    for name in (each for each in SOURCE if not (LINKED / each).exists()):
        if os.name == "nt":  # a junction needs no special rights
            run("cmd", "/c", "mklink", "/J", LINKED / name, ROOT / name)
        else:
            (LINKED / name).symlink_to(Path("..", "..", name))


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Kibitz needs Python 3.11 or later.")
    testing = arguments[:1] == ["test"]
    packages = QT_PACKAGES.split() + (TEST_PACKAGES.split() if testing else [])
    if importlib.util.find_spec("ensurepip") is None:
        packages.append("python3-venv")
    try:
        install_system_packages(packages)
        install_python_packages("[dev]" if testing else "")
        if testing:
            link_for_type_checkers()
    except subprocess.CalledProcessError as error:
        sys.exit(f"Set-up failed at: {' '.join(error.cmd)}")
    program = (
        [ROOT / "scripts" / "check.py", *arguments[1:]]
        if testing
        else ["-P", "-m", "kibitz.app", *arguments]
    )
    # Ctrl-C reaches the program too. If it raised here, `call` would kill that as it closes.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call([PYTHON, *program])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
