"""Density peaks beside pydpc, and naming formations beside the paper's recipe and k-means."""

import csv
import importlib.util
import json
import subprocess
import sys

import numpy as np
from harness import Result, at_least, at_most, duration, faster, kibitz, median_time
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from support import formation_teams as teams
from support.formation_brute import brute_delta, brute_rho

from kibitz.models.analyses.formation.options import FormationMethod, FormationOptions, Kernel
from kibitz.models.analyses.formation.peaks import decision_graph
from kibitz.models.analyses.formation.sources import Positions, positions_in_file
from kibitz.models.analyses.formation.squad import Squad
from kibitz.models.analyses.formation.workflow import analyse

FIRST_SEED, TEAMS_A_SHAPE = 1000, 30
KNOWN = {
    "full_433_vs_433.ulg6.rcg.gz": ("4-3-3", "4-3-3"),
    "full_433_vs_442.ulg6.rcg.gz": ("4-3-3", "4-4-2"),
    "mt2018_vs_yushan2018.csv.gz": (None, "4-3-3"),
}
SAME = {"4-1-2-3": "4-3-3"}
PEERS = {FormationMethod.PEAKS: "paper's recipe", FormationMethod.KMEANS: "k-means"}
MEMORY_PROBE = """
import sys, time, numpy as np, psutil, threading
from kibitz.models.analyses.formation.options import Kernel
from kibitz.models.analyses.formation.peaks import decision_graph
def work():
    for kernel in Kernel:
        graph = decision_graph(np.load(sys.argv[1]), kernel)
        graph.core(graph.labels(graph.centres(10)))
thread, peak = threading.Thread(target=work), 0
thread.start()
while thread.is_alive():
    peak = max(peak, psutil.Process().memory_info().rss)
    time.sleep(0.002)
print(peak)
"""


def measure(bench):
    yield from exactness()
    yield from speed(bench)
    yield from generated_teams()
    yield from shape_sets(bench)
    yield from real_matches(bench)
    yield from commands(bench)


