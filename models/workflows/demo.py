"""The demo project: a few matches of Duel, labelled by the players that played them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

from platformdirs import user_data_path

from kibitz.core.duel.cards import CARDS
from kibitz.core.duel.match import record_match
from kibitz.core.duel.painter import REGIONS
from kibitz.core.errors import KibitzError
from kibitz.core.processes import POOL_SIZE, process_pool, result_of
from kibitz.core.progress import Progress
from kibitz.core.project.palette import Action, new_action
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Settings
from kibitz.core.project.store import ProjectStore, is_project
from kibitz.core.storage.files import delete_drafts, inside
from kibitz.core.storage.home import chosen_home
from kibitz.models.workflows.recordings import InspectedVideo, inspect_video

MATCHES = 8


def default_folder() -> Path:
    return (chosen_home() or user_data_path("Kibitz", appauthor=False)) / "demo"


def open_demo(folder: Path) -> ProjectStore:
    """Create the demo project, or open the one made before. Any other project is left alone."""
    if not is_project(folder):
        palette: list[Action] = []
        for card in sorted(CARDS, key=attrgetter("name")):
            palette.append(replace(new_action(card.name, palette), cost=card.cost))
        settings = Settings(regions=REGIONS, rules="duel", actions=tuple(palette))
        return ProjectStore.create(folder, settings)
    store = ProjectStore(folder)
    names = store.project.events
    if store.project.settings.regions != REGIONS and not any(n.startswith("duel-") for n in names):
        raise KibitzError(f"{folder}: is another project; name a new folder for the demo")
    return store


def record_matches(
    project: Project, count: int, progress: Progress, on_match: Callable[[InspectedVideo], None]
) -> None:
    """Record those of the first `count` matches that the project lacks. Match N has the seed N."""
    seeds = [seed for seed in range(1, count + 1) if f"duel-{seed}" not in project.events]
    if not seeds:
        return
    folder = inside(project.folder, "videos")
    try:
        with process_pool(min(len(seeds), POOL_SIZE)) as pool:
            matches = [
                pool.submit(record_match, folder / f"duel-{seed}.mp4", seed) for seed in seeds
            ]
            for done, match in enumerate(matches):
                video = result_of(match, partial(progress, "Recording matches", done / len(seeds)))
                on_match(inspect_video(video))
    finally:
        delete_drafts(folder)  # of the matches that were stopped midway
