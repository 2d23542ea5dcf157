"""Permutation as a space: its operators, and every way of running a search on it."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import swarmkit
from swarmkit import Permutation
from swarmkit.kernels import OperatorTable, cross, empty_moves, propose, stream, write_move

COSTS = np.random.default_rng(0).integers(100, size=(9, 9))
LEAST = COSTS[linear_sum_assignment(COSTS)].sum()
NATIVE = ["sa", "ts", "ga", "aco", "auto", "restarts(descent)", "memetic(ga, descent)"]
BY_KEYS = ["de", "cma_es", "chain(pso, sa)", "islands(abc, ga)"]


def cost(x):
    total = 0
    for place, item in enumerate(x):
        total += COSTS[place, item]
    return total


def neighbours(neighbourhood, x, repeats=1):
    table, move, rng = OperatorTable([neighbourhood]), empty_moves(1, len(x))[0], stream(0)
    found = set()
    for at, choice, _ in np.ndindex(len(x), neighbourhood.choices, repeats):
        neighbour = np.array(x, float)
        propose(table.entries[0], rng, neighbour, at, choice, 0.0, move)
        write_move(move, neighbour)
        found.add(tuple(neighbour.astype(int).tolist()))
    return found - {tuple(x)}


@pytest.mark.parametrize("x", [[1, 0], [2, 0, 1], [3, 0, 5, 1, 4, 2], [3, 6, 0, 5, 1, 4, 2]])
def test_the_moves_are_exactly_the_swaps_insertions_and_reversals(x):
    space, pairs = Permutation(len(x)), list(itertools.combinations(range(len(x)), 2))
    swaps = {(*x[:i], x[j], *x[i + 1 : j], x[i], *x[j + 1 :]) for i, j in pairs}
    later = {(*x[:i], *x[i + 1 : j + 1], x[i], *x[j + 1 :]) for i, j in pairs}
    earlier = {(*x[:i], x[j], *x[i:j], *x[j + 1 :]) for i, j in pairs}
    reversals = {(*x[:i], *x[i : j + 1][::-1], *x[j + 1 :]) for i, j in pairs}
    assert neighbours(space.swaps(), x) == swaps
    assert neighbours(space.insertions(), x) == later | earlier
    assert neighbours(space.reversals(), x) == reversals - {tuple(x[::-1])}
    assert neighbours(space.mutation(0), x, 100) | reversals == swaps | later | earlier | reversals


def test_a_block_move_cuts_at_most_three_links():
    found = neighbours(Permutation(16).block_moves(), range(16), repeats=10)
    assert all(sorted(each) == list(range(16)) for each in found)
    assert max((abs(np.diff(each)) != 1).sum() for each in found) == 3


def children(name, a, b, count=200):
    crossover = swarmkit.operator(name).crossover(Permutation(len(a)), None)
    table, rng = OperatorTable([crossover]), stream(1)
    for _ in range(count):
        pair = np.array([a, b], float)
        cross(table.entries[0], rng, pair[0], pair[1])
        yield pair.astype(int).tolist()


def ordered(own, other, kept):
    rest = iter(item for item in other if item not in [own[place] for place in kept])
    return [own[place] if place in kept else next(rest) for place in range(len(own))]


def mapped(own, other, stretch):
    mapping, child = {other[place]: own[place] for place in stretch}, []
    for place, item in enumerate(own):
        while place not in stretch and item in mapping:
            item = mapping[item]
        child.append(other[place] if place in stretch else item)
    return child


A, B = [0, 1, 2, 3, 4, 5, 6], [2, 4, 0, 6, 5, 1, 3]
STRETCHES = [range(i, j) for i, j in itertools.combinations(range(8), 2)]
SUBSETS = [kept for size in range(8) for kept in itertools.combinations(range(7), size)]


@pytest.mark.parametrize(
    ("name", "rule", "places"),
    [("order", ordered, STRETCHES), ("position", ordered, SUBSETS), ("pmx", mapped, STRETCHES)],
)
def test_a_crossover_gives_the_children_of_its_definition(name, rule, places):
    possible = {str([rule(A, B, each), rule(B, A, each)]) for each in places}
    assert set(map(str, children(name, A, B, 2000))) == possible


def test_cycle_crossover_takes_each_of_three_cycles_from_either_parent():
    found = {tuple(first) for first, _ in children("cycle", A, B)}
    places = [each for each in itertools.product(*zip(A, B, strict=True)) if len(set(each)) == 7]
    assert found == set(places)
    assert len(found) == 8


@pytest.mark.parametrize("recipe", NATIVE + BY_KEYS)
@pytest.mark.parametrize("function", [cost, numba.njit(cost)], ids=["plain", "compiled"])
def test_a_search_finds_the_best_assignment(recipe, function):
    result = swarmkit.minimize(function, Permutation(9), recipe, seed=0, max_evaluations=20_000)
    assert result.x.dtype == np.int64
    assert sorted(result.x) == list(range(9))
    assert result.value == cost(result.x)
    assert result.value <= LEAST * (1 if recipe in NATIVE else 1.1)


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("recipe", ["sa", "ts", "ga", "aco", "auto", "de"])
def test_the_least_of_a_few_arbitrary_values_is_found(size, recipe):
    orders = list(itertools.permutations(range(size)))
    values = dict(zip(orders, np.random.default_rng(size).random(len(orders)), strict=True))
    result = swarmkit.minimize(lambda x: values[tuple(x)], Permutation(size), recipe, seed=0)
    assert result.value == min(values.values()) or (size == 5 and recipe not in ("auto", "ga"))


@pytest.mark.parametrize("recipe", [*NATIVE, "de"])
def test_constraints_are_honoured(recipe):
    barred = np.where(np.eye(9)[linear_sum_assignment(COSTS)[1]] > 0, 10**6, COSTS)
    result = swarmkit.minimize(
        cost,
        Permutation(9),
        recipe,
        inequalities=lambda x: barred[np.arange(9), x] // 10**6,
        seed=0,
        max_evaluations=10_000,
    )
    assert result.feasible
    assert LEAST < result.value <= 1.1 * barred[linear_sum_assignment(barred)].sum()


@pytest.mark.parametrize("recipe", [*BY_KEYS, "axes", "nelder_mead", "portfolio(pso, ts)"])
@pytest.mark.parametrize("vectorized", [False, True])
def test_no_order_is_evaluated_twice_through_random_keys(recipe, vectorized):
    seen = []

    def f(x):
        seen.extend(map(tuple, np.atleast_2d(x)))
        return COSTS[np.arange(6), x].sum(axis=-1)

    options = {"seed": 0, "max_evaluations": 300, "vectorized": vectorized}
    result = swarmkit.minimize(f, Permutation(6), recipe, **options)
    assert len(set(seen)) == len(seen) == result.evaluations


def test_auto_gives_a_python_function_batches_and_spends_the_budget():
    sizes = []

    def f(x):
        sizes.append(len(x))
        return COSTS[np.arange(9), x].sum(axis=1)

    result = swarmkit.minimize(f, Permutation(9), vectorized=True, seed=0, max_evaluations=3000)
    assert (result.value, result.evaluations) == (LEAST, 3000)
    assert np.mean(sizes[:100]) > 3


def test_descent_ends_where_no_swap_insertion_or_reversal_gains():
    result, space = swarmkit.minimize(cost, Permutation(9), "descent", seed=3), Permutation(9)
    assert result.stop_reason == "converged"
    for moves in space.swaps(), space.insertions(), space.reversals():
        assert min(map(cost, neighbours(moves, result.x.tolist()))) >= result.value


def test_costs_guide_the_ants():
    points = np.random.default_rng(0).random((40, 2))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    best = swarmkit.solve(swarmkit.problems.tour(distances), seed=0).value
    blind, guided = (
        swarmkit.minimize(
            lambda x: distances[x, np.roll(x, 1)].sum(), space, "aco", seed=0, max_evaluations=2000
        ).value
        for space in (Permutation(40), Permutation(40, costs=distances))
    )
    assert guided < 1.05 * best < blind


@pytest.mark.parametrize("recipe", ["auto", "ga", "aco", "de"])
def test_workers_batches_and_sessions_give_the_same_result(recipe, tmp_path):
    options = {"seed": 0, "max_evaluations": 300}
    expected = swarmkit.minimize(cost, Permutation(9), recipe, **options)
    with ThreadPoolExecutor(2) as pool:
        spread = swarmkit.minimize(cost, Permutation(9), recipe, workers=pool, **options)
    session = swarmkit.Session(Permutation(9), recipe, journal=tmp_path / "journal", **options)
    for _ in range(2):
        session.tell([cost(x) for x in session.ask()])
    so_far = session.result()
    assert so_far.value == cost(so_far.x)
    session = swarmkit.Session(Permutation(9), recipe, journal=tmp_path / "journal", **options)
    assert session.result().x.tolist() == so_far.x.tolist()
    for batch in session:
        session.tell([cost(x) for x in batch])
    assert spread.x.tolist() == session.result().x.tolist() == expected.x.tolist()


@pytest.mark.parametrize("recipe", ["auto", "ga", "de"])
def test_a_checkpoint_resumes_and_goes_on_under_a_larger_budget(recipe, tmp_path):
    def run(evaluations, **options):
        options |= {"seed": 0, "max_evaluations": evaluations}
        return swarmkit.minimize(cost, Permutation(9), recipe, **options)

    path = tmp_path / "checkpoint"
    assert run(600, checkpoint=path, callback=lambda now: now.evaluations > 200).evaluations < 600
    resumed = run(600, checkpoint=path)
    assert resumed.x.tolist() == run(600).x.tolist()
    longer = run(2000, checkpoint=path)
    assert cost(longer.x) == longer.value <= resumed.value


def test_a_study_is_stored_and_read_again(tmp_path):
    options = {"runs": 2, "seed": 0, "max_evaluations": 300, "workers": 1, "progress": False}
    problems = {"cost": (cost, Permutation(9)), "tour": swarmkit.problems.tour(COSTS)}
    first, again = (
        swarmkit.compare(problems, ["sa", "de"], output=tmp_path, **options).runs for _ in range(2)
    )
    assert [each.seconds for each in first] == [each.seconds for each in again]
    assert all(each.value == cost(map(int, each.x)) for each in again if each.problem == "cost")
    assert not any(each.error for each in again)


@pytest.mark.parametrize(
    "recipe", ["sa", "sa(batch=5)", "ts", "ga", "aco", "descent", "pso", "lin_kernighan"]
)
def test_the_kit_passes_on_permutations(recipe):
    def constrained_order():
        return swarmkit.FunctionProblem(cost, Permutation(9), inequalities=lambda x: x[0] - x[1])

    def tour():
        return swarmkit.problems.tour(np.random.default_rng(0).random((25, 25)))

    def assignment():
        return swarmkit.problems.assignment(COSTS, COSTS.T)

    own = constrained_order, tour, assignment
    checks = [each for each in swarmkit.testing.checks(recipe, own) if each.case in own]
    assert checks
    for check in checks:
        check()


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="each of 0 to 2 once"):
        swarmkit.minimize(cost, Permutation(3), x0=[0, 0, 1])
    with pytest.raises(ValueError, match="costs must have shape"):
        Permutation(3, costs=COSTS)
    with pytest.raises(swarmkit.Unsuitable, match="have slopes"):
        swarmkit.minimize(cost, Permutation(3), "slp")
    with pytest.raises(swarmkit.Unsuitable, match="have slopes"):
        swarmkit.minimize(cost, Permutation(3), "local")
