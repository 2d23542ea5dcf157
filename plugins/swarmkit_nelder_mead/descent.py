"""Steps of the simplex until it collapses."""

from typing import NamedTuple

from swarmkit import Population, Run
from swarmkit.kernels import Evaluator, Floats, Integers, going, inlined, leaf
from swarmkit.kernels.acceptance import clearly_better
from swarmkit.kernels.selection import Pool, Ranking, rank
from swarmkit.kernels.simplex import Stepper, step, sum_offsets


class Simplex(NamedTuple):
    x: Floats
    values: Floats
    violations: Floats
    sums: Floats
    steps: Integers
    corner: tuple[float, float]  # the value and violation of the vertex it was built about
    local: bool  # whether the search was given a starting point


def descend(run: Run, adaptive: bool, tolerance: float) -> bool:
    """Take steps until the slice ends or, which gives True, the simplex collapses."""
    x, values, violations, sums, steps, *_ = run.state
    scratch = Ranking.empty(len(x)), Stepper.of(run.space, len(x), adaptive)
    return bool(run.call(_descend, Pool(x, values, violations), sums, steps, *scratch, tolerance))


def gained(run: Run, best: Population) -> bool:
    """Whether the best vertex is better than the one that the simplex was built about."""
    return bool(run.call(clearly_better, best.values[0], best.violations[0], *run.state.corner))


@leaf
def _descend(
    evaluator: Evaluator,
    pool: Pool,
    sums: Floats,
    steps: Integers,
    ranking: Ranking,
    stepper: Stepper,
    tolerance: float,
) -> bool:
    while going(evaluator):
        rank(evaluator, pool.values, pool.violations, ranking)
        if steps[0] % len(pool.x) == 0:  # these take O(D²), where a step takes O(D)
            if _has_collapsed(pool, ranking.order, stepper, tolerance):
                return True
            sum_offsets(pool, ranking.order, sums)
        step(evaluator, pool, ranking.order, sums, stepper)
        steps[0] += 1
    return False


@inlined
def _has_collapsed(pool: Pool, order: Integers, stepper: Stepper, tolerance: float) -> bool:
    best, worst = order[0], order[-1]
    if _close(pool.violations[best], pool.violations[worst], tolerance) and (
        pool.violations[best] > 0 or _close(pool.values[best], pool.values[worst], tolerance)
    ):
        return True
    for vertex in pool.x:
        for i in range(len(vertex)):
            if abs(vertex[i] - pool.x[best, i]) > tolerance * (stepper.upper[i] - stepper.lower[i]):
                return False
    return True


@inlined
def _close(a: float, b: float, tolerance: float) -> bool:
    return a == b or abs(a - b) <= tolerance * min(abs(a), abs(b))
