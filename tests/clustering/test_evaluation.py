"""The objectives against SciPy, and moves against full evaluation."""

import attrs
import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

import swarmkit
from swarmkit import kernels
from swarmkit.kernels import apply_move, price_move

NORMS = [(2, 2), (2, 1), (1, 1), (1, 2), (3, 1.5), (2.5, 2.5), (np.inf, 1)]


@attrs.frozen
class Probe(swarmkit.Optimizer):
    kind: str

    def choose_space(self, problem):
        return problem.space_of(self.kind)

    def advance(self, run):
        run.finish()


@st.composite
def problems(draw, norms=NORMS):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    count, features = draw(st.integers(6, 80)), draw(st.integers(1, 5))
    data = rng.normal(size=(count, features)) * draw(st.sampled_from([1e-6, 1, 1e5]))
    data += draw(st.sampled_from([0, 1e6])) * data.std()
    weights = rng.integers(0, 4, count) / 3 if draw(st.booleans()) else None
    if weights is not None:
        weights[:5] = 1
    criterion = swarmkit.Minkowski(*draw(st.sampled_from(norms)))
    return swarmkit.ClusteringProblem(data, draw(st.integers(2, 5)), criterion, weights), rng


def by_scipy(problem, x, kind):
    data, (r, p) = problem.data, (problem.criterion.r, problem.criterion.p)
    weights = np.ones(len(data)) if problem.weights is None else problem.weights
    if kind == "box":
        distances = cdist(data, x.reshape(problem.k, -1), "minkowski", p=r)
        labels, value = distances.argmin(axis=1), weights @ distances.min(axis=1) ** p
    else:
        labels, value = x, 0.0
        for group in ((labels == label) for label in set(labels[weights > 0])):
            rows = data[group] - data[group][0]
            gaps = rows - np.average(rows, axis=0, weights=weights[group])
            value += weights[group] @ (gaps**2).sum(axis=1)
    return value, problem.k - len(set(labels[weights > 0]))


@kernels.leaf
def _move(evaluator, x, value, index, new, keep):
    outcome = price_move(evaluator, 1, x, value, index, new)
    if keep:
        apply_move(evaluator, 1, x, index, new)
    return outcome


def check_moves(problem, rng, kind, x=None, moves=None):
    run = swarmkit.start(problem, Probe(kind))
    fresh = swarmkit.start(problem, Probe(kind))
    x = run.sample(1)[0] if x is None else x
    value = run.evaluate(x[np.newaxis]).values[0]
    if moves is None:
        indices = rng.integers(len(x), size=30)
        moves = [(i, run.space.sample(rng, 1)[0, i], rng.random() < 0.7) for i in indices]
    for index, new, keep in moves:
        moved = x.copy()
        moved[index] = new
        fresh.forget_moves(1)
        from_fresh_cache = fresh.call(_move, x, value, index, new, False, slots=2)
        outcome = run.call(_move, x, value, index, new, bool(keep), slots=2)
        assert outcome == from_fresh_cache
        assert outcome == pytest.approx(by_scipy(problem, moved, kind), rel=1e-7, abs=0)
        value = outcome[0] if keep else value


@given(problems())
def test_centres_are_evaluated_as_by_scipy(case):
    problem, _ = case
    run = swarmkit.start(problem, Probe("box"), seed=0)
    batch = run.evaluate(run.sample(3))
    for x, *outcome in zip(batch.x, batch.values, batch.violations, strict=True):
        assert outcome == pytest.approx(by_scipy(problem, x, "box"), rel=1e-9, abs=0)
        assert problem.judge(*problem.decode(x, "box")) == pytest.approx(outcome, rel=1e-9, abs=0)


@given(problems())
def test_a_move_of_a_centre_equals_a_full_evaluation(case):
    check_moves(*case, "box")


@given(problems([(2, 2)]))
def test_a_move_of_a_label_equals_a_full_evaluation(case):
    check_moves(*case, "labels")


