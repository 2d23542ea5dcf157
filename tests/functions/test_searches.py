import cmaes
import numpy as np
import pytest
from scipy.optimize import milp, rosen
from scipy.stats import ortho_group

import swarmkit
from swarmkit.kernels.selection import Ranking
from swarmkit.problems.constrained import DESIGNS
from swarmkit_cma_es.gaussian import Gaussian, Sample, update
from swarmkit_cma_es.rates import rates_for
from swarmkit_rsm.bowl import Bowl

SHIFT = np.array([1.3, -2.1, 0.4, 3.3, -0.7])
TURN = ortho_group.rvs(5, random_state=0)
MIX = TURN * [1, 1.2, 1.5, 2, 3]


def ellipsoid(x):
    return float(np.sum((np.logspace(0, 3, 5) * (TURN @ (x - SHIFT))) ** 2))


def rastrigin(x):
    z = x - SHIFT
    return float(np.sum(z**2 + 10 - 10 * np.cos(2 * np.pi * z)))


def solve(f, optimizer, budget, size=5, **options):
    options = {"seed": 0, "max_evaluations": budget} | options
    return swarmkit.minimize(f, [(-5, 5)] * size, optimizer, **options)


@pytest.mark.parametrize(
    ("optimizer", "f", "budget"),
    [
        ("de", ellipsoid, 15_000),
        ("de", rastrigin, 20_000),
        ("cma_es", ellipsoid, 3_000),
        ("cma_es", rastrigin, 40_000),
        ("rsm", lambda x: rastrigin(TURN @ x), 8_000),
        ("rsm", lambda x: np.sum(np.round(TURN @ (x - SHIFT) * [1, 2, 4, 8, 16]) ** 2), 3_000),
        ("chain(axes(separate=True), local)", lambda x: rastrigin(MIX @ x), 4_000),
        ("local", ellipsoid, 600),
        ("local(method=lbfgsb)", ellipsoid, 3_000),
        ("chain(axes(sweeps=1), local)", rastrigin, 1_500),
        ("auto", rastrigin, 5_000),
        ("auto", lambda x: float(abs(TURN @ (x - SHIFT)).max()), 10_000),
    ],
)
def test_a_search_solves_what_it_is_made_for(optimizer, f, budget):
    assert solve(f, optimizer, budget, target=1e-8).stop_reason == "target"


@swarmkit.testing.parametrize_with_checks(
    "cma_es(diagonal=True)", "local(starts=20)", "axes(separate=True)"
)
def test_other_settings_keep_the_contract(check):
    check()


def test_a_log_scale_keeps_the_laws():
    def wide():
        return swarmkit.FunctionProblem(
            rosen, [(1e-4, 1e3), (-5, 5)], inequalities=lambda x: 2 - x[0]
        )

    swarmkit.testing.check_optimizer("chain(log_scale(local), de)", problems=[wide])


@pytest.mark.parametrize("population", [8, 13, 60])
def test_a_cma_es_update_equals_that_of_the_cmaes_package(population):
    oracle = cmaes.CMA(np.zeros(5), 0.5, population_size=population, seed=0)
    x = np.array([oracle.ask() for _ in range(population)])
    values = np.array([ellipsoid(row) for row in x])
    oracle._g = -1  # its h_σ counts generations from 1, the tutorial's from 0
    oracle.tell(list(zip(x, values, strict=True)))

    gaussian = Gaussian.at(np.zeros(5), 0.5, diagonal=False)
    ranking = Ranking.empty(population)._replace(order=values.argsort())
    sample = Sample.empty(population, 5, swarmkit.Box([-9] * 5, [9] * 5))
    sample = sample._replace(z=x / 0.5, y=x / 0.5, step_scales=np.full(5, 0.5), ranking=ranking)
    update(gaussian, rates_for(5, population, False), sample)

    assert gaussian.mean == pytest.approx(oracle.mean)
    assert gaussian.scalars.sigma == pytest.approx(oracle._sigma)
    assert np.tril(gaussian.covariance) == pytest.approx(np.tril(oracle._C), abs=1e-6)


