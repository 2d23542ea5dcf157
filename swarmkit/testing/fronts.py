"""The laws on problems with several objectives, and the rules that only those have."""

import math

import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.problem import Problem
from swarmkit.spaces import Labels
from swarmkit.testing import laws
from swarmkit.testing.cases import BOUNDS, Recorded, bumpy
from swarmkit.testing.check import Case, Check, Rule, require


def _two_bowls(x: Floats) -> tuple[float, float]:
    return bumpy(x), float(((x - 0.9) ** 2).sum())


def two_objectives() -> Problem:
    return Recorded(_two_bowls, BOUNDS, objectives=2)


def three_constrained_objectives() -> Problem:
    return Recorded(
        lambda x: (x[0], x[1], -x @ x),
        BOUNDS,
        objectives=3,
        maximize=True,
        integrality=[False, False, True],
        inequalities=lambda x: x[0] + x[1] - 1,
    )


def five_objectives_of_labels() -> Problem:
    return Recorded(lambda x: np.bincount(x.astype(int), minlength=5), Labels(12, 5), objectives=5)


def objectives_that_agree() -> Problem:
    return Recorded(lambda x: (x[0] ** 2, 1.0), [(-1, 1), (3, 3)], objectives=2)


def objectives_that_fail() -> Problem:
    return Recorded(
        lambda x: (math.nan if x[0] < 0 else x[0], math.inf if x[0] > 1 else -x[0]),
        [(-2, 2)],
        objectives=2,
    )


def objectives_that_always_fail() -> Problem:
    return Recorded(lambda x: (math.nan, 0.0), BOUNDS, objectives=2)


def objectives_with_nothing_feasible() -> Problem:
    return Recorded(_two_bowls, BOUNDS, objectives=2, inequalities=lambda x: 4 - x[0])


def reports_the_front(check: Check) -> None:
    """Evaluate only points of the space, through `run.evaluate` or `run.record`. Guard divisions,
    since an objective's range can be zero, and an unusable point is infinite in all of them."""
    from swarmkit.core.fronts.result import FrontResult

    problem = check.case()
    result = check.solve(problem)
    assert isinstance(result, FrontResult)
    if result.stop_reason == "no_usable_value":
        return
    xs, sign = np.array(list(map(problem.space.encode, result.xs))), 1 - 2 * problem.maximize
    seen = np.array(problem.calls, np.float64) if isinstance(problem, Recorded) else xs
    require(np.array_equal(problem.space.repair(seen), seen), "it left the space")
    require(np.allclose(problem.objective.evaluate(xs.copy()), result.front), "a value is untrue")
    rivals = sign * problem.objective.evaluate(seen[problem.violations(seen) <= result.violation])
    for point in sign * result.front:
        dominates = (rivals <= point).all(axis=1) & (rivals < point).any(axis=1)
        require(not (dominates & np.isfinite(rivals).all(axis=1)).any(), "it lost a better point")


def rules(own: list[Case]) -> list[tuple[Rule, list[Case]]]:
    everyday: list[Case] = [two_objectives, three_constrained_objectives]
    awkward: list[Case] = [
        five_objectives_of_labels,
        objectives_that_agree,
        objectives_that_fail,
        objectives_that_always_fail,
        objectives_with_nothing_feasible,
    ]
    return [
        (laws.runs_at_all, everyday + own),
        (laws.repeats_from_a_seed, everyday + own),
        (laws.can_be_sliced, everyday + own),
        (laws.can_be_saved, everyday + own),
        (laws.keeps_to_the_budget, everyday + own),
        (reports_the_front, everyday + awkward + own),
    ]
