"""TICC beside fast_ticc, FS-TICC beside TICC, and the automatic choices beside the silhouette."""

import importlib.resources
import importlib.util
import io
import json
import random
import sys
from contextlib import redirect_stdout, suppress
from functools import partial

import numpy as np
from harness import Result, at_least, duration, faster, kibitz, median_time, timed
from phases_series import SEQUENCES, WINDOW, macro_f1, recipe
from threadpoolctl import threadpool_limits

from kibitz.models.analyses.phases.clustering.centres import silhouette
from kibitz.models.analyses.phases.clustering.fitting import COUNTS, fit_phases
from kibitz.models.analyses.phases.options import PhaseMethod, PhaseOptions

PEER = "fast_ticc"
RECIPE_BETAS = (5, 10, 25)
"""The peer is scored at the best of its βs, picked on the test data itself."""
MOTION_SETTINGS = ((1, "motion", (400, 1600, 4000)), (5, "scaled", (400, 1600)))
"""Raw angles suit the peer a little better, but with w=5 its ADMM then takes minutes for each β."""
PEER_ROUNDS = 30
"""For accuracy only: some of its runs cycle for ever."""
NOISE_COLUMNS = 15


def measure(bench):
    if not (has_peer := importlib.util.find_spec(PEER) is not None):
        print("phases: no peer; install it with `pip install fast_ticc==1.1.0`", file=sys.stderr)
    synthetic = [recipe(sequence, seed) for sequence in SEQUENCES for seed in range(5)]
    with threadpool_limits(1):
        peer = best_of_peer(bench, "recipe", synthetic, WINDOW, RECIPE_BETAS) if has_peer else None
        what = "Macro-F1, synthetic recipe, 4 sequences × 5 seeds, w and K given"
        yield at_least(what, mean_f1(synthetic, window=WINDOW), 0.97, peer[1] if peer else "")
        for method in (PhaseMethod.K_MEANS, PhaseMethod.FUZZY_C_MEANS):
            yield Result(f"The same by {method.label}", f"{mean_f1(synthetic, method=method):.3f}")
        yield from automatic(synthetic)
        yield from noisy_decisions(synthetic)
        if has_peer:
            yield from speed(bench)
        yield from motion(bench, has_peer)


def labels_of(values, decisions=None, **options):
    return fit_phases([values], PhaseOptions(**options), decisions).labels


def mean_f1(series, decisions=None, **options):
    """With the true number of phases given."""
    return np.mean(
        [
            macro_f1(truth, labels_of(values, decisions, clusters=len(set(truth)), **options))
            for values, truth in series
        ]
    )


def automatic(series):
    def by_silhouette(values):
        tries = (labels_of(values, window=WINDOW, clusters=count) for count in COUNTS[1:])
        return max(tries, key=partial(silhouette, values))

    def score(label):
        found = [(truth, label(values)) for values, truth in series]
        right = sum(len(set(truth)) == len(set(labels)) for truth, labels in found)
        return f"{np.mean([macro_f1(*each) for each in found]):.3f}, K right in {right}"

    what = f"The same {len(series)} series with nothing given"
    yield Result(what, score(labels_of), f"K by silhouette, w given: {score(by_silhouette)}")


def noisy_decisions(series):
    rng = np.random.default_rng(0)
    noisy = [
        (np.column_stack([values, rng.normal(size=(len(values), NOISE_COLUMNS))]), truth)
        for values, truth in series
    ]
    decisions = np.arange(noisy[0][0].shape[1]) >= series[0][0].shape[1]
    scores = []
    times_s = [
        timed(lambda m=method: scores.append(mean_f1(noisy, decisions, method=m, window=WINDOW)))
        for method in (PhaseMethod.FS_TICC, PhaseMethod.TICC)
    ]
    what = f"FS-TICC with {NOISE_COLUMNS} decision columns of noise"
    ours, plain = scores
    yield Result(
        f"{what}, macro-F1", f"{ours:.3f}", f"TICC: {plain:.3f}", "", "higher", ours > plain
    )
    yield faster(f"{what}, time", times_s[0] / len(noisy), "TICC", times_s[1] / len(noisy), 1)


