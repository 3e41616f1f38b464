"""Finding where a play landed, given when it was made. A dozen clicks teach that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from kibitz.core.arrays import Ints
from kibitz.core.geometry import Grid, Point
from kibitz.core.progress import Progress
from kibitz.core.project.events import Side
from kibitz.core.project.project import Project
from kibitz.core.storage.cache import cache_path, read_arrays, write_arrays
from kibitz.core.threads import Report, side_by_side
from kibitz.models.dataset.cached_recording import CHUNK_TICKS, CachedRecording
from kibitz.models.dataset.plays import plays_in
from kibitz.models.devices import use_threads
from kibitz.models.policy.checkpoint import prefixed, under
from kibitz.models.spotter.calibration import Calibration
from kibitz.models.spotter.changes import changes_at
from kibitz.models.spotter.examples import SIDES, Example, sources_of
from kibitz.models.spotter.fitting import fit_locator, new_locator
from kibitz.models.spotter.network import PLACES, Locator, centre_at, nearby

VERSION = 2
MIN_PLACED, MAX_PLACED = 6, 100
CROWDED_TICKS, MAX_YIELD = 4, 6.0
FOLDS, MAX_OTHERS = 3, 150
LEAST_STEPS, MOST_STEPS = 130, 220
USUAL = Calibration(1.0, 2.0)
OWN = SIDES.index(Side.OWN)


@dataclass(frozen=True, eq=False)
class Placer:
    """Locators that find where the player's plays landed, with their held-out accuracy."""

    locators: Sequence[Locator]
    """Each has learnt from all but a share of the clicks, and was tried on that share."""
    calibration: Calibration
    right: int
    tried: int

    def places(self, recording: CachedRecording, ticks: Ints) -> Iterator[tuple[Point, float]]:
        """Yield the `board_xy` of the play at each tick, and the chance that it is right."""
        changes = changes_at(recording, ticks)
        maps = [
            torch.stack([next(n.read([each]))[OWN] for n in self.locators]).mean(dim=0)
            for each in changes
        ]
        for tick, own in zip(ticks.tolist(), maps, strict=True):
            # A play a moment away shows here too, but more in its own tick.
            for other in np.flatnonzero((ticks != tick) & (np.abs(ticks - tick) <= CROWDED_TICKS)):
                own = own - (nearby(maps[other][None]) - nearby(own[None]))[0].clamp(0, MAX_YIELD)
            board_xy, logit = _likeliest(own)
            yield board_xy, self.calibration.chance(logit)

    def arrays(self) -> dict[str, Any]:
        weights = (prefixed(str(n), each.state_dict()) for n, each in enumerate(self.locators))
        named = {name: value.numpy() for each in weights for name, value in each.items()}
        return named | {"calibration": self.calibration, "counts": (self.right, self.tried)}

    @classmethod
    def from_arrays(cls, **arrays: Any) -> "Placer":
        tensors = {name: torch.from_numpy(each) for name, each in arrays.items()}
        locators = [new_locator() for _ in range(FOLDS)]
        for number, each in enumerate(locators):
            each.load_state_dict(under(str(number), tensors))
        return cls(
            locators, Calibration(*arrays["calibration"].tolist()), *arrays["counts"].tolist()
        )


def placer_for(project: Project, progress: Progress) -> Placer | None:
    """Return the project's placer, or None while too few moves are placed.

    It trains anew only when those have changed.
    """
    sources = [
        each
        for each in sources_of(project, lambda e: e.is_placed_by_user, MAX_PLACED)
        if each.moves
    ]
    if sum(len(set(each.ticks_of(each.moves))) for each in sources) < MIN_PLACED:
        return None
    grid = project.settings.grid
    key = [(each.recording.fingerprint, each.recording.regions, each.moves) for each in sources]
    path = cache_path(project.folder, "placer", VERSION, grid, key)
    if not (placer := read_arrays(path, Placer.from_arrays)):
        views, others = list[Sequence[Example]](), list[Example]()
        for done, each in enumerate(sources):
            progress("Reading your clicks", done / len(sources))
            shifted = (each.examples(each.ticks_of(each.moves), shift) for shift in (0, -1, 1))
            views += zip(*shifted, strict=True)
            others += _between_plays(each.recording, MAX_OTHERS // len(sources) + 1)
        placer = _fitted(views, others, grid, partial(progress, "Learning where plays land"))
        write_arrays(path, **placer.arrays())
    return placer


def _between_plays(recording: CachedRecording, count: int) -> Iterator[Example]:
    """Yield ticks at which the hand shows no play. They teach what else goes on, for no click."""
    is_quiet = np.ones(min(len(recording.all_ticks_s), CHUNK_TICKS), bool)
    plays = plays_in(recording, ticks=range(len(is_quiet)))
    for play in plays:
        is_quiet[max(play.tick - 2, 0) : play.tick + 3] = False
    if plays:
        ticks = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(is_quiet))[:count])
        nowhere, is_own = np.full((len(SIDES), 2), np.nan), np.arange(len(SIDES)) == OWN
        yield from (Example(each, nowhere, is_own) for each in changes_at(recording, ticks))


def _fitted(
    views: Sequence[Sequence[Example]],
    others: Sequence[Example],
    grid: Grid,
    report: Report,
) -> Placer:
    """Return a placer trained and calibrated by cross-validation.

    `views` has each move as it was labelled, and then a tick early and a tick late.
    """

    def fit(fold: int, report_fold: Report) -> Locator:
        use_threads(1)
        kept = [each for n, each in enumerate(views) if n % FOLDS != fold]
        moves = [view for exact, *rough in kept for view in (*[exact] * 10, *rough)]
        steps = min(LEAST_STEPS + 2 * len(views), MOST_STEPS)
        fit_locator(locator := new_locator(fold), moves, others, steps, report_fold)
        return locator

    locators, tried = side_by_side([partial(fit, n) for n in range(FOLDS)], FOLDS, report), []
    for fold, locator in enumerate(locators):
        held_out = [each[0] for each in views[fold::FOLDS]]
        for example, logits in zip(
            held_out, locator.read(e.changes for e in held_out), strict=True
        ):
            board_xy, logit = _likeliest(logits[OWN])
            tried.append((logit, grid.is_same_place(board_xy, tuple(example.places[OWN]))))
    sureness, is_right = map(np.array, zip(*tried, strict=True))
    return Placer(locators, USUAL.fitted(sureness, is_right), int(is_right.sum()), len(tried))


def _likeliest(logits: Tensor) -> tuple[Point, float]:
    """Return the likeliest of `[32, 32]` places, and the logit of the move's being about there."""
    shares = (nearby(logits[None])[0] - logits.logsumexp(dim=(0, 1))).exp()
    place = divmod(int(shares.argmax()), PLACES)
    return centre_at(logits, *place), float(shares.max().logit(eps=1e-3))
