"""What holds for all the classic metaheuristics. tests/test_laws.py covers their default forms."""

import numba
import numpy as np
import pytest
from sklearn.datasets import load_iris, make_blobs
from sklearn.metrics import adjusted_rand_score

import swarmkit

ON_FUNCTIONS = ["ga", "sa", "ts", "aco", "aps", "pso", "nelder_mead", "nm_pso"]
ON_LABELS = [f"{name}(form='labels')" for name in ("ga", "sa", "ts", "aco")]
ON_DATA = [*ON_FUNCTIONS, "kga", "gka", "knm_pso"]
IRIS, IRIS_OPTIMUM = load_iris().data, 78.851441


@numba.njit
def bowl(x):
    return np.sum((x - 3.3) ** 2)


@numba.njit
def overspend(x):
    return x.sum() - 3


@pytest.mark.parametrize(
    "recipe",
    [
        *ON_LABELS,
        "aco(form='labels', ants=1, greed=0.5, evaporation=1)",
        "aco(ants=1, archive=2, locality=1e-4)",
        "ts(form='labels', packing=1, tenure=500)",
        "ga(population=7, crossover=1, mutation=1)",
        "pso(swarm=30, reach=15)",
        "aps(population=20, persistence=0, elite=1)",
        "nelder_mead(adaptive=False, tolerance=0)",
        "kga(population=3, mutation=1)",
        "gka(population=3, mutation=1)",
    ],
)
def test_other_forms_and_settings_keep_the_laws(recipe):
    swarmkit.testing.check_optimizer(recipe)


@pytest.mark.parametrize("recipe", ON_DATA + ON_LABELS)
def test_the_defaults_come_within_a_hundredth_of_the_optimum_on_iris(recipe):
    seeds = 20 if recipe in ON_DATA else 3
    values = [swarmkit.cluster(IRIS, 3, recipe, seed=seed).value for seed in range(seeds)]
    assert np.median(values) < 1.01 * IRIS_OPTIMUM


@pytest.mark.parametrize("recipe", ON_DATA + ON_LABELS)
def test_the_defaults_recover_separated_blobs(recipe):
    data, truth = make_blobs(120, centers=[[0, 0], [12, 0], [0, 12], [12, 12]], random_state=0)
    assert adjusted_rand_score(truth, swarmkit.cluster(data, 4, recipe, seed=0).labels) == 1


@pytest.mark.parametrize("name", ON_FUNCTIONS)
def test_whole_and_fixed_variables_reach_their_optimum(name):
    bounds, whole = [(-50, 50), (0, 1), (-50, 50), (2, 2)], [True, True, False, False]
    result = swarmkit.minimize(bowl, bounds, name, integrality=whole, seed=0)
    np.testing.assert_allclose(result.x, [3, 1, 3.3, 2], atol=0.01)


@pytest.mark.parametrize("handler", ["deb", "penalty", "epsilon"])
@pytest.mark.parametrize("name", ON_FUNCTIONS)
def test_it_follows_a_slanted_constraint_to_the_optimum(name, handler):
    options = {"inequalities": overspend, "handler": handler, "seed": 0}
    result = swarmkit.minimize(bowl, [(-10, 10)] * 3, name, **options)
    assert result.feasible
    assert result.value == pytest.approx(3 * 2.3**2, rel=0.01)


@pytest.mark.parametrize("name", ON_FUNCTIONS)
def test_it_finds_its_way_off_a_plateau_of_infinities(name):
    def cornered(x):
        return np.inf if x.sum() < 15 else ((x - 9) ** 2).sum()

    assert swarmkit.minimize(cornered, [(-10, 10)] * 2, name, seed=1, target=0.1).value <= 0.1


@pytest.mark.parametrize("name", [name for name in ON_FUNCTIONS if name != "sa"])
def test_a_vectorized_objective_gets_batches_and_changes_nothing(name):
    sizes, options = [], {"seed": 0, "max_evaluations": 500}

    def rows(x):
        sizes.append(len(x))
        return [bowl(row) for row in x]

    batched = swarmkit.minimize(rows, [(-5, 5)] * 4, name, vectorized=True, **options)
    assert batched.value == swarmkit.minimize(bowl, [(-5, 5)] * 4, name, **options).value
    assert max(sizes[1:]) >= 4


