"""Training a project's policy into a run."""

import math
import os
import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np

from kibitz.core.media.state import TICK_S
from kibitz.core.progress import Progress, silent
from kibitz.core.project.coverage import Span, within
from kibitz.core.project.project import Project
from kibitz.core.storage.files import delete_drafts, inside, write_atomically
from kibitz.core.storage.typed_json import dump_typed
from kibitz.models.dataset.prepare import PreparedDataset, prepare_dataset
from kibitz.models.devices import Device, use_threads
from kibitz.models.policy.checkpoint import optimiser_tensors, restore_optimiser
from kibitz.models.policy.network import Network
from kibitz.models.policy.policy import Policy
from kibitz.models.review.learning_curve import learning_curve
from kibitz.models.review.scoring import MAX_TICKS, policy_passes, scorecard, trials
from kibitz.models.review.unlike import widest_margins
from kibitz.models.runs import store as runs
from kibitz.models.runs.checkpoints import Run, priced, read_checkpoint, save_checkpoint
from kibitz.models.runs.locks import training_lock
from kibitz.models.runs.store import Outcome, RunInfo
from kibitz.models.suggestions.advice import DisplayRule
from kibitz.models.suggestions.display import ThresholdCurve, balanced_threshold
from kibitz.models.suggestions.scorecard import Guess, Scorecard
from kibitz.models.training.epoch import EPOCHS, Epoch
from kibitz.models.training.trainer import Trainer

LOSS_SPREAD = 1.2
"""How much one move's loss differs between epochs. A later epoch is the safer bet unless it is
worse by more than that would explain."""
MAX_THREADS = 4


