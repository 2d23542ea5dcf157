"""Problems of 0 and 1, and of labels, that are not clusterings."""

import numba
import numpy as np
import pytest
from scipy.optimize import LinearConstraint, milp

import swarmkit

WEIGHTS, VALUES = np.random.default_rng(7).integers(1, 101, (2, 200))
CAPACITY = WEIGHTS.sum() // 2
OPTIMUM = -milp(
    -VALUES, constraints=LinearConstraint(WEIGHTS, ub=CAPACITY), integrality=1, bounds=(0, 1)
).fun
AS_LABELS = {"bounds": swarmkit.Labels(200, 2)}
AS_BOX = {"bounds": [(0, 1)] * 200, "integrality": True}


@pytest.mark.parametrize("given", [AS_LABELS, AS_BOX], ids=["labels", "integrality"])
@pytest.mark.parametrize(("recipe", "gap"), [("auto", 0.003), ("sa", 0.003), ("ga", 0.007)])
def test_a_knapsack_is_nearly_optimal(given, recipe, gap):
    result = swarmkit.maximize(
        lambda x: VALUES @ x,
        optimizer=recipe,
        inequalities=lambda x: WEIGHTS @ x - CAPACITY,
        seed=0,
        max_evaluations=20_000,
        **given,
    )
    assert WEIGHTS @ result.x <= CAPACITY
    assert result.value == VALUES @ result.x >= (1 - gap) * OPTIMUM
    assert result.x.dtype == (np.int64 if given is AS_LABELS else np.float64)


def test_a_penalty_inside_the_function_does_not_stall_auto():
    def value(x):
        return VALUES @ x - 1000 * max(WEIGHTS @ x - CAPACITY, 0)

    result = swarmkit.maximize(value, seed=0, max_evaluations=20_000, **AS_LABELS)
    assert result.value >= 0.99 * OPTIMUM


@pytest.mark.parametrize(
    "given", [{"bounds": swarmkit.Labels(60, 4)}, {"bounds": [(0, 3)] * 60, "integrality": True}]
)
def test_a_graph_with_a_planted_colouring_is_coloured(given):
    edges = np.random.default_rng(0).integers(60, size=(2, 260))
    a, b = edges[:, edges[0] % 4 != edges[1] % 4]
    result = swarmkit.minimize(lambda x: (x[a] == x[b]).sum(), seed=0, target=0, **given)
    assert result.value == 0


def test_a_subset_of_a_fixed_size_is_the_largest():
    result = swarmkit.maximize(
        lambda x: VALUES[:60] @ x,
        swarmkit.Labels(60, 2),
        equalities=lambda x: x.sum() - 10,
        seed=0,
        max_evaluations=6000,
    )
    assert result.feasible
    assert result.value == np.sort(VALUES[:60])[-10:].sum()


def test_a_compiled_function_indexes_with_its_labels_and_a_method_on_reals_rounds_them():
    table = np.random.default_rng(0).random((6, 3))

    @numba.njit
    def cost(x):
        return sum([table[i, x[i]] for i in range(6)])

    result = swarmkit.minimize(cost, swarmkit.Labels(6, 3), "de", seed=0, max_evaluations=3000)
    assert result.x.tolist() == table.argmin(axis=1).tolist()
