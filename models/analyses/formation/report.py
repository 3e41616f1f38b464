"""A formation analysis as text, JSON and CSV."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from kibitz.core.clock import clock
from kibitz.core.errors import KibitzError
from kibitz.core.storage.files import refuse_to_overwrite, write_atomically
from kibitz.core.tables.sheet import format_sheet
from kibitz.models.analyses.formation.shape import Shape
from kibitz.models.analyses.formation.workflow import Analysis, Formation


def headline(shape: Shape, alternatives: int = 0) -> str:
    names = [(shape.name, shape.confidence), *islice(_alternatives(shape).items(), alternatives)]
    return ", or ".join(_named(*each) for each in names)


def as_text(analysis: Analysis) -> str:
    return "\n".join(line for each in analysis.formations for line in _text_lines(each)) + "\n"


def as_json(analysis: Analysis) -> str:
    options = analysis.options
    record = {"method": options.method, "kernel": options.kernel, "window_s": options.window_s}
    teams = list(map(_record, analysis.formations))
    return json.dumps({"teams": teams, **record}, ensure_ascii=False) + "\n"


def as_csv(analysis: Analysis) -> str:
    """Return CSV with a row for each point that was clustered."""
    return format_sheet(
        ("team", "side", "x", "y", "rho", "delta", "cluster", "core", "centre"),
        (row for each in analysis.formations for row in _rows(each)),
    )


def export(analysis: Analysis, path: Path) -> None:
    """Save the result as .json, or the points as .csv."""
    refuse_to_overwrite(analysis.positions.path, path)
    if not (write := {".json": as_json, ".csv": as_csv}.get(path.suffix.lower())):
        raise KibitzError(f"{path}: must end in .json or .csv")
    write_atomically(path, write(analysis).encode())


def _text_lines(formation: Formation) -> Iterator[str]:
    squad, shape = formation.squad, formation.shape
    name = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", squad.name)  # a terminal would obey them
    yield f"{name} ({squad.side}): {headline(shape, 2)}"
    sizes = ", ".join(f"{each.size} ({each.core} core)" for each in shape.clusters)
    yield f"  clusters from the back: {sizes}"
    for interval in formation.intervals:
        when = f"{clock(interval.start_s, 0)} to {clock(interval.end_s, 0)}"
        yield f"  {when}  {_named(interval.name, interval.confidence)}"


def _named(name: str, confidence: float | None) -> str:
    return name if confidence is None else f"{name} ({confidence:.0%})"


def _alternatives(shape: Shape) -> dict[str, float]:
    runners_up = islice(shape.chances.items(), 1, 3)
    return {name: round(chance, 3) for name, chance in runners_up if chance >= 0.05}


def _rounded(confidence: float | None) -> float | None:
    return None if confidence is None else round(confidence, 3)


def _record(formation: Formation) -> dict[str, Any]:
    shape, points = formation.shape, formation.shape.graph.points
    return {
        "name": formation.squad.name,
        "side": formation.squad.side,
        "formation": shape.name,
        "confidence": _rounded(shape.confidence),
        "alternatives": _alternatives(shape),
        "lines": [line.round(3).tolist() for line in shape.lines],
        "cutoff": float(f"{shape.graph.cutoff:.4g}"),
        "clusters": [
            {
                "centre": points[each.peak].round(3).tolist(),
                "size": each.size,
                "core": each.core,
                "halo": each.size - each.core,
            }
            for each in shape.clusters
        ],
        "timeline": [
            {
                "start_s": round(each.start_s, 3),
                "end_s": round(each.end_s, 3),
                "formation": each.name,
                "confidence": _rounded(each.confidence),
            }
            for each in formation.intervals
        ],
    }


def _rows(formation: Formation) -> Iterator[tuple[object, ...]]:
    squad, shape, graph = formation.squad, formation.shape, formation.shape.graph
    peaks = {each.peak for each in shape.clusters}
    for n, label in enumerate(shape.labels.tolist()):
        numbers = (
            round(float(each), 4) for each in (*graph.points[n], graph.rho[n], graph.delta[n])
        )
        yield squad.name, squad.side, *numbers, label + 1, int(shape.core[n]), int(n in peaks)
