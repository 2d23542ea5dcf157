"""What is particular to one method, against SciPy, scikit-learn or its own definition."""

import numpy as np
import pytest
import scipy.optimize
from scipy.cluster.hierarchy import cut_tree, linkage
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score

import swarmkit
from swarmkit.kernels import stream
from swarmkit_aps.layers import Emission, Layers, _deposit, _sample

WINE = load_wine().data


def recording(function):
    def recorded(x):
        recorded.calls.append(x.copy())
        return function(x)

    recorded.calls = []
    return recorded


def rough(x):
    return scipy.optimize.rosen(x) + 30 * np.sin(9 * x).sum()


@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("function", [scipy.optimize.rosen, rough])
def test_nelder_mead_visits_the_points_that_scipys_does(function, adaptive):
    ours, theirs, x0 = recording(function), recording(function), np.array([-1.2, -0.3, -2, -0.7])
    method = swarmkit.optimizer("nelder_mead", adaptive=adaptive)
    swarmkit.minimize(ours, [(-20, 20)] * 4, method, x0=x0, max_evaluations=150)
    simplex = x0 + 2 * np.eye(5, 4, -1)
    options = {"initial_simplex": simplex, "adaptive": adaptive, "maxfev": 150, "xatol": 0}
    scipy.optimize.minimize(theirs, x0, method="Nelder-Mead", options=options)
    np.testing.assert_allclose(ours.calls, theirs.calls, atol=1e-7)


def test_nelder_mead_ends_at_a_starts_optimum_but_without_one_looks_further():
    def two_wells(x):
        return min((x[0] - 5) ** 2 + 1, (x[0] + 5) ** 2)

    local = swarmkit.minimize(two_wells, [(-9, 9)], "nelder_mead", x0=[6])
    assert (local.stop_reason, local.value) == ("converged", pytest.approx(1))
    free = swarmkit.minimize(two_wells, [(-9, 9)], "nelder_mead", seed=0, max_evaluations=2_000)
    assert (free.evaluations, free.value) == (2_000, pytest.approx(0))


def test_annealing_takes_the_same_path_in_any_units():
    paths = []
    for unit in 1, 2.0**-40:
        function = recording(lambda x, unit=unit: unit * rough(x))
        swarmkit.minimize(function, [(-2, 2)] * 3, "sa", seed=0, max_evaluations=2_000)
        paths.append(function.calls)
    np.testing.assert_allclose(*paths)


@pytest.mark.parametrize("recipe", ["sa", "ts(form='labels', packing=1)"])
def test_a_single_point_method_also_goes_uphill(recipe):
    run = swarmkit.start(swarmkit.ClusteringProblem(WINE, 3), recipe, seed=0)
    values = []
    while run.spent < 5_000:
        run.advance(run.spent + 1)
        values.append(run.state[0].values[0])
    assert np.diff(values).max() > 1e-6 * min(values)


def test_tabu_search_packs_rows_by_single_linkage():
    data = np.random.default_rng(0).normal(size=(200, 3))
    levels = swarmkit.ClusteringProblem(data, 3).labels.coarse_steps(0.25)
    for joins, level in zip([150, 75, 37, 18, 9, 4, 2, 1], levels, strict=True):
        rows, starts, _ = level.context
        expected = cut_tree(linkage(data, "single"), 200 - joins).ravel()
        groups = np.arange(200 - joins).repeat(np.diff(starts))
        assert adjusted_rand_score(expected[rows], groups) == 1


def test_tabu_search_releases_all_units_and_then_ends():
    problem = swarmkit.ClusteringProblem(WINE, 3)
    run = swarmkit.start(problem, "ts(form='labels')", seed=0, max_evaluations=10**8)
    run.advance()
    assert run.stop_reason == "converged"
    assert run.state.counters.level == len(problem.labels.coarse_steps(0.25))


@pytest.mark.parametrize("name", ["kga", "gka"])
def test_a_child_is_one_kmeans_pass_from_its_parent(name):
    start = WINE[[0, 1, 2]]
    method = swarmkit.optimizer(name, population=2, mutation=0)
    problem = swarmkit.ClusteringProblem(WINE, init=start)
    run = swarmkit.start(problem, method, seed=0, max_evaluations=6)
    run.receive(problem.start)
    run.advance()
    peer = KMeans(3, init=start, max_iter=1, n_init=1).fit(WINE)
    expected = peer.cluster_centers_.ravel() if name == "kga" else peer.labels_
    np.testing.assert_allclose(run.incumbent.x, expected)


def test_aco_solves_a_rotated_ellipsoid():
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(8, 8))).Q * np.geomspace(1, 1e3, 8)

    def ellipsoid(x):
        return (((x - 1) @ turn) ** 2).sum(axis=1)

    options = {"vectorized": True, "seed": 0, "max_evaluations": 50_000, "target": 1e-10}
    assert swarmkit.minimize(ellipsoid, [(-5, 5)] * 8, "aco(rotate=True)", **options).value <= 1e-10


def test_aps_draws_with_the_scaled_covariance_of_its_points():
    rng, count = np.random.default_rng(0), 60
    points = rng.multivariate_normal([5, -3], [[4, 1.8], [1.8, 1]], count)
    layers, drawn, bound = Layers.empty(1, count, 2), np.empty((5_000, 2)), np.full(2, 99.0)
    _deposit(points, np.arange(count), layers, 0)
    emission, draws = Emission.of(count, 1e4, 0.5, 0.2), stream(0)  # only the best point emits
    for out in drawn:
        _sample(draws, layers, 0, emission, -bound, bound, out)
    np.testing.assert_allclose(drawn.mean(axis=0), points[0], atol=0.05)
    np.testing.assert_allclose(np.cov(drawn.T), 0.25 * np.cov(points.T), rtol=0.06)


def test_knm_pso_is_a_chain_that_nears_the_least_sum_of_distances():
    result = swarmkit.cluster(WINE, 3, "knm_pso", objective="distance", seed=0)
    assert result.optimizer == "chain(restarts(kmeans, count=5), nm_pso)"
    assert result.value == pytest.approx(16292.1846, rel=1e-3)


def test_aligning_undoes_a_shuffle_of_the_centres():
    rng, centers = np.random.default_rng(0), WINE[::30]
    shuffled = np.array([centers, *(rng.permutation(centers) for _ in range(5))]).reshape(6, -1)
    assert (swarmkit.ClusteringProblem(WINE, 6).space.align(shuffled) == centers.ravel()).all()