@pytest.mark.parametrize("room", [0, 2**24], ids=["centres share a line", "a line for each"])
@pytest.mark.parametrize(("r", "p"), [(2, 2), (2, 1), (1, 1)])
def test_moves_that_pass_over_far_blocks_equal_a_full_evaluation(r, p, room, monkeypatch):
    monkeypatch.setattr("swarmkit.clustering.evaluation.center_cache.CPU_CACHE", room)
    rng = np.random.default_rng(0)
    data = (10 * rng.normal(size=(12, 2)))[rng.integers(12, size=1_500)] + rng.normal(
        size=(1_500, 2)
    )
    problem = swarmkit.ClusteringProblem(
        data.round(1), 11, swarmkit.Minkowski(r, p), rng.integers(0, 4, 1_500)
    )
    x = problem.space.initial(rng, 1)[0]
    steps = rng.normal(size=300) * rng.choice([0.1, 1, 20], 300)
    places = rng.integers(len(x), size=300)
    news = np.clip(x[places] + steps, problem.space.lower[places], problem.space.upper[places])
    check_moves(problem, rng, "box", x, zip(places, news, rng.random(300) < 0.6, strict=True))


@pytest.mark.parametrize("k", range(1, 10))
def test_any_number_of_centres_is_evaluated_as_by_scipy(k):
    problem = swarmkit.ClusteringProblem(np.random.default_rng(k).normal(size=(300, 3)), k)
    run = swarmkit.start(problem, Probe("box"), seed=0)
    batch = run.evaluate(run.sample(1))
    assert batch.values[0] == pytest.approx(by_scipy(problem, batch.x[0], "box")[0])


def test_moves_keep_their_digits_when_the_value_collapses():
    problem = swarmkit.ClusteringProblem([0.1, 0.2, 0.4, 1e9], 2)
    check_moves(problem, None, "box", np.array([9e8, 1e9]), [(0, 0.2, True), (0, 0.3, True)])
    check_moves(problem, None, "labels", np.array([0.0, 0, 1, 1]), [(2, 0.0, True)])


def test_twin_centres_leave_the_later_one_empty():
    problem = swarmkit.ClusteringProblem([0, 1, 4, 5], 3)
    check_moves(
        problem, None, "box", np.array([0.0, 4, 5]), [(2, 4.0, 1), (1, 0.0, 1), (0, 4.0, 1)]
    )


def test_large_data_is_evaluated_alike_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    problem = swarmkit.ClusteringProblem(rng.normal(size=(9_000, 30)), 40)
    x = problem.space.sample(rng, 2)
    one, three = (swarmkit.start(problem, Probe("box"), threads=n).evaluate(x) for n in (1, 3))
    assert np.array_equal(one.values, three.values)
    assert (one.values[1], one.violations[1]) == pytest.approx(by_scipy(problem, x[1], "box"))


@pytest.mark.parametrize(("r", "p"), NORMS)
def test_a_groups_centre_is_the_point_that_costs_least(r, p):
    rng = np.random.default_rng(1)
    data, weights = rng.exponential(size=(40, 2)), rng.random(40)
    problem = swarmkit.ClusteringProblem(data, 1, swarmkit.Minkowski(r, p), weights)
    center = problem.decode(np.zeros(40), "labels")[1][0]

    def cost(x):
        return by_scipy(problem, x, "box")[0]

    assert cost(center) <= minimize(cost, [1, 1], method="Nelder-Mead", tol=1e-10).fun * (1 + 1e-4)


def test_a_geometric_median_leaves_a_row_that_is_also_the_mean():
    problem = swarmkit.ClusteringProblem([-1, -1, -1, -1, 0, 4], 1, swarmkit.objective("distance"))
    assert problem.decode(np.zeros(6), "labels")[1][0, 0] == pytest.approx(-1, abs=1e-6)
