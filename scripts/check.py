"""Every check: ruff, mypy, import-linter and pytest. Arguments are passed on to pytest."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ("app", "models", "core", "assets")


def run(*command: str, folder: Path = ROOT) -> bool:
    print("$", *command, flush=True)
    program = shutil.which(command[0], path=Path(sys.executable).parent) or command[0]
    return subprocess.run([program, *command[1:]], cwd=folder, check=False).returncode == 0


def types_hold() -> bool:
    """mypy cannot follow the mapping from folders to packages, so it reads a copy laid out so."""
    with tempfile.TemporaryDirectory() as temporary:
        for name in SOURCE:
            shutil.copytree(
                ROOT / name,
                Path(temporary, "kibitz", name),
                ignore=shutil.ignore_patterns("__pycache__"),
            )
        Path(temporary, "kibitz", "__init__.py").touch()
        options = f"--config-file={ROOT / 'pyproject.toml'}", f"--cache-dir={ROOT / '.mypy_cache'}"
        return run("mypy", "--num-workers=2", *options, "kibitz", folder=Path(temporary))


def main() -> int:
    results = [
        run("ruff", "check"),
        run("ruff", "format", "--check"),
        types_hold(),
        run("lint-imports", "--no-cache"),
        run("pytest", "-q", "-n", "2", "--dist", "loadgroup", *sys.argv[1:]),
    ]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
