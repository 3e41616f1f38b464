"""Every check: ruff, mypy, import-linter and pytest. Arguments are passed on to pytest."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run(*command: str) -> bool:
    print("$", *command, flush=True)
    program = shutil.which(command[0], path=Path(sys.executable).parent) or command[0]
    return subprocess.run([program, *command[1:]], cwd=ROOT, check=False).returncode == 0


def main() -> int:
    results = [
        run("ruff", "check"),
        run("ruff", "format", "--check"),
        run("mypy", "--num-workers=2"),
        run("lint-imports", "--no-cache"),
        run("pytest", "-q", "-n", "2", "--dist", "loadgroup", *sys.argv[1:]),
    ]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
