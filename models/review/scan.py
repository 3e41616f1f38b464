"""A run's predictions over a whole recording, five times a second."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.media.state import SLOT_PX, tick_times, ticks_at
from kibitz.core.progress import Progress, silent
from kibitz.core.project.coverage import within
from kibitz.core.project.locating import open_recording
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.core.storage.cache import cache_path, read_arrays, trim_cache, write_arrays
from kibitz.models.dataset.reading import states_in
from kibitz.models.hand.cards import UNKNOWN
from kibitz.models.hand.tracker import WARM_UP_S, Hands, HandTracker
from kibitz.models.suggestions.display import CANDIDATES, Offer, Offers, runs_of
from kibitz.models.suggestions.prediction import Prediction

if TYPE_CHECKING:
    from kibitz.models.runs.checkpoints import Run

CACHE_VERSION = 4
REPORT_TICKS = 100
JUMP_TICKS = 150
"""The scan leaves off and follows the playhead when that is this far from where it is working."""


@dataclass(frozen=True, eq=False)
class Scan:
    """A run's predictions over a recording, with a row for each tick."""

    offers: Offers
    """The offers as if every picture were play. Chances are NaN where the scan has not been yet."""
    familiar: Bools
    actions: Ints
    cells: Ints
    confidence: Floats
    """The top move's probability, given that some move is made."""
    hands: Hands

    @classmethod
    def blank(cls, times_s: Floats, untracked: Hands) -> "Scan":
        """Return a scan with no tick done. `untracked` is one row, which gives the hand's shape."""
        count = len(times_s)
        moves = np.zeros((count, CANDIDATES, 4), np.float32)
        offers = Offers(times_s, np.full(count, np.nan), moves)
        hands = untracked[np.zeros(count, int)]
        hands.actions[:] = UNKNOWN
        numbers = np.zeros(count, np.int16)
        return cls(offers, np.ones(count, bool), numbers, numbers.copy(), np.zeros(count), hands)

    @classmethod
    def from_arrays(cls, **arrays: np.ndarray) -> "Scan":
        offers, hands = (
            kind(*(arrays.pop(f"{kind.__name__}.{each.name}") for each in fields(kind)))
            for kind in (Offers, Hands)
        )
        return cls(offers=offers, hands=hands, **arrays)  # type: ignore[arg-type]

    def arrays(self) -> dict[str, np.ndarray]:
        own = {name: each for name, each in vars(self).items() if isinstance(each, np.ndarray)}
        parts = self.offers, self.hands
        return own | {f"{type(p).__name__}.{n}": each for p in parts for n, each in vars(p).items()}

    def copy(self) -> "Scan":
        return Scan.from_arrays(**{name: each.copy() for name, each in self.arrays().items()})

    @property
    def times_s(self) -> Floats:
        return self.offers.times_s

    @property
    def is_done(self) -> Bools:
        return np.asarray(np.isfinite(self.offers.chances))

    def offers_for(self, *, anywhere: bool, ticks: slice = slice(None)) -> Offers:
        """Return the offers with the scene filter applied, unless it is overruled."""
        offers, allowed = self.offers[ticks], self.familiar[ticks] | anywhere
        moves = offers.moves * allowed[:, None, None]
        return Offers(offers.times_s, offers.chances * allowed, moves)

    def tick_at(self, t: float) -> int:
        return int(ticks_at(self.times_s, np.array(t)))

    def _note(self, tick: int, prediction: Prediction, offer: Offer) -> None:
        joint = prediction.actions[:, None] * prediction.cells
        self.actions[tick], self.cells[tick] = divmod(int(joint.argmax()), joint.shape[1])
        self.confidence[tick], self.familiar[tick] = joint.max(), prediction.familiar
        columns = *list(vars(self.offers).values())[1:], *vars(self.hands).values()
        for column, value in zip(
            columns, (*offer[1:], *vars(prediction.hand).values()), strict=True
        ):
            column[tick] = value


def scan_recording(
    project: Project,
    run: "Run",
    recording: Recording,
    *,
    progress: Progress = silent,
    focus_s: Callable[[], float] = lambda: 0.0,
    on_update: Callable[[Scan], None] = lambda _: None,
) -> Scan:
    """Return a run's scan of a recording, starting at `focus_s` and following it.

    What is done is cached, even if the scan is stopped.
    """
    regions = project.require_regions(
        project.video_path(recording), recording.frame_size, recording.regions
    )
    key = (
        CACHE_VERSION,
        run.digest,
        run.costs,
        run.policy.merged_into,
        recording.fingerprint,
        recording.rate,
        regions,
    )
    path, policy = cache_path(project.folder, "scan", *key), run.policy
    if not (scan := read_arrays(path, Scan.from_arrays)):
        slots = (
            np.zeros((1, regions.slots, SLOT_PX, SLOT_PX, 3), np.uint8) if regions.hand else None
        )
        untracked = HandTracker(policy.hand).follow(np.zeros(1), slots, None)
        scan = Scan.blank(tick_times(recording.duration_s), untracked)
    on_update(scan.copy())
    if scan.is_done.all():
        return scan
    try:
        with open_recording(project, recording, cache_bytes=0) as video:
            while (todo := np.flatnonzero(~scan.is_done)).size:
                start = scan.tick_at(focus_s() - 3)
                ticks = todo[todo >= start] if todo[-1] >= start else todo
                is_wanted = np.isin(np.arange(len(scan.times_s)), ticks)
                # The hand is followed from a little before each stretch, as a replay follows it.
                starts_s = scan.times_s[[first for first, _ in runs_of(is_wanted)]]
                is_seen = is_wanted | within(scan.times_s, [(t - WARM_UP_S, t) for t in starts_s])
                seen = policy.observer().observe_all(
                    states_in(project, video, regions, scan.times_s[is_seen])
                )
                predictions = policy.predict_all(compress(seen, is_wanted[is_seen]))
                for done, (tick, prediction) in enumerate(zip(ticks, predictions, strict=True), 1):
                    scan._note(
                        tick, prediction, Offer.of(prediction, run.info.lead_s, anywhere=True)
                    )
                    progress("Scanning", 1 - (len(todo) - done) / len(scan.times_s))
                    if done % REPORT_TICKS == REPORT_TICKS // 4:
                        on_update(scan.copy())
                    focus = scan.tick_at(focus_s())
                    elsewhere = not ticks[0] <= focus <= tick + JUMP_TICKS
                    if elsewhere and np.isnan(scan.offers.chances[focus]):
                        break
    finally:
        write_arrays(path, **scan.arrays())
        trim_cache(project.folder, keep=[path])
    on_update(scan)
    return scan