def speed(bench):
    path = importlib.resources.files(PEER) / "example_data.txt"
    values = np.loadtxt(path, delimiter=",")
    peer_labels(values[:2000], 1, 2, 600)  # numba compiles
    for window, clusters in ((1, 8), (5, 5)):
        what = f"The peer's example, {len(values):,}×10, w={window}, K={clusters}"
        ours_s = median_time(partial(labels_of, values, window=window, clusters=clusters), 3)
        peer_s = timed(partial(peer_labels, values, window, clusters, 600))
        yield faster(what, ours_s, f"warm {PEER}", peer_s, 5)
        command = partial(kibitz, "phases", path, "--window", window, "--clusters", clusters)
        yield faster(f"{what}, the whole command", timed(command), f"warm {PEER}", peer_s)

    def ten_times(path):
        rng = np.random.default_rng(0)
        copies = [
            values + rng.normal(0, 0.01 * values.std(axis=0), values.shape) for _ in range(10)
        ]
        np.savetxt(path, np.concatenate(copies), "%.6g", ",")

    large = bench.cached("phases/ten_times.csv", ten_times)
    for what, options in (("w=5, K=5", ("--window", 5, "--clusters", 5)), ("nothing given", ())):
        seconds = timed(partial(kibitz, "phases", large, "--json", *options))
        yield Result(f"Ten times that, {what}, the whole command", duration(seconds))


def motion(bench, has_peer):
    series = []
    for name, entry in json.loads(bench.data("data", "series", "labels.json").read_text()).items():
        ends, states = list(map(int, entry["label"])), list(entry["label"].values())
        truth = np.repeat(states, np.diff([0, *ends]))
        values = np.loadtxt(bench.data("data", "series", name))[: len(truth)]
        series.append((values, truth[: len(values)]))
    scaled = [(values / values.std(axis=0), truth) for values, truth in series]
    forms = {"motion": series, "scaled": scaled}
    for window, form, betas in MOTION_SETTINGS:
        what = f"Macro-F1, {len(series)} motion-capture series, w={window}, K given"
        ours = mean_f1(series, window=window)
        if has_peer:
            best, words = best_of_peer(bench, form, forms[form], window, betas)
            yield Result(what, f"{ours:.3f}", words, target="≥ the peer", met=ours >= best)
        else:
            yield Result(what, f"{ours:.3f}")
    chosen = np.mean([macro_f1(truth, labels_of(values)) for values, truth in series])
    yield Result("The same with nothing given", f"{chosen:.3f}")


def peer_labels(values, window, clusters, beta, **options):
    from fast_ticc import ticc_labels

    random.seed(0)
    np.random.seed(0)
    with redirect_stdout(io.StringIO()):  # it prints its settings
        found = ticc_labels(values, window, clusters, 0.11, beta, **options)
    labels = np.array(found.point_labels)
    known = np.flatnonzero(labels >= 0)  # it leaves the ends unlabelled
    return labels[np.arange(len(labels)).clip(known[0], known[-1])]


def best_of_peer(bench, name, series, window, betas):
    """Its best mean macro-F1, and that in words. A run that gives up is left out, in its favour."""

    def score(beta, path):
        scores = []
        for values, truth in series:
            with suppress(RuntimeError):
                count = len(set(truth))
                labels = peer_labels(values, window, count, beta, iteration_limit=PEER_ROUNDS)
                scores.append(macro_f1(truth, labels))
        path.write_text(json.dumps(scores))

    files = {b: bench.cached(f"phases/{name}-{window}-{b}.json", partial(score, b)) for b in betas}
    scores = {beta: json.loads(path.read_text()) for beta, path in files.items()}
    beta = max(scores, key=lambda each: np.mean(scores[each]))
    mean, lost = np.mean(scores[beta]), len(series) - len(scores[beta])
    return mean, f"{PEER} at its best β ({beta}): {mean:.3f}" + f", {lost} failed" * bool(lost)
