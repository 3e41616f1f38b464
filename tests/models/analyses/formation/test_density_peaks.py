import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.formation_brute import brute_core, brute_delta, brute_rho

from kibitz.models.analyses.formation.density import automatic_cutoff
from kibitz.models.analyses.formation.options import Kernel
from kibitz.models.analyses.formation.peaks import decision_graph

CENTRES = np.array([(0, 0), (8, 0), (3, 7), (12, 9)])


def blobs(count=600, spread=1.0):
    truth = np.arange(count) % len(CENTRES)
    return np.random.default_rng(0).normal(CENTRES[truth], spread), truth


def check_against_brute_force(points, kernel, cutoff=None):
    graph = decision_graph(points, kernel, cutoff)
    assert graph.rho == pytest.approx(brute_rho(points, graph.cutoff, kernel), abs=1e-8)
    assert graph.delta == pytest.approx(brute_delta(points, graph.rho))
    labels = graph.labels(graph.centres(3))
    assert (graph.core(labels) == brute_core(points, graph.cutoff, graph.rho, labels)).all()


@pytest.mark.parametrize("kernel", Kernel)
@pytest.mark.parametrize(
    "points",
    [
        blobs(spread=2)[0],
        blobs()[0].round(),
        np.vstack([blobs()[0], [(1e6, -1e6)]]),
        np.random.default_rng(0).normal(size=(300, 4)),
        np.ones((20, 2)),
    ],
    ids=["overlapping", "ties", "outlier", "four dimensions", "one place"],
)
def test_density_distance_and_halo_equal_brute_force(points, kernel):
    check_against_brute_force(points, kernel)


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=60),
    st.sampled_from(Kernel),
    st.sampled_from([0.5, 1, 2, 50]),
)
def test_points_on_a_lattice_and_exactly_at_the_cutoff(points, kernel, cutoff):
    check_against_brute_force(np.array(points, float), kernel, cutoff)


def test_the_cutoff_gives_a_point_two_neighbours_in_a_hundred():
    points, _ = blobs(2000)
    neighbours = brute_rho(points, automatic_cutoff(points), Kernel.COUNTING)
    assert neighbours.mean() / len(points) == pytest.approx(0.02, rel=0.15)


def test_the_number_of_clusters_is_found():
    points, truth = blobs()
    graph = decision_graph(points)
    centres = graph.centres()
    assert len(centres) == len(CENTRES)
    assert np.mean(truth[centres][graph.labels(centres)] == truth) > 0.99


def test_picked_centres_need_not_include_the_densest_point():
    points, truth = blobs()
    graph = decision_graph(points)
    others = np.delete(np.arange(len(CENTRES)), truth[graph.rho.argmax()])
    labels = graph.labels(np.array([graph.peak_near(place) for place in CENTRES[others]]))
    for number, blob in enumerate(others):
        assert np.mean(labels[truth == blob] == number) > 0.95