@pytest.mark.parametrize("recipe", [*ON_FUNCTIONS, "kga", "gka", *ON_LABELS])
def test_a_better_migrant_joins_the_members(recipe):
    problem = swarmkit.ClusteringProblem(IRIS, 3)
    donor = swarmkit.start(problem, "swap", seed=0)
    run = swarmkit.start(problem, recipe, seed=0, max_evaluations=10_000)
    donor.advance()
    run.advance(1)
    run.receive(donor.incumbent)
    members = run.optimizer.members(run)
    best = run.best(members, 1)
    assert best.values[0] == pytest.approx(IRIS_OPTIMUM, rel=1e-6)
    assert run.evaluate(best.x).values[0] == pytest.approx(best.values[0], rel=1e-6)


@pytest.mark.parametrize("recipe", ["pso", "ga", "sa", "ts", "aco", "aps", "sa(form='labels')"])
def test_equal_sizes_are_met_through_the_handler(recipe):
    results = [swarmkit.cluster(IRIS, 3, recipe, min_size=50, seed=seed) for seed in range(15)]
    assert np.bincount(results[0].labels).tolist() == [50, 50, 50]
    assert np.median([result.value for result in results]) < 1.02 * 81.2778


@pytest.mark.parametrize("name", ["kga", "gka", "knm_pso"])
def test_methods_with_kmeans_inside_refuse_functions_and_constraints(name):
    with pytest.raises(ValueError, match=f"{name} only clusters data.*pso"):
        swarmkit.minimize(bowl, [(0, 1)], name)
    with pytest.raises(ValueError, match=f"{name} cannot honour constraints.*pso"):
        swarmkit.cluster(IRIS, 3, name, min_size=40)


@pytest.mark.parametrize("recipe", ON_LABELS)
def test_a_label_form_refuses_a_function(recipe):
    with pytest.raises(ValueError, match="searches labels"):
        swarmkit.minimize(bowl, [(0, 1)], recipe)


@pytest.mark.parametrize("name", ["nelder_mead", "nm_pso"])
def test_a_simplex_too_large_for_memory_is_refused(name):
    with pytest.raises(ValueError, match=r"square of the variables.*not 20,000.*pso"):
        swarmkit.minimize(bowl, [(0, 1)] * 20_000, name)


@pytest.mark.parametrize(
    "recipe", ["pso(swarm=1)", "sa(acceptance=1)", "ga(form=3)", "aps(persistence=1)"]
)
def test_a_parameter_out_of_range_is_refused(recipe):
    with pytest.raises((ValueError, TypeError), match="must be"):
        swarmkit.optimizer(recipe)


@pytest.mark.parametrize("name", ["sa", "ts"])
def test_the_best_labels_are_those_of_the_best_value_however_far_the_search_strays(name):
    data = make_blobs(600, 3, centers=4, cluster_std=4, random_state=0)[0]
    problem = swarmkit.ClusteringProblem(data, 4)
    run = swarmkit.start(problem, f"{name}(form='labels')", seed=0, max_evaluations=60_000)
    while not run.stop_reason:
        run.advance(run.spent + 700)
        best = run.incumbent
        assert problem.judge(*problem.decode(best.x, "labels"))[0] == pytest.approx(best.value)


def test_tabu_search_packs_wide_rows_by_their_groups():
    data, truth = make_blobs(1_000, 500, centers=4, random_state=0)
    result = swarmkit.cluster(data, 4, "ts(form='labels', packing=0.01)", seed=0)
    assert adjusted_rand_score(truth, result.labels) == 1


@pytest.mark.parametrize("method", ["abc", "axes", "ga", "pso", "sa", "ts"])
def test_many_equal_rows_leave_no_cluster_empty(method):
    rows = np.repeat(np.arange(8.0), [300, 100, 30, 10, 3, 1, 1, 1])
    result = swarmkit.cluster(rows, 8, method, seed=0, max_evaluations=30)
    assert (result.feasible, result.value) == (True, 0)
