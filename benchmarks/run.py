"""Runs the benchmarks and prints one table. Leave the computer otherwise idle."""

import argparse
import importlib
import os
import shutil
import tempfile
from pathlib import Path

from harness import Bench, MissingDataError
from rich import box
from rich.console import Console
from rich.table import Table

SUITES = (
    "seeking",
    "window",
    "inference",
    "garden",
    "royale",
    "drill",
    "training",
    "drags",
    "memory",
    "widest",
    "live",
    "plays",
    "soak",
    "proposals",
    "labelling",
    "flow",
    "played",
    "read_once",
    "editing",
    "formation",
    "phases",
    "opponent",
    "lookahead",
    "scale",
    "faults",
    "misread",
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}; all by default"
    )
    parser.add_argument("--shared", type=Path, help="the folder of outside data and its tools")
    parser.add_argument("--release", default="c5e8550", help="the commit that is the timed peer")
    parser.add_argument(
        "--work", type=Path, default=Path(tempfile.gettempdir(), "kibitz-benchmarks")
    )
    options = parser.parse_args()
    bench = Bench(
        options.work.resolve(), options.shared and options.shared.resolve(), options.release
    )
    os.environ["KIBITZ_HOME"] = str(bench.work / "home")
    log = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
    table = Table("Suite", "Measure", "Kibitz", "Peer", "Ratio", "Target", "Met", box=box.MARKDOWN)
    for suite in options.suites or SUITES:
        shutil.rmtree(bench.work / "home", ignore_errors=True)  # or its panels would stay open
        try:
            for each in importlib.import_module(suite).measure(bench):
                met = {True: "yes", False: "NO", None: ""}[
                    each.met if each.met is None else bool(each.met)
                ]
                row = suite, each.what, each.ours, each.peer, each.ratio, each.target, met
                table.add_row(*row)
                log.print(" | ".join(row))
        except MissingDataError:
            log.print(f"{suite}: skipped, since it needs --shared")
    Console(markup=False, width=200).print(table)


if __name__ == "__main__":
    main()