def positions(count):
    xy, _ = teams.match((4, 3, 3), (4, 4, 2), FIRST_SEED, count // 10)
    return (xy[:, 1:11] - xy[:, 1:11].mean(axis=1, keepdims=True)).reshape(-1, 2)


def cluster(points, count, kernel=Kernel.GAUSSIAN):
    graph = decision_graph(points, kernel)
    labels = graph.labels(graph.centres(count))
    graph.core(labels)
    return labels


def pydpc_cluster(points, count):
    """The same steps: cut-off, Gaussian density, δ, labels and halo. Centres by ρ·δ, like ours."""
    import pydpc

    peer = pydpc.Cluster(points, fraction=0.02, autoplot=False)
    delta = peer.delta.copy()
    peer.delta = delta * peer.density  # it takes centres only by thresholds
    peer.assign(-1, np.sort(peer.delta)[-count - 1])
    return peer.membership


def has_pydpc():
    return all(map(importlib.util.find_spec, ("pydpc", "matplotlib")))


def exactness():
    points = positions(4000)
    for kernel in Kernel:
        graph = decision_graph(points, kernel)
        rho = brute_rho(points, graph.cutoff, kernel)
        error = max(
            np.abs(graph.rho - rho).max(), np.abs(graph.delta - brute_delta(points, rho)).max()
        )
        yield at_most(f"Largest error in ρ and δ against brute force, {kernel}", error, 1e-9)


def speed(bench):
    points, what = positions(10_000), "Clustering 10,000 points, Gaussian density"
    ours_s = median_time(lambda: cluster(points, 10), 9)
    if has_pydpc():
        yield faster(what, ours_s, "pydpc", median_time(lambda: pydpc_cluster(points, 10), 3), 50)
    else:
        yield Result(what, duration(ours_s), "pydpc is not installed")
    counting_s = median_time(lambda: cluster(points, 10, Kernel.COUNTING), 9)
    yield Result("The same, counting density", duration(counting_s))
    many = positions(100_000)
    yield Result("Clustering 100,000 points", duration(median_time(lambda: cluster(many, 10), 3)))
    path = bench.cached("formation/points.npy", lambda path: np.save(path, positions(60_000)))
    peak = int(subprocess.check_output([sys.executable, "-c", MEMORY_PROBE, path]))
    yield at_most("Peak memory of a process that clusters 60,000 points", peak / 1e6, 500, "MB")


def generated_teams():
    right = {method: [] for method in FormationMethod}
    for seed, shape in enumerate(teams.SHAPES * TEAMS_A_SHAPE, start=FIRST_SEED):
        xy, _ = teams.match(shape, shape, seed, frames=3000)
        squad = Squad("", "left", (1, 0), True, np.arange(3000) * teams.STEP_S, xy[:, 1:11])
        positions = Positions(None, (squad,), (105, 68), (0, 300))
        for method, marks in right.items():
            # The peers' names for the match do not depend on their timelines, so those are skipped.
            options = FormationOptions(
                method,
                window_s=FormationOptions.window_s if method is FormationMethod.ROLES else 300,
            )
            marks.append(
                analyse(positions, options).formations[0].shape.name == teams.name_of(shape)
            )
    peers = ", ".join(f"{name}: {np.mean(right[method]):.3f}" for method, name in PEERS.items())
    count = len(right[FormationMethod.ROLES])
    what = f"Formations named exactly, {count} generated teams in six shapes"
    yield at_least(what, np.mean(right[FormationMethod.ROLES]), 0.9, peers)


def shape_sets(bench):
    for path in sorted(bench.data("data", "clusters").glob("*.arff")):
        lines = path.read_text().splitlines()
        rows = list(csv.reader(line for line in lines if line.strip() and line[0] not in "%@"))
        points, truth = np.array([row[:2] for row in rows], float), [row[2] for row in rows]
        count = len(set(truth))
        peers = {"k-means": KMeans(count, n_init=10, random_state=0).fit_predict(points)}
        if has_pydpc():
            peers["pydpc"] = pydpc_cluster(points, count)
        theirs = ", ".join(f"{n}: {adjusted_rand_score(truth, x):.3f}" for n, x in peers.items())
        score = adjusted_rand_score(truth, cluster(points, count))
        yield at_least(f"Adjusted Rand index, {path.stem}", score, 0.9, theirs)


def real_matches(bench):
    files = {bench.data("data", "robocup", name): truth for name, truth in KNOWN.items()}
    for path, truths in {**files, bench.data("data", "football", "tracking.csv.gz"): None}.items():
        positions = positions_in_file(path)
        found = {
            method: analyse(positions, FormationOptions(method)).formations
            for method in FormationMethod
        }
        for side, ours in enumerate(found[FormationMethod.ROLES]):
            name, truth = ours.shape.name, truths and truths[side]
            yield Result(
                f"{ours.squad.name} in {path.name}" + ("" if truths else ", listed as 4-2-3-1"),
                f"{name} ({ours.shape.confidence:.0%})",
                ", ".join(f"{peer}: {found[m][side].shape.name}" for m, peer in PEERS.items()),
                target=truth or "",
                met=truth and SAME.get(name, name) == truth,
            )


def commands(bench):
    def seconds(path, repeats=3):
        return median_time(lambda: json.loads(kibitz("formation", path, "--json")), repeats)

    def write_long_log(path):
        teams.save(path, teams.text_log(*teams.match((4, 3, 3), (4, 4, 2), FIRST_SEED, 60_000)))

    for name in KNOWN:
        whole_s = seconds(bench.data("data", "robocup", name))
        yield at_most(f"`kibitz formation {name}`, start to end", whole_s, 3, "s")
    long_log = bench.cached("formation/long.rcg.gz", write_long_log)
    yield Result("The same, for a log of 60,000 cycles", duration(seconds(long_log, 1)))
