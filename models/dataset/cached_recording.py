"""A video as training, proposals, scans and analyses read it: through a cache of decoded crops."""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

import numpy as np

from kibitz.core.arrays import Floats, Ints, Pixels
from kibitz.core.geometry import Point, Regions
from kibitz.core.media import state
from kibitz.core.media.fingerprint import fingerprint
from kibitz.core.media.frame_index import ROUNDING_S, FrameIndex
from kibitz.core.media.state import State, View
from kibitz.core.media.video import Video
from kibitz.core.project.coverage import Span, within
from kibitz.core.project.events import Event
from kibitz.core.project.locating import locate, open_recording
from kibitz.core.project.project import Project
from kibitz.core.project.settings import Recording
from kibitz.core.storage.cache import cache_path
from kibitz.core.storage.frame_store import FrameStore
from kibitz.models.hand.tracker import MAX_HOLD_S

THUMB_PX = 64
AFTER_MOVE_S = 4.0
CHUNK_TICKS, STEP_TICKS = 1500, 150
"""How many ticks' small crops are in memory at once, and how many boards."""
MAX_BOARDS = 24_000
"""What one job keeps in the cache: 4.7 GB, or 80 minutes of ticks."""
CACHE_VERSION = 2


@dataclass(frozen=True, eq=False)
class CachedRecording:
    """A video with its regions and labels, whose crops are decoded once into the cache."""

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
    def showing(cls, project: Project, video: Video, regions: Regions) -> "CachedRecording":
        """Return an unlabelled cached recording of a video that need not be in the project."""
        path = video.path
        return cls(
            project.folder, path.stem, path, fingerprint(path), regions, (), (), (), video.rate
        )

    @classmethod
    def if_present(cls, project: Project, recording: Recording) -> "CachedRecording | None":
        """Return the cached recording, or None if its video is missing, which disables only it."""
        return cls.of(project, recording) if locate(project, recording) else None

    def open(self, threads: int = 0) -> Video:
        return Video(self.path, self.rate, cache_bytes=0, threads=threads)

    @cached_property
    def index(self) -> FrameIndex:
        with self.open(threads=1) as video:
            return video.index

    @cached_property
    def moves(self) -> list[Event]:
        """The player's own moves that lie within the video."""
        end_s = self.index.duration_s + ROUNDING_S
        return [event for event in self.events if event.is_own_move and event.t <= end_s]

    @cached_property
    def releases_s(self) -> Floats:
        return np.array([move.t for move in self.moves], float)

    @cached_property
    def ticks_s(self) -> Floats:
        """The times of the ticks at which play is covered or a move is near."""
        near = [(t - MAX_HOLD_S, t + AFTER_MOVE_S) for t in self.releases_s]
        return self.all_ticks_s[within(self.all_ticks_s, [*near, *self.covered])]

    @cached_property
    def all_ticks_s(self) -> Floats:
        return state.tick_times(self.index.duration_s)

    def release_times(self, ticks: Ints) -> Floats:
        """Return the release times of moves that first show at these ticks of `all_ticks_s`.

        Each is midway through the frames since the tick before.
        """
        before, now = self.index.frames_at(self.all_ticks_s[[(ticks - 1).clip(0), ticks]])
        times_s = self.index.times_s
        return np.asarray(((times_s[np.minimum(before + 1, now)] + times_s[now]) / 2).round(3))

    def board_xy(self, move: Event) -> Point | None:
        return move.on_board(self.regions.board)

    def tick_chunks(self) -> Iterator[Floats]:
        """Yield the ticks in pieces, so that a long recording's crops are never all in memory."""
        for start in range(0, len(self.ticks_s), CHUNK_TICKS):
            yield self.ticks_s[start : start + CHUNK_TICKS]

    def crops(self, part: str, times_s: Floats) -> Pixels | None:
        """Return one part's crops at fetched times, or None if that part is not marked.

        `part` is "board", "thumb", "slots" or "gauge".
        """
        store = self.stores.get(part)
        return None if store is None else store.read(*self.index.frames_at(times_s).tolist())

    def thumbs(self, times_s: Floats) -> Pixels:
        return self.stores["thumb"].read(*self.index.frames_at(times_s).tolist())

    def loader(self, t: float) -> Callable[[], Pixels]:
        """Return a function that reads the boards of the fetched state at `t`: now, then past."""
        return partial(self.stores["board"].read, *self._state_frames(np.array([t])).tolist())

    def state(self, t: float) -> State:
        """Return the boards of the fetched state at `t`, with no hand or gauge."""
        now, past = self.loader(t)()
        return State(t, View(now), View(past))

    def states(self, times_s: Floats) -> Iterator[State]:
        """Yield the states at times in order. What must be decoded for them joins the cache."""
        done = 0
        try:
            with closing(self._fetching(times_s if self.fits else times_s[:0])) as fetched:
                for some_s in fetched:
                    for t in some_s.tolist():
                        yield State(t, *self.views(np.array([t, state.past_times(np.array(t))])))
                        done += 1
        except OSError:
            pass  # the disk is full or read-only; the video itself still serves
        if done < len(times_s):
            with self.open() as video:
                yield from state.states_at(video, self.regions, times_s[done:])

    def views(self, times_s: Floats) -> list[View]:
        """Return the views at times that `fetch_ticks` has fetched."""
        parts = (self.crops(part, times_s) for part in ("board", "slots", "gauge"))
        return list(map(View, *([None] * len(times_s) if p is None else p for p in parts)))

    @property
    def fits(self) -> bool:
        """Whether the boards of all its ticks can be in the cache at once."""
        return len(self.all_ticks_s) <= MAX_BOARDS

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
        with _OPENING:
            stores = {
                part: _store(cache_path(self.project_folder, part, *key, rect, shape), shape)
                for part, (rect, shape) in shapes.items()
                if rect
            }
        for store in stores.values():
            store.refresh()
        return stores

    def fetch(self, states_s: Floats, progress: Callable[[float], None], threads: int = 0) -> None:
        """Decode what the cache lacks: these states' boards, and small crops of `ticks_s`."""
        self._make_room(boards := self._state_frames(states_s))
        self._decode_all(boards, self.index.frames_at(self.ticks_s), threads, progress)

    def fetch_ticks(
        self, ticks_s: Floats, progress: Callable[[float], None], threads: int = 0
    ) -> None:
        """Decode what the cache lacks of every crop at these times."""
        self._make_room(numbers := self.index.frames_at(ticks_s))
        self._decode_all(numbers, numbers, threads, progress)

    def _make_room(self, boards: Ints) -> None:
        store = self.stores["board"]
        if (
            len(store) + sum(number not in store for number in set(boards.tolist()))
            > 1.2 * MAX_BOARDS
        ):
            store.clear()

    def _fetching(self, times_s: Floats) -> Generator[Floats, None, None]:
        """Yield the times in pieces, each once it is fetched, while the next is decoded."""
        pieces = [times_s[n : n + STEP_TICKS // 5] for n in range(0, len(times_s), STEP_TICKS // 5)]
        self._make_room(self._state_frames(times_s))
        with self.open() as video, ThreadPoolExecutor(1, "reading") as reader:

            def fetched(some_s: Floats) -> Floats:
                numbers = set(self._state_frames(some_s).tolist())
                self._decode(video, numbers, numbers, lambda: None)
                return some_s

            coming = [reader.submit(fetched, each) for each in pieces[:1]]
            for number in range(1, len(pieces) + 1):
                ready = coming.pop().result()
                coming += [reader.submit(fetched, each) for each in pieces[number : number + 1]]
                yield ready

    def _decode_all(
        self, boards: Ints, small: Ints, threads: int, progress: Callable[[float], None]
    ) -> None:
        every = np.union1d(boards, small).tolist()
        wanted = set(boards.tolist()), set(small.tolist())
        for store in self.stores.values():
            store.refresh()  # another job may have trimmed the cache
        if not any(self._missing(*wanted).values()):
            return
        with self.open(threads) as video:
            for start in range(0, len(every), STEP_TICKS):
                some = set(every[start : start + STEP_TICKS])
                report = partial(progress, start / len(every))
                report()
                self._decode(video, some & wanted[0], some & wanted[1], report)

    def _decode(
        self, video: Video, boards: set[int], small: set[int], on_frame: Callable[[], None]
    ) -> None:
        """Decode into the cache the boards and small crops that it lacks of these frames.

        Jobs take turns at one recording, so that none decodes what another just has.
        """
        with _turn_at(self.stores["board"].path):
            missing = self._missing(boards, small)
            for number, frame in video.frames(set().union(*missing.values())):
                on_frame()
                view = state.view_of(frame, self.regions)
                crops = {"board": view.board, "slots": view.slots, "gauge": view.gauge}
                crops["thumb"] = state.shrink(view.board, (THUMB_PX, THUMB_PX))
                for part, crop in crops.items():
                    if crop is not None and number in missing[part]:
                        self.stores[part].add(number, crop)

    def _missing(self, boards: set[int], small: set[int]) -> dict[str, set[int]]:
        return {
            part: {
                number for number in (boards if part == "board" else small) if number not in store
            }
            for part, store in self.stores.items()
        }

    def _state_frames(self, times_s: Floats) -> Ints:
        return self.index.frames_at(np.concatenate([times_s, state.past_times(times_s)]))


_OPENING = threading.Lock()
_store = lru_cache(maxsize=1000)(FrameStore)
"""Jobs share each store, since opening one reads it all to check it."""


@lru_cache(maxsize=1000)
def _turn_at(_: Path) -> threading.Lock:
    return threading.Lock()
