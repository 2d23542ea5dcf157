import itertools

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris, make_blobs

import swarmkit
from swarmkit_constrained.transport import Network, assign, cost_matrix


def meets(labels, k, min_size=1, max_size=10**9, must_link=(), cannot_link=()):
    sizes = np.bincount(labels, minlength=k)
    return (
        min_size <= sizes.min() <= sizes.max() <= max_size
        and all(labels[a] == labels[b] for a, b in must_link)
        and all(labels[a] != labels[b] for a, b in cannot_link)
    )


def linear_optimum(costs, lower, upper):
    count, k = costs.shape
    sizes = sparse.kron(np.ones((1, count)), sparse.eye(k))
    once = sparse.kron(sparse.eye(count), np.ones((1, k)))
    limits = sparse.vstack([sizes, -sizes]), np.concatenate([upper, -lower])
    return linprog(costs.ravel(), *limits, once, np.ones(count)).fun


def links_from(truth, count, rng):
    pairs = rng.integers(len(truth), size=(count, 2))
    same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
    return {"must_link": pairs[same], "cannot_link": pairs[~same]}


@pytest.mark.parametrize("seed", range(24))
def test_the_assignment_equals_a_linear_programs_from_any_duals(seed):
    rng = np.random.default_rng(seed)
    k = int(rng.choice([1, 2, 3, 5, 31, 32, 40]))
    count = int(rng.integers(k, 900 if k < 10 else 120))
    costs = cost_matrix(count, k)
    costs[:] = rng.random((count, k)) * rng.random(k)
    if seed % 3 == 0:
        costs[:] = np.round(4 * costs)  # ties
    sizes = rng.multinomial(count, rng.dirichlet(np.ones(k)))
    bounds = np.maximum(sizes + rng.integers(4, size=(2, k)) * [[-1], [1]], 0)
    if seed % 4 == 0:
        bounds[1] = count
    labels, duals = np.zeros(count, np.int32), rng.normal(size=k) * (seed % 2)
    assign(Network.of(count, k), costs, bounds, labels, duals)
    found = np.bincount(labels, minlength=k)
    assert (bounds[0] <= found).all()
    assert (found <= bounds[1]).all()
    assert costs[np.arange(count), labels].sum() == pytest.approx(linear_optimum(costs, *bounds))


@pytest.mark.parametrize(
    ("objective", "metric"),
    [("sse", "sqeuclidean"), ("distance", "euclidean"), ("minkowski(r=1, p=1)", "cityblock")],
)
def test_the_labels_are_the_cheapest_for_the_centres_also_with_weights(objective, metric):
    X, _ = make_blobs([90, 30, 20, 10], 3, random_state=0)
    weights = np.random.default_rng(0).integers(4, size=len(X))
    limits = {"min_size": 30, "max_size": 45}
    result = swarmkit.cluster(X, 4, objective=objective, sample_weight=weights, seed=0, **limits)
    costs = weights[:, None] * cdist(X, result.centers, metric)
    assert result.feasible
    assert meets(result.labels, 4, **limits)
    assert result.value == pytest.approx(costs[np.arange(len(X)), result.labels].sum())
    assert result.value == pytest.approx(linear_optimum(costs, np.full(4, 30), np.full(4, 45)))


def brute_force(X, weights, k, limits):
    labels = np.array(list(itertools.product(range(k), repeat=len(X) - 1)))
    labels = np.pad(labels, ((0, 0), (1, 0)))
    members = labels[:, None, :] == np.arange(k)[:, None]
    sizes = members.sum(axis=2)
    fits = (sizes.min(axis=1) >= limits["min_size"]) & (sizes.max(axis=1) <= limits["max_size"])
    for name, together in ("must_link", True), ("cannot_link", False):
        for a, b in limits[name]:
            fits &= (labels[:, a] == labels[:, b]) == together
    shares = members[fits] * weights
    explained = (((shares @ X) ** 2).sum(axis=2) / shares.sum(axis=2)).sum(axis=1)
    return weights @ (X**2).sum(axis=1) - explained.max() if fits.any() else None


