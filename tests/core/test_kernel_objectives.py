"""Objectives that bring kernels: their contexts, their rounding and their moves."""

from typing import NamedTuple

import attrs
import numba
import numpy as np
import pytest
from hypothesis import given, strategies as st
from numba import float64, int64

import swarmkit
from swarmkit import kernels
from swarmkit.kernels import changed_indices, changed_values, layout, leaf, unpack

FOR_FUNCTIONS = [
    "abc",
    "aco",
    "aps",
    "axes",
    "cma_es",
    "de",
    "ga",
    "local",
    "nelder_mead",
    "nm_pso",
    "pso",
    "sa",
    "ts",
    "auto",
]


class Bowl(NamedTuple):
    center: np.ndarray
    depth: float
    sums: np.ndarray  # [slot]: the cached value
    calls: np.ndarray  # of the full evaluation


BOWL = layout(Bowl, center=float64[::1], depth=float64, sums=float64[::1], calls=int64[::1])


@leaf
def squares(bowl, x):
    total = bowl.depth
    for i in range(len(x)):
        total += (x[i] - bowl.center[i]) ** 2
    return total


@leaf
def evaluate(context, x):
    bowl = unpack(context, BOWL)
    bowl.calls[0] += 1
    return squares(bowl, x), 0.0


@leaf
def load(context, slot, x):
    bowl = unpack(context, BOWL)
    bowl.sums[slot] = squares(bowl, x)


@leaf
def after_change(context, slot, x, value, index, new):
    bowl = unpack(context, BOWL)
    center = bowl.center[index]
    return bowl.sums[slot] + (new - center) ** 2 - (x[index] - center) ** 2, 0.0


@leaf
def apply_change(context, slot, x, index, new):
    unpack(context, BOWL).sums[slot] = after_change(context, slot, x, 0.0, index, new)[0]


@leaf
def after_move(context, slot, x, value, move):
    bowl = unpack(context, BOWL)
    total = bowl.sums[slot]
    for index, new in zip(changed_indices(move), changed_values(move)):  # noqa: B905
        total += (new - bowl.center[index]) ** 2 - (x[index] - bowl.center[index]) ** 2
    return total, 0.0


@leaf
def apply_joint(context, slot, x, move):
    unpack(context, BOWL).sums[slot] = after_move(context, slot, x, 0.0, move)[0]


@attrs.define
class Squares(swarmkit.Objective):
    center: np.ndarray
    depth: float = 0.0
    joint: bool = False
    calls: np.ndarray = attrs.Factory(lambda: np.zeros(1, np.int64))

    def evaluate(self, x):
        return ((x - self.center) ** 2).sum(axis=1) + self.depth

    def compiled(self):
        return swarmkit.Compiled(Bowl(self.center, self.depth, np.empty(0), self.calls), evaluate)

    def moves(self, slots):
        bowl = Bowl(self.center, self.depth, np.empty(slots), self.calls)
        if self.joint:
            return swarmkit.JointMoves(bowl, load, after_move, apply_joint)
        return swarmkit.Moves(bowl, load, after_change, apply_change, most_changes=3)


@pytest.mark.parametrize("name", FOR_FUNCTIONS)
def test_a_kernel_gets_integers_rounded(name):
    objective, options = Squares(np.array([2.4, 1.3])), {"seed": 0, "max_evaluations": 500}
    result = swarmkit.minimize(objective, [(0, 5)] * 2, name, integrality=True, **options)
    assert result.value == pytest.approx(objective.evaluate(result.x[np.newaxis])[0])
    assert result.value > 0.249


def test_a_problem_of_ones_own_has_its_integers_rounded_too():
    problem = swarmkit.Problem()
    problem.space = swarmkit.Box([0, 0], [5, 5], integral=True)
    problem.objective = Squares(np.array([2.4, 1.3]))
    result = swarmkit.solve(problem, "abc", seed=0)
    assert (result.x.tolist(), result.value) == ([2, 1], pytest.approx(0.25))


def test_a_whole_number_in_a_float_field_is_read_as_that_number():
    result = swarmkit.minimize(Squares(np.zeros(2), depth=7), [(-1, 1)] * 2, "de", seed=0)
    assert result.value == pytest.approx(7)


