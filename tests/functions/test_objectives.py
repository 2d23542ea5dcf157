import math
import sys
from fractions import Fraction

import numba
import numpy as np
import pytest
from scipy.optimize import Bounds

import swarmkit

BOX = [(-2, 2)] * 3


def bowl(x):
    return (x[0] - 1) ** 2 + (x[1] - 1) ** 2 + x[2] ** 2


def limits(x):
    return x[0] + x[1] - 1, -x[0]


def level(x):
    return x[2] - 0.5


def by_rows(formula):
    return lambda x: np.transpose(formula(x.T))


COMPILED = [numba.njit(each) for each in (bowl, limits, level)]
OPTIMUM = 0.5 + (0.5 - 1e-4) ** 2


def solve(f, g=None, h=None, optimizer="de", budget=600, **options):
    return swarmkit.minimize(
        f, BOX, optimizer, inequalities=g, equalities=h, seed=0, max_evaluations=budget, **options
    )


@pytest.mark.parametrize("optimizer", ["de", "local"])
@pytest.mark.parametrize(
    ("functions", "vectorized"),
    [
        (COMPILED, False),
        ((COMPILED[0], limits, COMPILED[2]), False),
        ((bowl, COMPILED[1], level), False),
        ([by_rows(each) for each in (bowl, limits, level)], True),
    ],
    ids=["compiled", "python inequality", "compiled inequality", "vectorized"],
)
def test_every_kind_of_function_gives_the_same_run(optimizer, functions, vectorized):
    plain = solve(bowl, limits, level, optimizer)
    other = solve(*functions, optimizer, vectorized=vectorized)
    assert other.x == pytest.approx(plain.x, abs=1e-7)
    assert other.violation == pytest.approx(plain.violation)


def test_auto_meets_inequalities_and_equalities():
    result = solve(bowl, limits, level, "auto")
    assert result.feasible
    assert result.value == pytest.approx(OPTIMUM, abs=1e-9)


def test_a_list_of_constraints_is_the_same_as_one_that_returns_them_all():
    split = [lambda x: limits(x)[0], lambda x: limits(x)[1]]
    assert np.array_equal(solve(bowl, split).x, solve(bowl, limits).x)


@pytest.mark.parametrize(
    "constraint",
    [
        lambda x: 1 - x[0],
        lambda x: (1 - x[0], -1),
        lambda x: [1 - x[0], -1.0],
        lambda x: 1 - x[:1],
        lambda x: np.full((2, 2), 1 - x[0]),
    ],
    ids=["number", "mixed tuple", "list", "vector", "matrix"],
)
@pytest.mark.parametrize("wrap", [lambda g: g, numba.njit], ids=["python", "compiled"])
def test_a_constraint_may_return_any_shape(constraint, wrap):
    result = solve(lambda x: x[0], wrap(constraint), budget=2000)
    assert result.feasible
    assert result.value == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("outcome", [[-1.0, 2.5], (-1.0, 2.5), [-1, 2.5]], ids=repr)
def test_what_a_constraint_returns_is_summed_and_let_go(outcome):
    references = sys.getrefcount(outcome), sys.getrefcount(outcome[1])
    violation = solve(bowl, lambda x: outcome, lambda x: outcome).violation
    after = sys.getrefcount(outcome), sys.getrefcount(outcome[1])
    assert violation == pytest.approx(2.5 + 3.5 - 2e-4)
    assert after == references


@pytest.mark.parametrize("signature", ["f8(f8[::1])", "f8(f8[:])", "f4(f8[::1])"])
def test_a_compiled_objective_may_have_a_signature_of_its_own(signature):
    assert solve(numba.njit(signature)(lambda x: 7.0), budget=5).value == 7


@pytest.mark.parametrize("kind", [int, np.float32, Fraction, np.atleast_1d])
@pytest.mark.parametrize("optimizer", ["de", "local"])
def test_an_objective_may_return_any_one_real_number(kind, optimizer):
    assert solve(lambda x: kind(7), limits, optimizer=optimizer, budget=30).value == 7


def test_a_compiled_objective_may_return_an_array_of_one():
    assert solve(numba.njit(lambda x: x[:1] * 0 + 7), budget=5).value == 7


@pytest.mark.parametrize("optimizer", ["de", "local"])
@pytest.mark.parametrize("outcome", [None, "1.5", 1j, np.complex128(1j), [1.0, 2.0]], ids=repr)
def test_an_objective_that_returns_something_else_is_refused(optimizer, outcome):
    with pytest.raises(TypeError, match="must return one real number"):
        solve(lambda x: outcome, limits, optimizer=optimizer)


