import math

import numpy as np
import pytest
from scipy import stats

import swarmkit
from swarmkit.kernels import leaf, stream
from swarmkit.kernels.acceptance import clearly_better, metropolis, rise
from swarmkit.kernels.variation import (
    fly,
    gaussian,
    one_point_crossover,
    polynomial_mutation,
    relabel,
    sbx,
    sbx_blends,
)

COUNT = 4_000
LOWER, UPPER = np.full(COUNT, -50.0), np.full(COUNT, 50.0)


def plausible(hits, trials, chance):
    return stats.binomtest(int(hits), trials, chance).pvalue > 1e-3


def test_sbx_keeps_the_mean_and_spreads_as_deb_and_agrawal_define():
    a, b = np.full(COUNT, -1.0), np.full(COUNT, 1.0)
    sbx(stream(0), a, b, sbx_blends(2.0), LOWER, UPPER)
    np.testing.assert_allclose(a, -b)
    crossed = b[b != 1]
    assert plausible(len(crossed), COUNT, 0.5)
    assert plausible((crossed > 0).sum(), len(crossed), 0.5)
    assert stats.kstest(abs(crossed), lambda s: np.where(s < 1, s**3, 2 - s**-3) / 2).pvalue > 1e-3


def test_polynomial_mutation_has_its_rate_and_distribution():
    x = np.zeros((3, COUNT))
    polynomial_mutation(stream(0), x, 0.25, 20.0, LOWER, UPPER)
    steps = x[x != 0] / 100
    assert plausible(len(steps), x.size, 0.25)
    assert plausible((steps > 0).sum(), len(steps), 0.5)
    assert stats.kstest(abs(steps), stats.beta(1, 21).cdf).pvalue > 1e-3


@pytest.mark.parametrize(("rate", "changed"), [(0.0, 1), (1.0, COUNT)])
def test_relabelling_changes_one_row_at_least_and_all_at_most(rate, changed):
    labels = np.ones(COUNT)
    relabel(stream(0), labels, 3, rate)
    assert (labels != 1).sum() == changed
    assert set(labels) <= {0, 1, 2}


def test_one_point_crossover_swaps_a_proper_tail():
    rng, cuts = stream(0), set()
    for _ in range(100):
        a, b = np.zeros(4), np.ones(4)
        one_point_crossover(rng, a, b)
        assert a.tolist() == sorted(a) == (1 - b).tolist()
        cuts.add(a.sum())
    assert cuts == {1, 2, 3}


def test_gaussian_draws_are_normal_within_the_bounds():
    out = np.empty(COUNT)
    gaussian(stream(0), UPPER - 2, np.full(COUNT, 2.0), LOWER, UPPER, out)
    assert plausible((out == 50).sum(), COUNT, stats.norm.sf(1))
    assert stats.kstest(out[out < 50], stats.truncnorm(-99, 1, 48, 2).cdf).pvalue > 1e-3


def test_a_particle_follows_the_formula_and_stops_at_a_bound():
    rng, size = np.random.default_rng(0), 70
    (x, velocity, own, leader), draws = rng.uniform(-1, 1, (4, size)), rng.random(2 * size)
    pull = 1.5 * draws[:size] * (own - x) + 2 * draws[size:] * (leader - x)
    speed = np.clip(0.7 * velocity + pull, -1.5, 1.5)
    free = x + speed
    fly(x, velocity, own, leader, draws, (0.7, 1.5, 2.0, 0.75), -np.ones(size), np.ones(size))
    assert 0 < (abs(free) > 1).sum() < size
    np.testing.assert_allclose(x, np.clip(free, -1, 1))
    np.testing.assert_allclose(velocity, speed * (abs(free) <= 1))


def idle_run():
    return swarmkit.start(swarmkit.FunctionProblem(sum, [(0, 1)]), "sa", seed=0)


@leaf
def count_accepted(evaluator, worsening, temperature):
    accepted = 0
    for _ in range(COUNT):
        accepted += metropolis(evaluator, worsening, temperature)
    return accepted


@pytest.mark.parametrize(
    ("worsening", "temperature", "chance"),
    [(1, 2, math.exp(-0.5)), (3, 1, math.exp(-3)), (0, 0, 1), (1, 0, 0), (math.inf, 9, 0)],
)
def test_metropolis_accepts_by_boltzmanns_factor(worsening, temperature, chance):
    accepted = idle_run().call(count_accepted, float(worsening), float(temperature))
    assert plausible(accepted, COUNT, chance)


@pytest.mark.parametrize(
    ("new", "old", "expected"),
    [
        ((5, 0), (3, 0), 2),
        ((1, 1), (3, 0), math.inf),
        ((9, 1), (3, 2), -math.inf),
        ((math.inf, 0), (math.inf, 0), 0),
        ((math.inf, math.inf), (math.inf, math.inf), 0),
    ],
)
def test_a_rise_follows_debs_rules(new, old, expected):
    assert idle_run().call(rise, *map(float, new + old)) == expected


@pytest.mark.parametrize("old", [7.0, -7.0])
def test_a_gain_of_mere_rounding_is_not_clear(old):
    assert not idle_run().call(clearly_better, old - 1e-14, 0.0, old, 0.0)
    assert idle_run().call(clearly_better, old - 1e-9, 0.0, old, 0.0)
