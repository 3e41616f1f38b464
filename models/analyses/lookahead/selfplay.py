"""Training the lookahead's network. Spawned processes play while this thread learns."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import TYPE_CHECKING

from kibitz.core.errors import KibitzError
from kibitz.core.processes import POOL_SIZE, process_pool, result_of
from kibitz.core.progress import Progress, silent
from kibitz.core.project.project import Project
from kibitz.core.rules import load_rules
from kibitz.models.analyses.lookahead import stored_networks as stored
from kibitz.models.analyses.lookahead.experience import Experience, recorded, self_play
from kibitz.models.analyses.lookahead.generations import TRAINING_MINUTES, Generation
from kibitz.models.analyses.lookahead.network import SearchNetwork
from kibitz.models.analyses.lookahead.players import by_policy, contest
from kibitz.models.analyses.lookahead.replays import Match, matches_in, rules_of
from kibitz.models.devices import use_threads
from kibitz.models.runs.locks import training_lock

if TYPE_CHECKING:
    from kibitz.models.analyses.lookahead.learner import Learner

CHECKPOINT_EVERY_S = 15.0
MAX_MATCHES = 200
COPY_EPOCHS, COPY_RATE = 20, 2e-3
GAMES = {Generation.TAUGHT: 128, Generation.ZERO: 32}
"""Played in lockstep by one process, with one version of the network."""
RATES = {Generation.TAUGHT: 6e-4, Generation.ZERO: 1e-3}
ZERO_MEMORY = 12
"""Batches of searched games that are kept and learnt from again, since they are dear."""
TRIAL_DEALS = 50


@dataclass(frozen=True)
class SelfPlayResult:
    generation: Generation
    games: int
    """Games of self-play, in this training and in earlier ones."""
    score: float
    """Without search, against the network from before this self-play; a draw counts half."""
    warnings: tuple[str, ...]

    @property
    def summary(self) -> str:
        return (
            f"The {self.generation} network has played {self.games} games against itself."
            f" It now wins {self.score:.0%} against what it was."
        )


def train_by_self_play(
    project: Project,
    generation: Generation | None = None,
    *,
    minutes: float = TRAINING_MINUTES,
    seed: int = 0,
    fresh: bool = False,
    progress: Progress = silent,
) -> SelfPlayResult:
    """Train a generation's network by self-play, and save it in the project.

    It goes on from the last checkpoint, unless `fresh`. The default generation is taught if a match
    has both sides labelled, and otherwise zero.
    """
    rules, ends_at = rules_of(project), time.monotonic() + 60 * minutes
    name = project.settings.rules or ""
    recordings = (each for each in project.settings.recordings if each.train)
    matches = [m for each in recordings for m in matches_in(project, each) if m.has_both_sides]
    generation = generation or (Generation.TAUGHT if matches else Generation.ZERO)
    if generation is Generation.PLAIN:
        raise KibitzError("plain search has no network to train")
    warnings: list[str] = []
    network, games = stored.fresh_network(rules, generation, seed), 0
    if resuming := not fresh and stored.network_path(project, generation).exists():
        network, info = stored.read_network(project, rules, generation)
        games = info.games

    with training_lock(project, "selfplay"), process_pool() as pool:
        # Torch loads here, while the processes start.
        from kibitz.models.analyses.lookahead.learner import Learner

        use_threads(1)
        if generation is Generation.TAUGHT and not resuming:
            examples = _recorded(pool, name, matches[-MAX_MATCHES:], progress, warnings.append)
            network = _copy(Learner(network, seed), examples, progress)
            stored.write_network(project, stored.COPIED, network, games)
        learner, saved_at, games_before = Learner(network, seed), time.monotonic(), games
        try:
            for _ in _rounds(pool, name, learner, generation, (seed, games), ends_at, progress):
                games += GAMES[generation]
                if time.monotonic() - saved_at > CHECKPOINT_EVERY_S:
                    stored.write_network(project, generation, learner.network, games)
                    saved_at = time.monotonic()
        finally:
            if games > games_before:
                stored.write_network(project, generation, learner.network, games)
        trial = pool.submit(_trial, name, learner.network, network)
        score = result_of(trial, partial(progress, "Trying it out", 0))
    return SelfPlayResult(generation, games, score, tuple(warnings))


def _recorded(
    pool: Executor, name: str, matches: list[Match], progress: Progress, warn: Callable[[str], None]
) -> Experience:
    parts, results = [], [pool.submit(_replayed, name, match) for match in matches]
    for done, (match, result) in enumerate(zip(matches, results, strict=True)):
        try:
            parts.append(result_of(result, partial(progress, "Replaying", done / len(matches))))
        except KibitzError as error:
            warn(f"{match.recording} is left out: {error}")
    if not (parts := [part for part in parts if len(part)]):
        raise KibitzError(
            "no match can be replayed; label both sides' moves in one,"
            " or train the zero generation, which needs none"
        )
    return Experience.joined(parts)


def _copy(learner: "Learner", examples: Experience, progress: Progress) -> SearchNetwork:
    for epoch in range(COPY_EPOCHS):
        progress("Learning from the recordings", epoch / COPY_EPOCHS)
        learner.imitate(examples, _annealed(COPY_RATE, epoch / COPY_EPOCHS))
    return learner.network


def _rounds(
    pool: Executor,
    name: str,
    learner: "Learner",
    generation: Generation,
    seed: tuple[int, int],
    ends_at: float,
    progress: Progress,
) -> Iterator[None]:
    """Learn from batches of games, yielding after each: at least one, and then until `ends_at`."""
    began_at, memory = time.monotonic(), deque[Experience](maxlen=ZERO_MEMORY)
    orders = (
        pool.submit(_played, name, learner.network, generation, (*seed, number))
        for number in count()
    )

    def done() -> float:
        return min((time.monotonic() - began_at) / max(ends_at - began_at, 1e-3), 1)

    def report() -> None:
        progress("Self-play", done())

    waiting = deque(next(orders) for _ in range(POOL_SIZE))
    while waiting:
        report()
        experience, rate = (
            result_of(waiting.popleft(), report),
            _annealed(RATES[generation], done()),
        )
        if done() < 1:
            waiting.append(next(orders))
        if generation is Generation.ZERO:
            memory.append(experience)
            learner.imitate(Experience.joined(memory), rate)
        else:
            learner.reinforce(experience, rate)
        yield


def _annealed(rate: float, done: float) -> float:
    return rate * (0.55 + 0.45 * math.cos(math.pi * done))


# These run in the pool. Each loads the rules itself, so that a plug-in need not be picklable.


def _replayed(name: str, match: Match) -> Experience:
    rules = load_rules(name)
    return recorded(rules, match.plays_under(rules))


def _played(
    name: str, network: SearchNetwork, generation: Generation, seed: tuple[int, ...]
) -> Experience:
    return self_play(load_rules(name), network, generation, GAMES[generation], seed)


def _trial(name: str, new: SearchNetwork, old: SearchNetwork) -> float:
    rules = load_rules(name)
    players = partial(by_policy, rules, new), partial(by_policy, rules, old)
    return float(contest(rules, *players, range(TRIAL_DEALS)).mean())