def test_diagonal_cma_es_learns_scales():
    scales = np.logspace(0, 3, 20)
    result = solve(lambda x: np.sum((scales * (x - 1)) ** 2), "cma_es(diagonal=True)", 8_000, 20)
    assert result.value < 1e-8


@pytest.mark.parametrize("optimizer", ["de", "cma_es", "rsm", "local", "axes"])
def test_an_optimum_in_a_corner_is_reached(optimizer):
    assert solve(np.sum, optimizer, 8_000).value == pytest.approx(-25, abs=1e-6)


@pytest.mark.parametrize("name", ["cma_es", "rsm"])
def test_a_search_stops_after_its_restarts(name):
    spent = [solve(ellipsoid, f"{name}(restarts={n})", 100_000).evaluations for n in (0, 1)]
    assert spent[0] < spent[1] < 100_000


def test_a_bowl_has_the_minimum_of_the_function_whose_ranks_it_is_fitted_to():
    z = np.random.default_rng(0).normal(size=(20_000, 5))
    z = np.vstack((z, -z))
    bowl = Bowl.fitted(z, ((z - SHIFT / 10) ** 2).sum(axis=1).argsort())
    assert -bowl.slope / (2 * bowl.curvature) == pytest.approx(SHIFT / 10, abs=0.02)


def test_rsm_gives_way_if_it_cannot_beat_its_start():
    assert solve(rastrigin, "rsm(patience=0.2)", 5_000, x0=SHIFT).evaluations < 1_100
    assert solve(rastrigin, "rsm(patience=0.2)", 5_000).evaluations == 5_000


def test_rsm_ends_far_below_the_noise():
    rng = np.random.default_rng(0)
    result = solve(lambda x: np.sum((x - SHIFT) ** 2) + rng.normal(), "rsm", 5_000, noisy=True)
    assert np.sum((result.x - SHIFT) ** 2) < 0.1


def test_axes_spends_little_where_no_directions_separate():
    assert solve(rosen, "axes(separate=True)", 5_000).evaluations < 400


def test_de_shrinks_to_its_final_population():
    sizes = []

    def f(x):
        sizes.append(len(x))
        return np.sin(1e6 * x).sum(axis=1)

    solve(f, "de(population=50, final=6)", 3_000, vectorized=True)
    assert (sizes[0], sizes[-2]) == (50, 6)
    assert sizes == sorted(sizes, reverse=True)


def test_axes_tries_each_whole_number_once():
    table = np.random.default_rng(0).random((5, 11))
    result = solve(lambda x: table[range(5), x.astype(int)].sum(), "axes", 999, integrality=True)
    assert result.value == table.min(axis=1).sum()
    assert result.evaluations <= 1 + 50 + 5 + 50


def test_local_calls_each_function_once_for_each_evaluation_and_inside_the_box():
    seen = {"f": [], "g": []}

    def recorded(name, formula):
        return lambda x: seen[name].append(x) or formula(x)

    f, g = recorded("f", lambda x: x[0] - x[1]), recorded("g", lambda x: x[2] ** 2 - 1)
    result = solve(f, "local", None, inequalities=g)
    assert result.value == pytest.approx(-10)
    assert len(seen["f"]) == result.evaluations
    assert np.array_equal(seen["f"], seen["g"])
    assert abs(np.array(seen["f"])).max() == 5


@pytest.mark.parametrize(("width", "scale"), [(1e-6, 1e12), (1e6, 1e-12), (1e6, 1e6)])
def test_local_is_indifferent_to_units(width, scale):
    result = swarmkit.maximize(
        lambda x: scale * (x[0] + x[1]) / width,
        [(-2 * width, 2 * width)] * 2,
        "local",
        inequalities=lambda x: (x @ x / width**2 - 1) / scale,
        seed=0,
    )
    assert result.feasible
    assert result.value / scale == pytest.approx(2**0.5, rel=1e-8)


