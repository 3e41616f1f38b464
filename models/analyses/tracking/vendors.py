"""Football vendors' tracking files, by way of kloppy, as a table that Kibitz reads."""

import importlib
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kibitz.core.errors import KibitzError
from kibitz.core.tables.sheet import format_sheet

VENDORS = {
    "metrica": ("metrica.load_tracking_csv", "home_data", "away_data"),
    "metrica-epts": ("metrica.load_tracking_epts", "meta_data", "raw_data"),
    "pff": ("pff.load_tracking", "meta_data", "roster_meta_data", "raw_data"),
    "secondspectrum": ("secondspectrum.load", "meta_data", "raw_data"),
    "signality": ("signality.load", "meta_data", "venue_information", "raw_data_feeds"),
    "skillcorner": ("skillcorner.load", "meta_data", "raw_data"),
    "sportec": ("sportec.load_tracking", "meta_data", "raw_data"),
    "statsperform": ("statsperform.load_tracking", "ma1_data", "ma25_data"),
    "tracab": ("tracab.load", "meta_data", "raw_data"),
    "hawkeye": ("hawkeye.load", "ball_feeds", "player_centroid_feeds"),
}
"""kloppy's function, and its names for the files in the order in which they are given. Where those
are feeds, they are given again for each further part of the match."""


def vendor_table(vendor: str, paths: Sequence[Path]) -> str:
    """Return CSV with a row for each frame, in metres from the centre spot."""
    frames = _load(vendor, paths).transform(to_coordinate_system="secondspectrum").frames
    players = list({p: None for frame in frames for p in frame.players_data if p.team})

    def xy(point: Any) -> tuple[object, object]:
        return (round(point.x, 2), round(point.y, 2)) if point else ("", "")

    def row(frame: Any) -> list[object]:
        places = (getattr(frame.players_data.get(p), "coordinates", None) for p in players)
        clock = frame.period.id, frame.frame_id, frame.timestamp.total_seconds()
        status = frame.ball_state.value if frame.ball_state else ""
        return [*clock, status, *(v for p in (frame.ball_coordinates, *places) for v in xy(p))]

    numbers = (p.jersey_no or 100 + n for n, p in enumerate(players))
    names = [f"{p.team.ground.value}_{n}" for p, n in zip(players, numbers, strict=True)]
    header = [f"{name}_{axis}" for name in ("ball", *names) for axis in "xy"]
    return format_sheet(["period", "frame", "time (s)", "ball_status", *header], map(row, frames))


def _load(vendor: str, paths: Sequence[Path]) -> Any:
    if vendor not in VENDORS:
        raise KibitzError(f"{vendor!r} is not one of {', '.join(VENDORS)}")
    function, *keys = VENDORS[vendor]
    feeds = [key for key in keys if key.endswith("feeds")]
    more = len(paths) - len(keys)
    if more < 0 or (more % len(feeds) if feeds else more):
        raise KibitzError(f"{vendor} needs these files, in this order: {', '.join(keys)}")
    module, name = function.split(".")
    try:
        load = getattr(importlib.import_module(f"kloppy.{module}"), name)
    except ImportError:
        raise KibitzError("vendors' files need kloppy: pip install kloppy") from None
    files = [path.resolve(strict=True) for path in paths]  # kloppy would fetch an address
    inputs = {k: files[n :: len(feeds)] if k in feeds else files[n] for n, k in enumerate(keys)}
    with warnings.catch_warnings(action="ignore"):
        try:
            return load(**inputs)
        except Exception as error:  # each vendor's reader fails in its own ways
            what = f"{vendor}'s {', '.join(keys)}"
            raise KibitzError(f"{paths[0]}: cannot be read as {what}: {error!r:.200}") from None