@pytest.mark.parametrize("wrap", [lambda g: g, numba.njit], ids=["python", "compiled"])
def test_a_constraint_that_returns_true_or_false_is_refused(wrap):
    with pytest.raises(TypeError, match=r"as in g\(x\) <= 0"):
        solve(bowl, wrap(lambda x: x[0] < 1))


def test_vectorized_functions_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="one real number for each of the"):
        solve(lambda x: x.sum(), vectorized=True)
    with pytest.raises(ValueError, match="one row for each of the"):
        solve(by_rows(bowl), lambda x: limits(x.T), vectorized=True)


def test_a_constraint_that_changes_its_length_is_refused_by_local():
    with pytest.raises(ValueError, match="same number of values"):
        solve(bowl, lambda x: -np.ones(1 + (x[0] > 0)), optimizer="local", x0=[-1, 0, 0])


def scribbling(formula):
    def scribble(x):
        outcome = formula(x.copy())
        x[:] = 99.0
        return outcome

    return scribble


@pytest.mark.parametrize("optimizer", ["de", "local"])
def test_functions_that_write_to_their_argument_change_nothing(optimizer):
    clean = solve(bowl, limits, level, optimizer).x
    functions = (bowl, limits, level)
    assert np.array_equal(solve(*map(scribbling, functions), optimizer).x, clean)
    in_rows = [scribbling(by_rows(each)) for each in functions]
    assert solve(*in_rows, optimizer, vectorized=True).x == pytest.approx(clean, abs=1e-7)


def test_a_compiled_function_that_writes_to_its_argument_changes_nothing():
    scribbler = numba.njit(scribbling(COMPILED[0]))
    assert np.array_equal(solve(scribbler, COMPILED[1]).x, solve(*COMPILED[:2]).x)


def fail(x):
    if x[0] > -3:
        raise OverflowError("the simulation diverged")
    return 0.0


@pytest.mark.parametrize("optimizer", ["de", "local"])
@pytest.mark.parametrize("failing", [fail, numba.njit(fail)], ids=["python", "compiled"])
def test_an_error_in_any_function_reaches_the_caller(optimizer, failing):
    for functions in ((failing,), (bowl, failing)):
        with pytest.raises(OverflowError, match="diverged"):
            solve(*functions, optimizer=optimizer)


@pytest.mark.parametrize("optimizer", ["auto", "de", "cma_es"])
def test_a_constraint_that_gives_nan_is_not_met(optimizer):
    result = solve(bowl, lambda x: math.nan if x[0] > 0 else -1.0, optimizer=optimizer)
    assert result.feasible
    assert -0.1 < result.x[0] <= 0


def test_an_infeasible_result_has_its_true_value_and_violation():
    result = solve(bowl, lambda x: 5 - x[0], optimizer="auto")
    assert not result.feasible
    assert (result.violation, result.value) == (3, bowl(result.x))


@pytest.mark.parametrize("constraint", [None, limits])
def test_integers_are_whole_in_every_call(constraint):
    seen = []

    def f(x):
        seen.append(x)
        return (x[0] - 0.6) ** 2 + (x[1] + 0.25) ** 2 + (x[2] + 1.4) ** 2

    result = solve(f, constraint, optimizer="auto", integrality=[True, False, True])
    assert not (np.array(seen)[:, [0, 2]] % 1).any()
    assert result.x == pytest.approx([1, -0.25, -1], abs=1e-6)


def test_the_first_call_is_at_x0():
    seen = []
    solve(lambda x: seen.append(x) or 0.0, optimizer="auto", budget=1, x0=[0.5, -2, 1])
    assert np.array_equal(seen, [[0.5, -2, 1]])


def test_scipy_bounds_are_accepted():
    from_bounds = swarmkit.minimize(np.sum, Bounds([1, 2], [3, 4]), "de", seed=0)
    assert from_bounds.x == pytest.approx([1, 2])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bounds": [(0, None)]}, "variable 0 must be finite"),
        ({"x0": [0, 0]}, "x0 must have 3 entries"),
        ({"x0": [0, 3, 0]}, r"x0\[1\] = 3.0 is outside"),
        ({"integrality": [True]}, "1 entries for 3 variables"),
        ({"bounds": [(0.2, 0.8)], "integrality": True}, "hold no whole number"),
        ({"inequalities": {"type": "ineq"}}, "inequalities must be a function"),
        ({"vectorized": "yes"}, "vectorized must be True or False"),
    ],
)
def test_bad_arguments_are_refused_before_any_call(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        swarmkit.minimize(fail, **{"bounds": BOX} | options)
