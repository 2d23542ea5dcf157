"""Steps of the simplex until it collapses."""

from typing import NamedTuple

import attrs

from swarmkit import Population, Run, Score
from swarmkit.kernels import Evaluator, Floats, Integers, going, inlined, leaf
from swarmkit.kernels.acceptance import clearly_better
from swarmkit.kernels.selection import Pool, Ranking, rank
from swarmkit.kernels.simplex import Stepper, step, sum_offsets


@attrs.define
class Counts:
    steps: int = 0


class Simplex(NamedTuple):
    population: Pool  # the vertices
    sums: Floats  # of their offsets, from which a step has their centroid
    counts: Counts
    corner: Score  # of the vertex that it was built about
    local: bool  # whether the search was given a starting point


def descend(run: Run[Simplex], adaptive: bool, tolerance: float) -> bool:
    """Take steps until the run must pause. True if the simplex has collapsed."""
    vertices, sums, counts, *_ = run.state
    scratch = Ranking.empty(len(vertices.x)), Stepper.of(run.space, len(vertices.x), adaptive)
    return bool(run.call(_descend, vertices, sums, counts, *scratch, tolerance))


def gained(run: Run[Simplex], best: Population) -> bool:
    """Whether the best vertex is better than the one that the simplex was built about."""
    violation, value = run.state.corner
    return bool(run.call(clearly_better, best.values[0], best.violations[0], value, violation))


@leaf
def _descend(
    evaluator: Evaluator,
    pool: Pool,
    sums: Floats,
    counts: Counts,
    ranking: Ranking,
    stepper: Stepper,
    tolerance: float,
) -> bool:
    while going(evaluator):
        rank(evaluator, pool.values, pool.violations, ranking)
        if counts.steps % len(pool.x) == 0:  # these take O(D²), where a step takes O(D)
            if _has_collapsed(pool, ranking.order, stepper, tolerance):
                return True
            sum_offsets(pool, ranking.order, sums)
        step(evaluator, pool, ranking.order, sums, stepper)
        counts.steps += 1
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
