from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score

from kibitz.core.errors import KibitzError
from kibitz.core.progress import CancelledError
from kibitz.models.analyses.assignment import cheapest_labels
from kibitz.models.analyses.phases.clustering.fitting import fit_phases
from kibitz.models.analyses.phases.clustering.gaussians import Gaussians, moments_of
from kibitz.models.analyses.phases.clustering.toeplitz import ToeplitzLasso
from kibitz.models.analyses.phases.live import PhaseTracker
from kibitz.models.analyses.phases.naming import place_names, waiting_names, with_name
from kibitz.models.analyses.phases.options import PhaseMethod, PhaseOptions


def echoes(order, seed=0, rows=200):
    """Every row looks alike; in phase k, the last column repeats column k of the row before."""
    rng, truth = np.random.default_rng(seed), np.repeat(order, rows)
    values = rng.normal(size=(len(truth), 4))
    values[1:, 3] = 0.9 * values[np.arange(len(truth) - 1), truth[1:]] + 0.44 * values[1:, 3]
    return values, truth


@pytest.mark.parametrize("rows", [1, 2, 5, 8])
def test_the_assignment_is_the_cheapest_of_all(rows):
    rng = np.random.default_rng(rows)
    every = np.array(list(product(range(3), repeat=rows)))
    for _ in range(10):
        costs, switches = rng.normal(size=(rows, 3)), rng.uniform(0, 2, rows)
        totals = costs[np.arange(rows), every].sum(axis=1) + (np.diff(every) != 0) @ switches[1:]
        assert cheapest_labels(costs, switches).tolist() == every[totals.argmin()].tolist()


def test_admm_finds_what_a_general_optimiser_does():
    rng, sparsity = np.random.default_rng(0), 0.1
    covariance = np.corrcoef((rng.normal(size=(60, 4)) @ rng.normal(1, 2, size=(4, 4))).T)

    def toeplitz(v):
        now, lag = np.array([[v[0], v[1]], [v[1], v[2]]]), v[3:].reshape(2, 2)
        return np.block([[now, lag.T], [lag, now]])

    def objective(theta):
        if (values := np.linalg.eigvalsh(theta))[0] <= 0:
            return 1e9
        penalty = sparsity * (np.abs(theta).sum() - theta.trace())
        return np.sum(covariance * theta) - np.log(values).sum() + penalty

    best = minimize(
        lambda v: objective(toeplitz(v)), [1, 0, 1, 0, 0, 0, 0], method="SLSQP", tol=1e-10
    )
    (theta,) = ToeplitzLasso(1, 2, 2).solve(covariance[None], np.array([sparsity]), 1e-7)
    np.testing.assert_allclose(theta, toeplitz(best.x), atol=5e-3)
    np.testing.assert_array_equal(theta[:2, :2], theta[2:, 2:])
    assert objective(theta) <= best.fun + 1e-6


def test_costs_are_minus_the_log_density():
    rng = np.random.default_rng(0)
    rows, mean, covariance = rng.normal(size=(9, 3)), np.ones(3), np.cov(rng.normal(size=(3, 9)))
    model = Gaussians(mean[None], np.linalg.inv(covariance)[None])
    expected = -multivariate_normal(mean, covariance).logpdf(rows) - 1.5 * np.log(2 * np.pi)
    np.testing.assert_allclose(model.costs(rows)[:, 0], expected, rtol=1e-4)
    assert model.summed_costs(moments_of(rows)[None]).item() == pytest.approx(expected.sum())


def test_phases_that_differ_only_across_time_are_found_with_nothing_given():
    values, truth = echoes([0, 1, 2, 1, 0])
    fit = fit_phases([values], PhaseOptions())
    assert fit.assigner.window == 2
    assert np.mean(fit.labels == truth) > 0.98
    k_means = fit_phases([values], PhaseOptions(PhaseMethod.K_MEANS, clusters=3))
    assert adjusted_rand_score(truth, k_means.labels) < 0.05


def test_noise_is_one_phase():
    assert not fit_phases(
        [np.random.default_rng(0).normal(size=(800, 3))], PhaseOptions()
    ).labels.any()


def test_constant_collinear_missing_and_wild_values_change_little():
    values, truth = echoes([0, 1, 0, 2])
    values = np.column_stack([1e6 * values, np.ones(800), values[:, 0], np.full(800, np.nan)])
    values[np.random.default_rng(0).random(values.shape) < 0.02] = np.nan
    values[:30, 2], values[500, 1] = np.nan, 1e300
    assert np.mean(fit_phases([values], PhaseOptions(window=2, clusters=3)).labels == truth) > 0.95