def train(
    project: Project,
    *,
    device: Device = Device.AUTO,
    seed: int = 0,
    epochs: int = EPOCHS,
    resume: bool = False,
    validate: bool = True,
    with_curve: bool = False,
    progress: Progress = silent,
    on_epoch: Callable[[Sequence[Epoch]], None] = lambda _: None,
) -> Outcome:
    """Train the project's policy into a new run, or with `resume` into the newest.

    Stopped midway, it leaves a run that can be used or resumed, but displaces no finished one.
    """
    target = device.resolve()
    # Torch's threads spin while they wait for one another, so one that has to share its core with
    # the window or the game slows all of them several times over. Half the cores are as quick.
    threads = max(min((os.cpu_count() or 1) // 2, MAX_THREADS), 1)
    use_threads(threads)
    with training_lock(project):
        run_folder = _newest_folder(project) if resume else _new_folder(project)
        folder = source = run_folder
        if resume and runs.is_finished(run_folder):
            folder = inside(project.folder, "runs", run_folder.name, runs.RESUMED)
            source = folder if (folder / runs.INFO).exists() else run_folder
        delete_drafts(folder)
        last, stored = read_checkpoint(project, source / runs.LAST) if resume else (None, {})
        dataset = prepare_dataset(
            project, progress, validate=validate, earlier=last.info.recordings if last else ()
        )
        info = _first_info(project, dataset, seed, epochs)
        if last:
            info = _resumed_info(info, last.info, epochs)
        trainer = Trainer(dataset.data, target, info.seed, info.mirrors)
        best, best_loss = None, math.inf
        if last:
            _adopt(trainer.network, last, info.actions)
            if (last.info.actions, last.info.grid) == (info.actions, info.grid):
                restore_optimiser(trainer.optimiser, stored)
            best, best_loss = _earlier_best(project, source, trainer, info)

        held_out = dataset.data.held_out
        noise = LOSS_SPREAD / math.sqrt(held_out.move_count if held_out else 1)
        schedule = range(info.schedule[0], info.schedule[1] + 1)
        for number in range(len(info.epochs) + 1, schedule.stop):
            policy, epoch = trainer.run_epoch(number, schedule, partial(progress, "Training"))
            info = replace(info, mirrors=trainer.mirrors, epochs=(*info.epochs, epoch))
            save_checkpoint(folder / runs.LAST, info, policy, optimiser_tensors(trainer.optimiser))
            if epoch.held_out_loss is None:
                (folder / runs.BEST).unlink(missing_ok=True)
            elif epoch.held_out_loss < best_loss + noise:
                best, best_loss = policy, min(epoch.held_out_loss, best_loss)
            if best:
                save_checkpoint(folder / runs.BEST, info, best)
            write_atomically(folder / runs.INFO, dump_typed(info))
            on_epoch(info.epochs)

        final = trainer.finished(best or policy)
        info, card = _assess(priced(final, runs.costs_of(project, info)), info, dataset, progress)
        info, unfinished, folder = replace(info, is_finished=True), folder, run_folder
        (folder / runs.SCORECARD).unlink(missing_ok=True)
        if best:
            save_checkpoint(folder / runs.BEST, info, final)
        else:
            (folder / runs.BEST).unlink(missing_ok=True)
        moments = optimiser_tensors(trainer.optimiser)
        save_checkpoint(folder / runs.LAST, info, policy if best else final, moments)
        write_atomically(folder / runs.INFO, dump_typed(info))
        if card:
            write_atomically(folder / runs.SCORECARD, dump_typed(card))
        if unfinished != folder:
            shutil.rmtree(unfinished, ignore_errors=True)
        if card and with_curve:
            use_threads(threads)
            card = replace(
                card, learning_curve=learning_curve(dataset, info, card, target, progress)
            )
            write_atomically(folder / runs.SCORECARD, dump_typed(card))
        return Outcome(int(folder.name), card)


def _new_folder(project: Project) -> Path:
    return inside(project.folder, "runs", str(max(runs.run_numbers(project), default=0) + 1))


def _newest_folder(project: Project) -> Path:
    runs.checkpoint_path(project)  # there must be one
    return inside(project.folder, "runs", str(runs.run_numbers(project)[-1]))


def _first_info(project: Project, dataset: PreparedDataset, seed: int, epochs: int) -> RunInfo:
    recordings = [times.recording for times in dataset.splits]
    moves = [
        (move.action_id, recording.board_xy(move))
        for recording, its in zip(recordings, dataset.splits.values(), strict=True)
        for move in compress(recording.moves, within(recording.releases_s, its.trained))
    ]
    spans: list[Span] = [span for each in recordings for span in each.covered]
    covered_min = sum(end - start for start, end in spans) / 60
    gaps = sum(len(each.moves) for each in recordings) - len(spans)
    per_min = max(gaps / covered_min, 1.0) if covered_min else 1.0
    # Until the run has been timed: twice the probability of acting at a moment taken at random.
    threshold = float(np.clip(2 * per_min * 3 * TICK_S / 60, 0.05, 0.5))
    return RunInfo(
        grid=project.settings.grid,
        actions=project.action_ids,
        histories=tuple((*each.former_ids, each.id) for each in project.settings.actions),
        lead_s=project.settings.lead_s,
        threshold=threshold,
        pace=ThresholdCurve(per_min, (threshold,), (per_min,)),
        recordings=tuple(dataset.splits.values()),
        label_counts=dict(Counter(action for action, _ in moves)),
        commonest=Guess.commonest(moves, project.settings.grid),
        mirrors=(),
        seed=seed,
        schedule=(1, epochs),
        epochs=(),
        is_finished=False,
        cues=dataset.cues,
        margins=widest_margins(recordings),
    )


def _resumed_info(fresh: RunInfo, last: RunInfo, epochs: int) -> RunInfo:
    """Return the info for a resumed run.

    An unfinished round is finished; after a finished one, another starts.
    """
    done = len(last.epochs)
    schedule = last.schedule if done < last.schedule[1] else (done + 1, done + epochs)
    # Play that the weights have seen stays marked so, even if it is left out from now on.
    gone = [part for part in last.recordings if not fresh.split_for(part.fingerprint)]
    return replace(
        fresh,
        recordings=(*fresh.recordings, *(part for part in gone if part.trained)),
        mirrors=last.mirrors,
        seed=last.seed,
        schedule=schedule,
        epochs=last.epochs,
    )


def _adopt(network: Network, run: Run, actions: tuple[str, ...]) -> None:
    before = run.info.actions
    rows = {row: before.index(action) for row, action in enumerate(actions) if action in before}
    network.adopt(run.policy.network.state_dict(), rows)


def _earlier_best(
    project: Project, folder: Path, trainer: Trainer, info: RunInfo
) -> tuple[Policy | None, float]:
    """Return the run's best policy so far and its loss, judged again as labels may have changed."""
    if not (folder / runs.BEST).exists():
        return None, math.inf
    network = Network(len(info.actions), info.grid)
    _adopt(network, read_checkpoint(project, folder / runs.BEST)[0], info.actions)
    policy, loss, _ = trainer.judge(network)
    return (None, math.inf) if loss is None else (policy, loss)


def _assess(
    policy: Policy, info: RunInfo, dataset: PreparedDataset, progress: Progress
) -> tuple[RunInfo, Scorecard | None]:
    """Set the pace of suggestions, and score the policy if there is held-out play."""
    validated = dataset.data.held_out is not None
    spans = dataset.spans(held_out=validated)
    rule = DisplayRule(info.threshold, info.lead_s)
    passes = policy_passes(
        policy, rule, spans, progress, MAX_TICKS if validated else MAX_TICKS // 6
    )
    if passes:
        offers = [each.offers for each in passes]
        minutes = sum(len(each.times_s) for each in offers) * TICK_S / 60
        per_min = max(sum(len(each.states_s) for each in passes), 1) / minutes
        pace = ThresholdCurve.measure(offers, info.lead_s, per_min)
        chances = np.concatenate([each.offers.chances[~each.held] for each in passes])
        rule = replace(rule, threshold=balanced_threshold(chances))
        info = replace(
            info, pace=pace.scaled_to(info.pace.player_per_min), threshold=rule.threshold
        )
    if not validated:
        return info, None
    tried = trials(policy, spans, dataset.plan.every_nth_move)
    tracks = [each.track(rule) for each in passes]
    return info, scorecard(policy, info, tried, tracks, dataset.splits)
