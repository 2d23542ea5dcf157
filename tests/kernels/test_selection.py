import numpy as np
import pytest
from scipy import stats

import swarmkit
from swarmkit.kernels import stream
from swarmkit.kernels.selection import (
    Pool,
    Ranking,
    best_of,
    fill_wheel,
    rank,
    roulette,
    survive,
    tournament,
)


class ByValueAlone(swarmkit.ConstraintHandler):
    def key(self, values, violations, progress, opening):
        return values, np.zeros_like(values)


def idle_run(handler="deb"):
    return swarmkit.start(swarmkit.FunctionProblem(sum, [(0, 1)]), "abc", handler=handler)


def awkward_pool(count, infeasible, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.choice([-np.inf, np.inf, 0.0, *rng.normal(size=count)], count)
    violations = rng.choice([1.0, 2.0, np.inf], count) * 1.0
    violations[rng.random(count) >= infeasible] = 0
    return Pool(rng.random((count, 2)), values, violations)


@pytest.mark.parametrize("handler", ["deb", ByValueAlone()], ids=str)
@pytest.mark.parametrize("infeasible", [0, 0.4])
def test_a_reused_ranking_agrees_with_numpys_stable_sort(handler, infeasible):
    run, ranking = idle_run(handler), Ranking.empty(700)
    for count in 700, 257, 256, 129, 128, 7, 1, 300, 300:
        pool = awkward_pool(count, infeasible)
        run.call(rank, pool.values, pool.violations, ranking)
        expected = run.order(swarmkit.Population(*pool))
        assert ranking.order[:count].tolist() == expected.tolist()
        assert run.call(best_of, pool) == expected[0]


def test_the_survivors_are_the_best_of_both_pools():
    run, pool, newcomers = idle_run(), awkward_pool(30, 0.3), awkward_pool(50, 0.3, seed=1)
    expected = run.best(swarmkit.Population(*pool) + swarmkit.Population(*newcomers), 30)
    order = run.order(swarmkit.Population(*pool))
    run.call(survive, pool, order, newcomers)
    assert np.array_equal(pool.x[order], expected.x)
    assert np.array_equal(pool.values[order], expected.values)


def fits(draws, shares):
    counts = np.bincount(draws, minlength=len(shares))
    return stats.chisquare(counts, len(draws) * np.divide(shares, sum(shares))).pvalue > 1e-3


def test_a_binary_tournament_favours_members_by_rank():
    rng, order = stream(0), np.array([2, 0, 1])
    assert fits([tournament(rng, order, 2) for _ in range(3000)], [3, 1, 5])


@pytest.mark.parametrize(
    ("values", "violations", "order", "shares"),
    [
        ([4, 1, 2], [0, 0, 0], [1, 2, 0], [1, 4, 2]),
        ([4, -1, 2], [0, 0, 0], [1, 2, 0], [1, 3, 2]),
        ([4, 1, 2], [0, 1, 0], [2, 0, 1], [2, 1, 3]),
    ],
)
def test_a_wheel_goes_by_inverse_value_or_else_by_rank(values, violations, order, shares):
    pool = Pool(np.zeros((3, 1)), np.array(values, float), np.array(violations, float))
    rng, wheel = stream(0), np.empty(3)
    fill_wheel(pool, np.array(order), wheel)
    assert fits([roulette(rng, wheel) for _ in range(3000)], shares)
