"""One step of Nelder and Mead's (1965) simplex method, on some members of a pool."""

import math
from typing import NamedTuple

from swarmkit.core.errors import Unsuitable
from swarmkit.core.space import Space
from swarmkit.kernels import Evaluator, Floats, Integers, evaluate, inlined, leaf
from swarmkit.kernels.selection import Pool, beats, copy_member, price, promote_last
from swarmkit.kernels.variation import clip

_MOST_NUMBERS = 2**27  # 1 GiB


def require_room(space: Space, squares: int) -> Space:
    """The space, or `Unsuitable` where that many arrays of D × D would pass 1 GiB."""
    if space.size > (most := math.isqrt(_MOST_NUMBERS // squares)):
        raise Unsuitable(
            f"needs memory that grows as the square of the variables, so it takes at most "
            f"{most:,} of them, not {space.size:,}"
        )
    return space


class Stepper(NamedTuple):
    """A step's coefficients, bounds and scratch space."""

    expansion: float
    contraction: float
    shrinkage: float
    lower: Floats
    upper: Floats
    trials: Pool
    shrunk: Pool

    @staticmethod
    def of(space: Space, vertices: int, adaptive: bool) -> "Stepper":
        """The usual coefficients, or Gao and Han's (2012), which suit many variables."""
        n = max(vertices - 1, 2) if adaptive else 2
        scratch = Pool.empty(2, space.size), Pool.empty(vertices - 1, space.size)
        return Stepper(1 + 2 / n, 0.75 - 0.5 / n, 1 - 1 / n, space.lower, space.upper, *scratch)


@leaf
def sum_offsets(pool: Pool, vertices: Integers, sums: Floats) -> None:
    """Set `sums[0]` to the best vertex, and `sums[1]` to the sum of all vertices' offsets from it.

    A step reads the centroid from these, and keeps them true. Renew them as the simplex shrinks.
    """
    origin, total = sums[0], sums[1]
    for i in range(len(origin)):
        origin[i], total[i] = pool.x[vertices[0], i], 0.0
    for vertex in vertices:
        for i in range(len(origin)):
            total[i] += pool.x[vertex, i] - origin[i]


@leaf
def step(
    evaluator: Evaluator, pool: Pool, vertices: Integers, sums: Floats, stepper: Stepper
) -> None:
    """Reflect, expand, contract or shrink. `vertices` lists the simplex from best to worst; it
    is still sorted afterwards unless the simplex shrank."""
    trials, best, worst = stepper.trials, vertices[0], vertices[-1]
    reflected, other = 0, 1
    _evaluate_trial(evaluator, pool, vertices, sums, stepper, 1.0, reflected)
    if beats(evaluator, trials, reflected, pool, best):
        _evaluate_trial(evaluator, pool, vertices, sums, stepper, stepper.expansion, other)
        kept = other if beats(evaluator, trials, other, trials, reflected) else reflected
    elif beats(evaluator, trials, reflected, pool, vertices[-2]):
        kept = reflected
    elif beats(evaluator, trials, reflected, pool, worst):
        _evaluate_trial(evaluator, pool, vertices, sums, stepper, stepper.contraction, other)
        kept = -1 if beats(evaluator, trials, reflected, trials, other) else other
    else:
        _evaluate_trial(evaluator, pool, vertices, sums, stepper, -stepper.contraction, other)
        kept = other if beats(evaluator, trials, other, pool, worst) else -1
    if kept < 0:
        _shrink(evaluator, pool, vertices, stepper)
        sum_offsets(pool, vertices, sums)
        return
    for i in range(pool.x.shape[1]):
        sums[1, i] += trials.x[kept, i] - pool.x[worst, i]
    copy_member(trials, kept, pool, worst)
    promote_last(evaluator, pool, vertices)


@leaf
def _evaluate_trial(
    evaluator: Evaluator,
    pool: Pool,
    vertices: Integers,
    sums: Floats,
    stepper: Stepper,
    t: float,
    place: int,
) -> None:
    """Evaluate c + t·(c − worst), where c is the centroid of the other vertices."""
    worst, trials, share = pool.x[vertices[-1]], stepper.trials, 1 / (len(vertices) - 1)
    for i in range(len(worst)):
        offset = worst[i] - sums[0, i]
        centroid = (sums[1, i] - offset) * share
        point = sums[0, i] + (centroid + t * (centroid - offset))
        trials.x[place, i] = clip(point, stepper.lower[i], stepper.upper[i])
    trials.values[place], trials.violations[place] = evaluate(evaluator, trials.x[place])


@inlined
def _shrink(evaluator: Evaluator, pool: Pool, vertices: Integers, stepper: Stepper) -> None:
    best, shrunk = pool.x[vertices[0]], stepper.shrunk
    for place in range(len(vertices) - 1):
        vertex = pool.x[vertices[place + 1]]
        for i in range(len(best)):
            shrunk.x[place, i] = best[i] + stepper.shrinkage * (vertex[i] - best[i])
    price(evaluator, shrunk)
    for place in range(len(vertices) - 1):
        copy_member(shrunk, place, pool, vertices[place + 1])
