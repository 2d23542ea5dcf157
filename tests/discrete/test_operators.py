"""Operators as parts, and populations going in and out."""

import attrs
import numba
import numpy as np
import pytest

import swarmkit
from swarmkit import Labels, Permutation
from swarmkit.kernels import change, leaf

OPTIONS = {"seed": 0, "max_evaluations": 1500}


def disorder(x):
    return abs(x - np.arange(len(x))).sum()


def exchange_two(rng, x):
    i, j = rng.integers(0, len(x)), rng.integers(0, len(x))
    x[i], x[j] = x[j], x[i]
    return x


def blend_ranks(rng, a, b):
    share = rng.random()
    return np.argsort(share * a + (1 - share) * b, kind="mergesort"), b


def best_half(rng, values, count):
    return rng.integers(0, len(values) // 2, count)


def keep_three(rng, x):
    x[rng.permutation(np.flatnonzero(x))[3:]] = 0
    return x


@leaf
def swap_with_next(context, rng, x, move):
    following = (move.at + 1) % len(x)
    change(move, move.at, x[following])
    change(move, following, x[move.at])


def calls_of(recipe, space, **options):
    calls = []
    swarmkit.minimize(lambda x: calls.append(x) or disorder(x), space, recipe, **OPTIONS | options)
    return np.array(calls)


@pytest.mark.parametrize(
    "recipe",
    [
        "ga(population=20, crossover=pmx, mutation=swap, selection=tournament(size=3))",
        "ga(population=20, crossover=[order, cycle], crossover_rate=0.5, selection=roulette)",
        "ga(population=20, crossover=0.9, mutation=0.1)",
        "sa(move=[swap, insertion])",
        "ts(move=swap)",
        "descent(move=[swap, reversal])",
    ],
)
def test_a_recipe_names_operators_and_the_result_repeats_it(recipe):
    result = swarmkit.minimize(disorder, Permutation(7), recipe, **OPTIONS)
    assert result.value == 0
    assert swarmkit.optimizer(result.optimizer) == swarmkit.optimizer(recipe)


def test_a_number_is_the_rate():
    old, new = "ga(crossover=0.5, mutation=0.3)", "ga(crossover_rate=0.5, mutation_rate=0.3)"
    runs = [calls_of(recipe, [(0, 9)] * 3).tolist() for recipe in (old, new, "ga")]
    assert runs[0] == runs[1] != runs[2]
    with pytest.raises(ValueError, match="crossover must be at most 1"):
        swarmkit.optimizer("ga(crossover=2)")


@attrs.frozen
class Shift(swarmkit.FunctionOperator):
    share: float = swarmkit.parameter(0.25, "of the range")

    def function(self, space):
        if not space.continuous:
            raise swarmkit.Unsuitable("needs a box")
        return lambda rng, x: x - self.share * (space.upper - space.lower)


def test_an_operator_has_parameters_reads_the_bounds_and_refuses_a_space(register):
    register("shift", Shift)
    result = swarmkit.minimize(sum, [(0, 8)], "sa(move=shift)", x0=[7], max_evaluations=4)
    assert result.history.values.tolist() == [7, 5, 3, 1]
    with pytest.raises(swarmkit.Unsuitable, match="ga needs a box"):
        swarmkit.minimize(sum, Permutation(4), "ga(mutation=shift(share=0.1))")


@pytest.mark.parametrize("name", ["ga", "nsga2", "nsga3"])
def test_the_defaults_on_a_box_have_names(name):
    def run(parameters):
        f, objectives = (np.std, 1) if name == "ga" else (lambda x: (x[0], 1 - x.prod()), 2)
        recipe = f"{name}(population=10, {parameters})"
        return swarmkit.minimize(f, [(0, 1)] * 3, recipe, objectives=objectives, **OPTIONS).value

    named = run("crossover=sbx(index=5), mutation=polynomial(index=9)")
    assert named == run("crossover_index=5, mutation_index=9") != run("")


@pytest.mark.parametrize("space", [[(0, 1)] * 3, Permutation(9)], ids=["box", "permutation"])
def test_a_move_that_changes_nothing_does_not_hang(space):
    annealing = swarmkit.optimizer("sa", move=lambda rng, x: x)
    assert swarmkit.minimize(sum, space, annealing, max_evaluations=3).evaluations == 3


def test_a_tabu_search_on_a_box_whose_move_changes_nothing_is_an_error(monkeypatch):
    monkeypatch.setattr("swarmkit.core.driven._MOST_IDLE_STEPS", 50)
    monkeypatch.setattr("swarmkit.core.loop._SLICE_SECONDS", 0.01)
    method = swarmkit.optimizer("ts", move=lambda rng, x: x, patience=1)
    with pytest.raises(RuntimeError, match="ts neither evaluates"):
        swarmkit.minimize(sum, [(0, 1)], method)


@pytest.mark.parametrize("name", ["sa", "ts", "descent"])
def test_a_search_makes_only_the_given_move(name):
    start = np.arange(12) % 3
    calls = calls_of(f"{name}(move=exchange)", Labels(12, 3), x0=start, max_evaluations=10)
    assert len(calls) > 5
    assert len(np.unique(np.sort(calls), axis=0)) == 1


def test_compiled_operators_give_what_plain_ones_do_without_python(monkeypatch):
    def run(wrap):
        given = {"mutation": exchange_two, "crossover": blend_ranks, "selection": best_half}
        operators = {role: wrap(function) for role, function in given.items()}
        return calls_of(swarmkit.optimizer("ga", population=10, **operators), Permutation(12))

    plain = run(lambda function: function)
    monkeypatch.setattr("swarmkit.operators.function_kernels._vector_at", None)
    assert run(numba.njit).tolist() == plain.tolist()
    assert min(map(disorder, plain)) == 0


@pytest.mark.parametrize("name", ["ga", "sa"])
def test_the_objective_sees_only_repaired_candidates(name):
    calls = calls_of(swarmkit.optimizer(name, repair=keep_three), Labels(12, 2))
    assert calls.sum(axis=1).max() == 3
    assert len(calls) > 30


@pytest.mark.parametrize("move", [exchange_two, swarmkit.Neighbourhood(swap_with_next)])
def test_a_registered_operator_goes_by_its_name_and_keeps_the_contract(move, register):
    register("own", swarmkit.operator(move))
    result = swarmkit.minimize(disorder, Permutation(5), "sa(move=own)", **OPTIONS)
    assert (result.optimizer, result.value) == ("sa(move=own)", 0)

    def problem():
        return swarmkit.FunctionProblem(disorder, Permutation(12))

    for check in swarmkit.testing.checks("sa(move=own)", [problem]):
        if check.case is problem:
            check()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"crossover": "uniform"}, "whose items it would repeat"),
        ({"crossover": "swap"}, "cannot use swap as a crossover"),
        ({"mutation": "relabel"}, "only on a Labels"),
        ({"crossover": "ordr"}, "order"),
        ({"mutation": lambda rng, x: None}, "must return candidates of 5 variables"),
        ({"mutation": lambda rng, x: x * 0}, "each of 0 to 4 once"),
        ({"mutation": numba.njit(lambda rng, x: x * 0)}, "holds an item twice"),
        ({"crossover": lambda rng, a, b: a}, "two children"),
        ({"selection": lambda rng, values, count: [-1] * count}, "indices of the values"),
    ],
)
def test_a_wrong_operator_is_named(parameters, message):
    with pytest.raises((ValueError, TypeError, IndexError), match=message):
        swarmkit.minimize(sum, Permutation(5), swarmkit.optimizer("ga", **parameters), seed=0)


