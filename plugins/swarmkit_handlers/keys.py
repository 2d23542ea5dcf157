"""The handlers' sort keys: a rank and a tie-break, lower being better."""

import math

from swarmkit.kernels import Floats, leaf


@leaf
def penalty_key(
    parameters: Floats, value: float, violation: float, progress: float, opening: Floats
) -> tuple[float, float]:
    weight, power = parameters[0], parameters[1]
    penalty = weight * (violation if power == 1 else violation**power)
    return (0.0, value + penalty) if penalty < math.inf else (1.0, value)


@leaf
def epsilon_key(
    parameters: Floats, value: float, violation: float, progress: float, opening: Floats
) -> tuple[float, float]:
    quantile, power, until = parameters[0], parameters[1], parameters[2]
    if progress >= until:
        return violation, value
    measurable = len(opening)
    while measurable and opening[measurable - 1] == math.inf:
        measurable -= 1
    first = opening[int(quantile * (measurable - 1))] if measurable else 0.0
    level = first * (1 - progress / until) ** power
    return 0.0 if violation <= level else violation, value
