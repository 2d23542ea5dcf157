"""Stored work is never taken for that of an edited function, and noise is not taken for an edit."""

import numpy as np
import pytest

import swarmkit

BOUNDS = [(0, 5)] * 2
ROWS = np.random.default_rng(0).normal(size=(40, 2))


def checkpointed(problem, path, optimizer="de"):
    return swarmkit.solve(problem, optimizer, seed=0, max_evaluations=150, checkpoint=path).value


def studied(problem, path, optimizer="de"):
    options = {"runs": 3, "seed": 0, "max_evaluations": 150, "workers": 1, "indices": ()}
    return swarmkit.compare(problem, optimizer, output=path, **options).values().tolist()


@pytest.fixture(params=[checkpointed, studied])
def store(request, tmp_path, monkeypatch):
    monkeypatch.setattr("swarmkit.studies.report._figures", lambda _: ())
    return lambda problem, *optimizer: request.param(problem, tmp_path / "work", *optimizer)


def function(f, **options):
    return swarmkit.FunctionProblem(f, BOUNDS, **options)


def constraint(g):
    return function(lambda x: x.sum(), inequalities=g)


def cost(f):
    def total(data, labels, centers):
        return f(abs(data - centers[labels]).sum(axis=0))

    return swarmkit.ClusteringProblem(ROWS, 3, swarmkit.objective(total))


def own_problem(f):
    class Rows(swarmkit.Objective):
        def evaluate(self, x):
            return np.array([f(row) for row in x])

    class Own(swarmkit.Problem):
        space, objective = swarmkit.Box([0, 0], [5, 5]), Rows()

    return Own()


KINDS = [function, constraint, cost, own_problem]


@pytest.mark.parametrize("kind", KINDS)
def test_an_edit_is_refused_though_the_best_keeps_its_value(kind, store):
    first = store(kind(lambda x: x @ [2, 3]), "pso")  # which stops at the corner (0, 0)
    assert store(kind(lambda x: x @ [2, 3]), "pso") == first
    with pytest.raises(ValueError, match="left untouched"):
        store(kind(lambda x: x @ [2, -3]), "pso")


@pytest.mark.parametrize("weights", [[2, -3], [3, 2]])
@pytest.mark.parametrize("optimizer", ["auto", "local"])
def test_so_is_one_after_a_search_that_went_straight_to_the_corner(optimizer, weights, store):
    store(function(lambda x: x @ [2, 3]), optimizer)
    with pytest.raises(ValueError, match="the objective at a saved point"):
        store(function(lambda x: x @ weights), optimizer)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("noise", [1e-6, 0.5])
def test_a_noisy_function_resumes_until_it_is_edited(kind, noise, store):
    rng = np.random.default_rng(0)
    first = store(kind(lambda x: x @ x - 4 + noise * rng.normal()))
    again = store(kind(lambda x: x @ x - 4 + noise * rng.normal()))
    assert np.allclose(again, first, 0, 10 * noise)  # a clustering's value is computed afresh
    with pytest.raises(ValueError, match="left untouched"):
        store(kind(lambda x: 100 + (x - 1) @ (x - 1) + noise * rng.normal()))


NOISES = {
    "normal": lambda value, rng: value + rng.normal(),
    "heavy-tailed": lambda value, rng: value + rng.standard_cauchy(),
    "relative": lambda value, rng: value * rng.lognormal(),
    "counts": lambda value, rng: rng.poisson(value),
    "failures": lambda value, rng: np.nan if rng.random() < 0.2 else value,
}


@pytest.mark.parametrize("name", NOISES)
def test_no_kind_of_noise_is_taken_for_an_edit(name, tmp_path):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        problem, path = function(lambda x, rng=rng: NOISES[name](x @ x, rng)), tmp_path / str(seed)
        assert checkpointed(problem, path) == checkpointed(problem, path)


def test_an_edit_of_a_tiny_objective_is_refused(store):
    store(function(lambda x: 1e-20 * (x @ x)))
    with pytest.raises(ValueError, match="left untouched"):
        store(function(lambda x: 2e-20 * (x @ x)))


def test_so_is_one_of_a_cost_where_k_is_found(store):
    def problem(power):
        rows = np.repeat(20 * np.eye(3), 20, axis=0) + np.random.default_rng(0).normal(size=(60, 3))
        total = swarmkit.objective(lambda x, labels, at: (abs(x - at[labels]) ** power).sum())
        return swarmkit.ClusteringProblem(rows, None, total)

    assert store(problem(1), "chain(peaks, abc)") == store(problem(1), "chain(peaks, abc)")
    with pytest.raises(ValueError, match="left untouched"):
        store(problem(2), "chain(peaks, abc)")


def halve(rng, x):
    return x / 2


def shuffle(rng, x):
    return rng.permutation(x)


def test_so_is_one_of_an_operator(store, register):
    def run(mutation):
        register("own", swarmkit.operator(mutation))
        return store(function(sum), "restarts(ga(mutation=own), count=1)")

    assert run(halve) == run(halve)
    with pytest.raises(ValueError, match="the code of the operators"):
        run(shuffle)