@pytest.mark.parametrize("recipe", ["ga(population=8)", "pso(swarm=8)"])
@pytest.mark.parametrize("space", [Permutation(9), Labels(9, 9), [(0, 9)] * 9])
def test_a_population_comes_out_and_goes_in_again(recipe, space):
    first = swarmkit.maximize(disorder, space, recipe, seed=0, max_evaluations=20)
    values = [disorder(x) for x in first.population]
    assert values == first.population_values.tolist() == sorted(values, reverse=True)
    assert first.population.shape == (8, 9)
    assert first.population.dtype == first.x.dtype
    again = swarmkit.maximize(disorder, space, recipe, x0=first.population, max_evaluations=8)
    assert again.population.tolist() == first.population.tolist()


def test_named_variables_come_out_and_go_in_as_dicts():
    def run(**options):
        space = {"rate": (0, 1), "kind": swarmkit.Choice(["a", "b"])}
        return swarmkit.minimize(lambda x: x["rate"], space, "ga(population=4)", **options)

    members = run(seed=0, max_evaluations=20).population
    assert run(x0=members, max_evaluations=4).population == members


@pytest.mark.parametrize("recipe", ["ga(population=2)", "sa", "descent", "cma_es", "auto"])
def test_the_best_of_too_many_starts_is_not_lost(recipe):
    starts = [*Permutation(30).sample(np.random.default_rng(0), 9), np.arange(30)]
    result = swarmkit.minimize(disorder, Permutation(30), recipe, x0=starts, max_evaluations=20)
    assert result.value == 0


def test_a_callback_sees_every_generation():
    seen = []
    options = {"max_evaluations": 1000, "callback": seen.append, "callback_every": 1}
    result = swarmkit.minimize(disorder, [(0, 9)] * 4, "ga(population=10)", **options)
    assert [now.evaluations for now in seen] == list(range(10, 1001, 10))
    assert all(now.population_values[0] == now.value for now in seen)
    assert seen[-1].population.tolist() == result.population.tolist() != seen[0].population.tolist()
