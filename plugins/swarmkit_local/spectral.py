"""Sequential quadratic programming for thousands of variables, in linear time and memory.

The Hessian of the Lagrangian is taken as a multiple of the identity (Barzilai and Borwein 1988), so
that each subproblem separates and is solved in its dual, as in Svanberg (2002). The line search is
non-monotone (Grippo, Lampariello and Lucidi 1986), on the exact L1 penalty.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize

from swarmkit import Floats

_MOST_MULTIPLIER = 1e6  # lets a subproblem break constraints whose linear models conflict
_REMEMBERED, _HALVINGS = 5, 20


def spectral_sqp(
    value: Callable[[Floats], float],
    x: Floats,
    *,
    jac: Callable[[Floats], Floats],
    bounds: optimize.Bounds,
    constraints: list[dict[str, Any]],
    maxiter: int,
    **unused: Any,
) -> optimize.OptimizeResult:
    """A `method` for `scipy.optimize.minimize`, given one vector of constraints c(x) >= 0."""
    slack, normals = constraints[0]["fun"], constraints[0]["jac"]
    gradient, jacobian, slacks = jac(x), normals(x), slack(x)
    curvature, multipliers = 1.0, np.zeros(len(slacks))
    past = [(value(x), -slacks.clip(max=0).sum())]
    for _ in range(maxiter):
        reach = bounds.lb - x, bounds.ub - x
        step, multipliers = _subproblem(gradient, jacobian, slacks, curvature, reach, multipliers)
        penalty = 2 * multipliers.max()
        to_beat = max(f + penalty * violation for f, violation in past[-_REMEMBERED:])
        for _ in range(_HALVINGS):
            trial = x + step
            f, violation = value(trial), -slack(trial).clip(max=0).sum()
            if f + penalty * violation < to_beat:
                break
            step /= 2
        else:
            break
        before = gradient - multipliers @ jacobian
        x, gradient, jacobian, slacks = trial, jac(trial), normals(trial), slack(trial)
        past.append((f, violation))
        bend = step @ (gradient - multipliers @ jacobian - before) / (step @ step)
        curvature = bend if bend > 1e-9 else curvature / 10
    return optimize.OptimizeResult(x=x)


def _subproblem(
    gradient: Floats,
    jacobian: Floats,
    slacks: Floats,
    curvature: float,
    reach: tuple[Floats, Floats],
    multipliers: Floats,
) -> tuple[Floats, Floats]:
    """The step d of least g·d + curvature·|d|²/2 with slacks + J·d >= 0, and its multipliers."""

    def step_for(multipliers: Floats) -> Floats:
        return ((multipliers @ jacobian - gradient) / curvature).clip(*reach)

    def negative_dual(multipliers: Floats) -> tuple[float, Floats]:
        step = step_for(multipliers)
        left = slacks + jacobian @ step
        return float(multipliers @ left - step @ (gradient + curvature / 2 * step)), left

    limits, options = optimize.Bounds(0, _MOST_MULTIPLIER), {"ftol": 0.0, "gtol": 1e-14}
    found = optimize.minimize(negative_dual, multipliers, jac=True, bounds=limits, options=options)
    return step_for(found.x), found.x
