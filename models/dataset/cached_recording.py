"""A labelled video as training and scoring read it: through a cache of decoded crops."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from kibitz.core.arrays import Floats, Ints, Pixels
from kibitz.core.media import state
from kibitz.core.media.frame_index import ROUNDING_S, FrameIndex
from kibitz.core.media.frame_store import FrameStore
from kibitz.core.media.state import State, View
from kibitz.core.media.video import Video
from kibitz.core.progress import CancelledError, Progress
from kibitz.core.project.cache import cache_path
from kibitz.core.project.coverage import Span, within
from kibitz.core.project.events import Event
from kibitz.core.project.geometry import Point, Regions
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.models.hand.tracker import MAX_HOLD_S
from kibitz.models.workflows.recordings import open_recording
from kibitz.models.workflows.relink import locate

THUMB_PX = 64
AFTER_MOVE_S = 4.0
CHUNK_TICKS = 1500
MAX_DECODERS = 4
CACHE_VERSION = 1


@dataclass(frozen=True, eq=False)
class CachedRecording:
    project_folder: Path
    name: str
    path: Path
    fingerprint: str
    regions: Regions
    events: tuple[Event, ...]
    covered: Sequence[Span]
    matches: Sequence[Span] = ()
    rate: float | None = None

    @classmethod
    def of(cls, project: Project, recording: Recording) -> "CachedRecording":
        with open_recording(project, recording) as video:
            path = video.path
        return cls(
            project.folder,
            recording.name,
            path,
            recording.fingerprint,
            project.require_regions(path, recording.frame_size, recording.regions),
            project.events[recording.name],
            project.covered(recording),
            recording.matches,
            recording.rate,
        )

    @classmethod
    def if_present(cls, project: Project, recording: Recording) -> "CachedRecording | None":
        """A missing video disables only itself."""
        return cls.of(project, recording) if locate(project, recording) else None

    def open(self, threads: int = 0) -> Video:
        return Video(self.path, self.rate, cache_bytes=0, threads=threads)

    @cached_property
    def index(self) -> FrameIndex:
        with self.open(threads=1) as video:
            return video.index

    @cached_property
    def moves(self) -> list[Event]:
        """The player's own, within the video."""
        end_s = self.index.duration_s + ROUNDING_S
        return [event for event in self.events if event.is_own_move and event.t <= end_s]

    @cached_property
    def releases_s(self) -> Floats:
        return np.array([move.t for move in self.moves], float)

    @cached_property
    def ticks_s(self) -> Floats:
        """The lattice, wherever play is covered or a move is near."""
        near = [(t - MAX_HOLD_S, t + AFTER_MOVE_S) for t in self.releases_s]
        ticks = state.tick_times(self.index.duration_s)
        return ticks[within(ticks, [*near, *self.covered])]

    def board_xy(self, move: Event) -> Point | None:
        """None for a move with no place, or one outside the board."""
        point, board = move.point_px, self.regions.board
        return board.to_unit(point) if point and board.contains(point) else None

    def tick_chunks(self) -> Iterator[Floats]:
        """The ticks in pieces, so that a long recording's crops are never all in memory."""
        for start in range(0, len(self.ticks_s), CHUNK_TICKS):
            yield self.ticks_s[start : start + CHUNK_TICKS]

    def crops(self, part: str, times_s: Floats) -> Pixels | None:
        """The "thumb", "slots" or "gauge" of fetched times; None if it is not marked."""
        store = self.stores.get(part)
        return None if store is None else store.read(*self.index.frames_at(times_s).tolist())

    def thumbs(self, times_s: Floats) -> Pixels:
        return self.stores["thumb"].read(*self.index.frames_at(times_s).tolist())

    def loader(self, t: float) -> Callable[[], Pixels]:
        """Gives the boards of the fetched state at `t`: now, then past."""
        return partial(self.stores["board"].read, *self._state_frames(np.array([t])).tolist())

    def state(self, t: float) -> State:
        """Return the boards of the fetched state at `t`, with no hand or gauge."""
        now, past = self.loader(t)()
        return State(t, View(now), View(past))

    @cached_property
    def stores(self) -> dict[str, FrameStore]:
        regions = self.regions
        shapes = {
            "board": (regions.board, (state.BOARD_PX, state.BOARD_PX, 3)),
            "thumb": (regions.board, (THUMB_PX, THUMB_PX, 3)),
            "slots": (regions.hand, (regions.slots, state.SLOT_PX, state.SLOT_PX, 3)),
            "gauge": (regions.gauge, (*state.GAUGE_SIZE[::-1], 3)),
        }
        key = CACHE_VERSION, self.fingerprint
        return {
            part: FrameStore(cache_path(self.project_folder, part, *key, rect, shape), shape)
            for part, (rect, shape) in shapes.items()
            if rect
        }

    def fetch(self, states_s: Floats, threads: int, progress: Callable[[float], None]) -> None:
        """Decode what the cache lacks: these states' boards, and small crops of every tick."""
        boards = set(self._state_frames(states_s).tolist())
        small = set(self.index.frames_at(self.ticks_s).tolist())
        if len(self.stores["board"]) > 2 * len(boards) + 200:
            self.stores["board"].clear()  # mostly left from other labels or another lead
        missing = {
            part: {
                number for number in (boards if part == "board" else small) if number not in store
            }
            for part, store in self.stores.items()
        }
        if not (wanted := set().union(*missing.values())):
            return
        with self.open(threads) as video:
            for done, (number, frame) in enumerate(video.frames(wanted)):
                progress(done / len(wanted))
                view = state.view_of(frame, self.regions)
                crops = {"board": view.board, "slots": view.slots, "gauge": view.gauge}
                crops["thumb"] = state.shrink(view.board, (THUMB_PX, THUMB_PX))
                for part, crop in crops.items():
                    if crop is not None and number in missing[part]:
                        self.stores[part].add(number, crop)

    def _state_frames(self, times_s: Floats) -> Ints:
        return self.index.frames_at(np.concatenate([times_s, state.past_times(times_s)]))


def fetch_all(states_s: dict[CachedRecording, Floats], progress: Progress) -> None:
    """Several videos at once, since that keeps the cores busier than one threaded codec does."""
    cores = os.cpu_count() or 1
    workers = max(min(cores, len(states_s), MAX_DECODERS), 1)
    done = dict.fromkeys(states_s, 0.0)
    failed = threading.Event()

    def fetch(recording: CachedRecording) -> None:
        def report(fraction: float) -> None:
            if failed.is_set():
                raise CancelledError
            done[recording] = fraction
            progress("Reading frames", sum(done.values()) / len(done))

        report(0)
        recording.fetch(states_s[recording], max(cores // workers, 1), report)
        report(1)

    with ThreadPoolExecutor(workers) as pool:
        try:
            list(pool.map(fetch, states_s))
        finally:
            failed.set()
