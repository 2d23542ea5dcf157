"""The iteration of NM-PSO."""

from typing import NamedTuple

import numpy as np

from swarmkit import Population, Run
from swarmkit.kernels import Evaluator, Floats, fill_uniform, going, leaf, uniform
from swarmkit.kernels.acceptance import clearly_better
from swarmkit.kernels.selection import Pool, Ranking, copy, copy_member, price, rank
from swarmkit.kernels.simplex import Stepper, step, sum_offsets
from swarmkit.kernels.variation import fly


class Points(NamedTuple):
    population: Pool
    velocities: Floats

    @staticmethod
    def at_rest(points: Population) -> "Points":
        return Points(Pool.of(points), np.zeros(points.x.shape))


class Scratch(NamedTuple):
    ranking: Ranking
    sums: Floats
    draws: Floats
    moved: Pool


def iterate(run: Run[Points], cognitive: float, social: float) -> bool:
    """Iterate until the run must pause or, which gives True, the simplex has lost all slope."""
    (points, velocities), size = run.state, run.space.size
    ranking, moved = Ranking.empty(3 * size + 1), Pool.empty(2 * size, size)
    scratch = Scratch(ranking, np.empty((2, size)), np.empty(2 * size), moved)
    stepper = Stepper.of(run.space, size + 1, adaptive=False)
    return bool(run.call(_iterate, points, velocities, stepper, scratch, cognitive, social))


@leaf
def _iterate(
    evaluator: Evaluator,
    points: Pool,
    velocities: Floats,
    stepper: Stepper,
    scratch: Scratch,
    cognitive: float,
    social: float,
) -> bool:
    (ranking, sums, draws, moved), lower, upper = scratch, stepper.lower, stepper.upper
    simplex, swarm = ranking.order[: len(lower) + 1], ranking.order[len(lower) + 1 :]
    while going(evaluator):
        rank(evaluator, points.values, points.violations, ranking)
        values, violations, first, last = points.values, points.violations, simplex[0], simplex[-1]
        if not clearly_better(
            evaluator, values[first], violations[first], values[last], violations[last]
        ):
            return True
        sum_offsets(points, simplex, sums)
        step(evaluator, points, simplex, sums, stepper)
        for place, particle in enumerate(swarm):
            x, partner, best = moved.x[place], points.x[swarm[place & ~1]], points.x[simplex[0]]
            coefficients = 0.5 + uniform(evaluator.rng) / 2, cognitive, social, 1.0
            fill_uniform(evaluator.rng, draws)
            copy(points.x[particle], x)
            fly(x, velocities[particle], partner, best, draws, coefficients, lower, upper)
        price(evaluator, moved)
        for place, particle in enumerate(swarm):
            copy_member(moved, place, points, particle)
    return False