@pytest.mark.parametrize("gap", [slice(250, 330), slice(500, 900), slice(100, 1100)])
def test_a_long_gap_in_a_column_is_no_phase(gap):
    rng, truth = np.random.default_rng(0), np.repeat([0, 1, 2, 0, 2, 1], 200)
    values = np.einsum("tij,tj->ti", rng.normal(size=(3, 4, 4))[truth], rng.normal(size=(1200, 4)))
    values[gap, 1] = np.nan
    assert np.mean(fit_phases([values], PhaseOptions()).labels == truth) > 0.97


def test_a_phase_means_the_same_in_every_sequence():
    (one, first), (two, second) = echoes([0, 1]), echoes([2, 1, 0], seed=1)
    labels = fit_phases([one, two], PhaseOptions(window=2, clusters=3)).labels
    assert np.mean(labels == np.concatenate([first, second])) > 0.98


def test_fs_ticc_cuts_by_the_state_alone_but_models_the_decisions_too():
    values, truth = echoes([0, 1, 0, 1])
    misleading = np.random.default_rng(1).normal(size=800) + 8 * (np.arange(800) >= 300)
    both, decisions = [np.column_stack([values, misleading])], np.arange(5) == 4
    selective = fit_phases(both, PhaseOptions(PhaseMethod.FS_TICC, 2, 2), decisions)
    plain = fit_phases(both, PhaseOptions(PhaseMethod.TICC, 2, 2), decisions)
    assert np.mean(selective.labels == truth) > 0.98
    assert np.mean(plain.labels == (np.arange(800) >= 300)) > 0.98
    assert selective.model.precisions.shape == (2, 10, 10)


@pytest.mark.parametrize("method", [PhaseMethod.K_MEANS, PhaseMethod.FUZZY_C_MEANS])
def test_the_baselines_find_blobs_and_their_number(method):
    truth = np.repeat([0, 1, 2], 50)
    values = 9 * np.eye(3)[truth] + np.random.default_rng(0).normal(size=(150, 3))
    assert fit_phases([values], PhaseOptions(method)).labels.tolist() == truth.tolist()


def test_following_new_rows_names_their_phase_soon_after_it_starts():
    follower = PhaseTracker(
        fit_phases([echoes([0, 1, 2])[0]], PhaseOptions(window=2, clusters=3)).assigner
    )
    values, truth = echoes([2, 0, 1], seed=5)
    followed = np.array([follower.add(row) for row in values])
    assert (followed == truth)[np.arange(600) % 200 >= 60].all()


def test_a_fit_reports_and_can_be_cancelled():
    def progress(stage, fraction):
        assert 0 <= fraction <= 1
        if stage == "Fitting phases":
            raise CancelledError

    with pytest.raises(CancelledError):
        fit_phases([echoes([0, 1])[0]], PhaseOptions(), progress=progress)


@pytest.mark.parametrize("method", PhaseMethod)
def test_the_smallest_series_give_labels_or_a_message(method):
    rng = np.random.default_rng(0)
    for rows, window, clusters in product((1, 8, 13), (None, 3), (None, 1, 3)):
        sequences = [rng.integers(0, 2, (rows, 2)).astype(float), np.ones((1, 2))]
        try:
            labels = fit_phases(
                sequences, PhaseOptions(method, window, clusters, restarts=1)
            ).labels
        except KibitzError as error:
            assert "too short" in str(error)
        else:
            assert len(labels) == rows + 1


def test_a_name_follows_its_stretch_of_time_and_never_moves_to_another():
    early, late = {"a": [(0, 50)]}, {"a": [(50, 100)]}
    names = with_name((), late, "Push")
    renumbered = [{"a": [(45, 100)], "b": [(0, 9)]}, {"a": [(0, 45)], "b": []}]
    assert [name and name.text for name in place_names(names, renumbered)] == ["Push", None]
    split = [early, {"a": [(50, 80)]}, {"a": [(80, 100)]}]
    assert place_names(names, split) == [None] * 3
    assert waiting_names(names, split) == ["Push"]
    assert place_names(names, [{"other": [(50, 100)]}]) == [None]
    assert with_name(names, late, " ") == ()
