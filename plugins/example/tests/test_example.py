import numpy as np
import pytest

import swarmkit

ROWS = np.array([[0.0], [1], [2], [10], [11], [12], [500]])


@swarmkit.testing.parametrize_with_checks("harmony", "harmony_kmeans")
def test_the_optimizers_keep_the_contract(check):
    check()


def test_harmony_search_works_in_a_hybrid():
    result = swarmkit.cluster(ROWS, 3, "memetic(harmony, hartigan)", seed=0, max_evaluations=500)
    assert result.value == pytest.approx(4)


def test_an_outlier_gets_no_centre_under_the_cap():
    result = swarmkit.cluster(ROWS, 2, "harmony", objective="capped", seed=0, max_evaluations=2000)
    assert sorted(result.centers.ravel()) == pytest.approx([1, 11], abs=0.1)


@pytest.mark.parametrize("optimizer", ["harmony", "abc"])
def test_the_handler_leads_to_the_constrained_optimum(optimizer):
    result = swarmkit.minimize(
        lambda x: x @ x,
        [(-5, 5)] * 2,
        optimizer,
        inequalities=lambda x: 2 - x.sum(),
        handler="oracle(optimum=2)",
        seed=0,
    )
    assert result.feasible
    assert result.value == pytest.approx(2, abs=0.05)


def test_dunns_index_is_the_gap_over_the_diameter():
    assert swarmkit.index("dunn")(ROWS[:6], [0, 0, 0, 1, 1, 1]) == 8 / 2
