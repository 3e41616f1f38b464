"""The phases that were found, as JSON, as a table, and in words."""

import json
from dataclasses import asdict
from pathlib import Path

from kibitz.core.errors import KibitzError
from kibitz.core.storage.files import refuse_to_overwrite, write_atomically
from kibitz.core.tables.sheet import format_sheet
from kibitz.models.analyses.phases.summary import Link, Phase
from kibitz.models.analyses.phases.workflow import PhaseResult

MAX_PLAYED = 4
TRAITS = {
    "Marks": "What is furthest from usual in this phase, in standard deviations",
    "Played": "The decisions that are most above usual in this phase",
    "Ties": "Features that go together here more than in other phases: partial correlations",
}


def as_json(result: PhaseResult) -> str:
    features, assigner = result.features, result.fit.assigner
    roles = list(zip(features.names, features.decisions, strict=True))
    record = {
        "method": result.options.method,
        "window": assigner.window,
        "clusters": len(result.phases),
        "switch_cost": assigner.switch_cost,
        "seed": result.options.seed,
        "time_unit": "s" if features.in_seconds else "row",
        "state": [name for name, is_decision in roles if not is_decision],
        "decisions": [name for name, is_decision in roles if is_decision],
        "phases": [
            {"phase": number, "name": result.names[number], **asdict(phase)}
            for number, phase in enumerate(result.phases)
        ],
        "segments": list(map(vars, result.segments)),
        "labels": result.fit.labels.tolist(),
    }
    return json.dumps(record, ensure_ascii=False) + "\n"


def as_table(result: PhaseResult) -> str:
    """Return CSV with a row for each segment."""
    return format_sheet(
        ("source", "phase", "name", "start", "end", "start_t", "end_t"),
        (
            (s.source, s.phase, result.names[s.phase], s.start, s.end, s.start_t, s.end_t)
            for s in result.segments
        ),
    )


def export(result: PhaseResult, target: Path) -> None:
    """Save the result as JSON or CSV, by the target's suffix."""
    refuse_to_overwrite(result.path, target)
    if (form := {".json": as_json, ".csv": as_table}.get(target.suffix.lower())) is None:
        raise KibitzError(f"{target}: the results are saved as .json or .csv")
    write_atomically(target, form(result).encode(errors="backslashreplace"))


def headline(result: PhaseResult) -> str:
    method = result.options.method
    counts = f"{_count(len(result.phases), 'phase')} in {_count(len(result.segments), 'segment')}"
    window = f", window {result.fit.assigner.window}" * method.has_window
    return f"{counts}, by {method.label}{window}"


def traits(phase: Phase) -> dict[str, list[str]]:
    """Return the lines under each heading of `TRAITS`."""
    marks = [f"{mark.feature}  {mark.shift:+.1f}σ" for mark in phase.marks]
    played = [
        f"{each.feature}  {each.mean:.3g}, usually {each.usual:.3g}"
        for each in phase.played
        if each.mean
    ]
    links = list(map(_link_in_words, phase.links))
    return dict(zip(TRAITS, (marks, played[:MAX_PLAYED], links), strict=True))


def _link_in_words(link: Link) -> str:
    if not link.lag:
        return f"{link.earlier} ↔ {link.later}  {link.strength:+.2f}"
    return f"{link.earlier} → {link.later}, {_count(link.lag, 'row')} on  {link.strength:+.2f}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