def test_local_takes_more_equalities_than_variables():
    def lines(x):
        return x[0] - x[1], 2 * x[0] - 2 * x[1], x[0] + x[1] - 1

    result = solve(np.sum, "local", None, 2, equalities=lines)
    assert result.feasible
    assert result.value == pytest.approx(1 - 1e-4)


def test_further_starts_end_early_on_one_basin_and_on_countless_ones():
    for f in (lambda x: float(x @ x), lambda x: rastrigin(10 * x)):
        assert solve(f, "local(starts=1000)", 30_000).evaluations < 15_000


def test_further_starts_find_the_best_of_a_few_basins():
    wells = np.random.default_rng(0).uniform(-4, 4, (8, 5))

    def f(x):
        return float((((x - wells) ** 2).sum(axis=1) + np.arange(8)).min())

    assert solve(f, "local(starts=1000)", 30_000).value == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize("name", DESIGNS)
def test_auto_solves_the_design_problems(name):
    design = DESIGNS[name]
    options = {"seed": 0, "max_evaluations": 120_000, "target": design.goal}
    result = swarmkit.minimize(**design.keywords(), **options)
    assert result.feasible
    assert result.value == pytest.approx(design.optimum, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize("budget", [1, 7, 33, 2_000])
def test_auto_spends_its_whole_budget_and_prints_a_recipe_that_repeats_it(budget):
    result = solve(rastrigin, "auto", budget)
    assert result.evaluations == budget
    assert np.array_equal(solve(rastrigin, result.optimizer, budget).x, result.x)


def test_auto_solves_a_smooth_function_on_a_small_budget():
    assert solve(rosen, "auto", 300, 2).value < 1e-6


def test_auto_needs_only_a_few_gradients_for_a_round_bowl():
    assert solve(lambda x: np.sum((x - 1.3) ** 2), "auto", 300, size=60).value < 1e-8


def test_auto_gains_on_a_budget_below_one_gradient():
    history = solve(lambda x: np.sum((x - 1.3) ** 2), "auto", 150, size=200).history
    assert history.values[-1] < 0.95 * history.values[0]


def test_lbfgsb_takes_no_gradient_at_a_point_that_it_rejects():
    values = []

    def steep(x):
        values.append(np.sum(np.logspace(0, 3, 40) * (x - 0.01) ** 2))
        return values[-1]

    result = solve(steep, "local(method=lbfgsb)", 66, size=40, x0=np.zeros(40))
    assert values[47] > values[0]  # the first step, after the start, the noise and a gradient
    assert result.value < 0.5 * values[0]


def test_auto_solves_hundreds_of_variables():
    centre = np.linspace(-4, 4, 300)
    result = solve(lambda x: ((x - centre) ** 2).sum(axis=1), "auto", 3_000, 300, vectorized=True)
    assert result.value < 1e-8


def test_auto_still_models_a_mixed_function_of_many_variables():
    def bowl(x):
        return np.sum((x - np.linspace(-3, 3, 24)) ** 2)

    assert solve(bowl, "auto", 120, 24, integrality=np.arange(24) < 12).value < 10


def test_auto_learns_the_curvature_of_over_a_hundred_variables():
    stretch = ortho_group.rvs(105, random_state=0) * np.logspace(0, 3, 105)

    def valley(x):
        return np.sum(((x - 1) @ stretch) ** 2, axis=1)

    assert solve(valley, "auto", 40_000, 105, vectorized=True, target=0.1).stop_reason == "target"


@pytest.mark.parametrize("effort", [3, 15, 40])
def test_auto_solves_a_linear_problem_in_small_integers_on_any_budget_that_affords_slp(effort):
    gains, weights = np.random.default_rng(0).random((2, 120))
    best = milp(-gains, integrality=1, bounds=(0, 5), constraints=(weights, -np.inf, 60))
    result = swarmkit.minimize(
        lambda x: -gains @ x,
        [(0, 5)] * 120,
        inequalities=lambda x: weights @ x - 60,
        integrality=True,
        max_evaluations=120 * effort,
        seed=0,
    )
    assert result.feasible
    assert result.value == pytest.approx(best.fun, rel=1e-3)