@pytest.mark.parametrize(
    "center", [np.zeros(2, np.float32), np.zeros(2, int), np.zeros((1, 2)), np.zeros(4)[::2], 0.0]
)
def test_a_context_that_does_not_fit_its_layout_is_refused(center):
    with pytest.raises(TypeError, match="the layout declares center as"):
        swarmkit.minimize(Squares(center), [(-1, 1)] * 2, "de")


def test_a_layout_must_match_its_class_and_be_its_only_one():
    with pytest.raises(TypeError, match="must have its fields"):
        layout(Bowl, center=float64[::1])
    with pytest.raises(TypeError, match="depth must be an int64, a float64"):
        layout(Bowl, center=float64[::1], depth=numba.float32, sums=float64[::1], calls=int64[::1])
    with pytest.raises(TypeError, match="already has another layout"):
        layout(Bowl, center=float64[::1], depth=int64, sums=float64[::1], calls=int64[::1])


@leaf
def try_move(evaluator, x, value, move, indices, new, keep):
    move.count = 0
    for i in range(len(indices)):
        kernels.change(move, indices[i], new[i])
    outcome = kernels.evaluate_move(evaluator, x, value, move)
    if keep:
        kernels.commit_move(evaluator, x, move)
    return outcome[0]


@given(st.integers(0, 2**32), st.booleans())
def test_a_move_of_any_size_is_one_evaluation_and_equals_a_full_one(seed, joint):
    rng = np.random.default_rng(seed)
    objective = Squares(rng.integers(9, size=12).astype(float), joint=joint)
    run = swarmkit.start(swarmkit.FunctionProblem(objective, swarmkit.Labels(12, 9)), "sa")
    x, move = run.sample(1)[0], kernels.empty_moves(1, 12)[0]
    value, in_full = run.evaluate(x[np.newaxis]).values[0], 1
    for spent in range(2, 40):
        indices, keep = rng.permutation(12)[: rng.integers(1, 6)], rng.random() < 0.5
        new, before, moved = rng.integers(9, size=len(indices)).astype(float), x.copy(), x.copy()
        moved[indices] = new
        found = run.call(try_move, x, value, move, indices, new, keep, slots=1)
        in_full += not joint and len(indices) > 3
        assert found == objective.evaluate(moved[np.newaxis])[0]
        assert x.tolist() == (moved if keep else before).tolist()
        assert (run.spent, objective.calls[0]) == (spent, in_full)
        assert run.incumbent.value == objective.evaluate(run.incumbent.x[np.newaxis])[0]
        value = found if keep else value


def test_a_move_outside_the_variables_is_refused():
    run = swarmkit.start(swarmkit.FunctionProblem(Squares(np.zeros(2)), [(0, 1)] * 2), "sa")
    move = kernels.empty_moves(1, 2)[0]
    with pytest.raises(IndexError, match="only the space's variables"):
        run.call(try_move, np.zeros(2), 0.0, move, np.array([2]), np.ones(1), False)


@numba.njit
def at_a_corner(x):
    for value in x:
        if not 0.1 <= value <= 0.7:
            return -1e9
    return x[0] - x[1] + x[2]


@pytest.mark.parametrize("name", FOR_FUNCTIONS)
def test_a_compiled_function_is_never_called_outside_the_bounds(name):
    result = swarmkit.minimize(at_a_corner, [(0.1, 0.7)] * 3, name, seed=0, max_evaluations=20_000)
    assert result.value == pytest.approx(-0.5, abs=0.01)


def test_a_compiled_function_that_writes_to_its_argument_spoils_nothing():
    @numba.njit
    def shifting(x):
        x.flat[0] -= 3
        return x[0] ** 2

    result = swarmkit.minimize(shifting, [(-5, 5)], "sa", seed=0)
    assert result.x[0] == pytest.approx(3, abs=1e-4)


def test_a_clustering_refuses_a_kind_of_space_that_it_does_not_offer():
    class OfOrders(swarmkit.Optimizer):
        spaces = ("orders",)

        def advance(self, run):
            run.finish()

    with pytest.raises(swarmkit.Unsuitable, match="searches orders, which this problem does not"):
        swarmkit.cluster([0, 1, 5, 6], 2, OfOrders())