def small_case(seed):
    rng = np.random.default_rng(seed)
    k = int(rng.integers(2, 4))
    count = 12 if k == 2 else 9
    X, weights = rng.normal(size=(count, 2)), 1 + seed % 2 * rng.integers(5, size=count)
    must, cannot = ([rng.choice(count, 2, False) for _ in range(rng.integers(n))] for n in (5, 7))
    limits = {
        "min_size": int(rng.integers(1, count // k + 1)),
        "max_size": int(rng.integers(count // k, count)),
        "must_link": must,
        "cannot_link": cannot,
    }
    return X, weights, k, limits


@pytest.mark.parametrize("seed", range(60))
def test_auto_finds_the_optimum_of_a_small_case_or_says_that_there_is_none(seed):
    X, weights, k, limits = small_case(seed)
    optimum = brute_force(X, weights, k, limits)
    try:
        result = swarmkit.cluster(X, k, sample_weight=weights, seed=0, **limits)
    except ValueError:
        assert optimum is None
        return
    assert result.feasible == meets(result.labels, k, **limits) == (optimum is not None)
    assert optimum is None or result.value == pytest.approx(optimum)


def test_digits_reach_the_sse_of_k_means_constrained():
    result = swarmkit.cluster(load_digits().data, 10, min_size=161, max_size=198, seed=0)
    assert meets(result.labels, 10, 161, 198)
    assert result.value <= 1_174_184


@pytest.mark.parametrize("pairs", [30, 150, 600])
@pytest.mark.parametrize("sizes", [{}, {"min_size": 50}])
def test_links_drawn_from_the_classes_are_met_at_no_more_than_their_sse(pairs, sizes):
    X, truth = load_iris(return_X_y=True)
    limits = links_from(truth, pairs, np.random.default_rng(pairs)) | sizes
    result = swarmkit.cluster(X, 3, seed=0, **limits)
    assert meets(result.labels, 3, **limits)
    assert result.value <= 89.2975


def test_a_long_chain_of_cannot_links_alternates_between_two_clusters():
    X = np.random.default_rng(0).normal(size=(400, 2))
    chain = list(itertools.pairwise(np.random.default_rng(1).permutation(400)))
    assert meets(swarmkit.cluster(X, 2, cannot_link=chain, seed=0).labels, 2, cannot_link=chain)


def test_groups_of_mixed_sizes_are_packed_into_equal_clusters():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(36), np.tile([7, 5, 3, 3, 2, 4], 6))
    must = [(row, row + 1) for row in np.flatnonzero(np.diff(groups) == 0)]
    result = swarmkit.cluster(rng.normal(size=(144, 2)), 6, max_size=24, must_link=must, seed=0)
    assert meets(result.labels, 6, 24, 24, must)


def test_equal_rows_are_parted_where_the_sizes_need_it():
    result = swarmkit.cluster([0] * 9 + [1, 2, 3], 3, max_size=4, seed=0)
    assert np.bincount(result.labels).tolist() == [4, 4, 4]
    assert result.value == pytest.approx(5)


def test_many_equal_rows_do_not_stall_the_search():
    X = np.repeat(list(itertools.product(range(4), range(4))), 500, axis=0)
    assert swarmkit.cluster(X, 8, min_size=1000, seed=0).value == pytest.approx(len(X) / 4)


def test_limits_that_do_not_bind_cost_nothing():
    result = swarmkit.cluster(load_iris().data, 3, min_size=5, max_size=100, seed=0)
    assert result.value == pytest.approx(78.85144, abs=1e-5)


@pytest.mark.parametrize("budget", [1, 2, 9, 200])
def test_any_budget_gives_a_feasible_answer(budget):
    limits = {"min_size": 50, "must_link": [(0, 149)], "cannot_link": [(1, 2)]}
    result = swarmkit.cluster(load_iris().data, 3, seed=0, max_evaluations=budget, **limits)
    assert result.evaluations == budget
    assert meets(result.labels, 3, **limits)


def test_auto_meets_the_limits_under_an_objective_of_the_users():
    def widest(data, labels, centers):
        return np.abs(data - centers[labels]).max()

    X = load_iris().data
    result = swarmkit.cluster(X, 3, objective=widest, min_size=50, seed=0, max_evaluations=300)
    assert meets(result.labels, 3, 50)
    assert result.value == widest(X, result.labels, result.centers)


def test_a_run_resumes_under_constraints_as_if_unbroken(tmp_path):
    X, limits = load_iris().data, {"min_size": 20, "cannot_link": [(1, 2)], "seed": 0}
    whole = swarmkit.cluster(X, 6, **limits)
    path = tmp_path / "run.ckpt"
    swarmkit.cluster(X, 6, checkpoint=path, callback=lambda best: True, **limits)
    resumed = swarmkit.cluster(X, 6, checkpoint=path, **limits)
    assert resumed.evaluations == whole.evaluations
    assert np.array_equal(resumed.labels, whole.labels)
    with pytest.raises(ValueError, match="min_size"):
        swarmkit.cluster(X, 6, checkpoint=path, **limits | {"min_size": 21})


def test_costs_that_will_not_fit_in_memory_are_refused_at_once():
    with pytest.raises(swarmkit.Unsuitable, match="GB of memory for the costs of 1,000,000 rows"):
        swarmkit.cluster(np.arange(1e6), 500_000, min_size=2)
