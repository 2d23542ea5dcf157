"""The swarm's flight."""

from typing import Any, NamedTuple

import numpy as np

from swarmkit import Run
from swarmkit.kernels import Evaluator, Floats, fill_uniform, going, inlined, leaf
from swarmkit.kernels.selection import Pool, beats, best_of, copy_member, price
from swarmkit.kernels.variation import fly


class Swarm(NamedTuple):
    """`x`, `values` and `violations` are the particles' own bests."""

    x: Floats
    values: Floats
    violations: Floats
    positions: Floats
    velocities: Floats


def fly_swarm(run: Run, pulls: tuple[float, ...], reach: int) -> None:
    """Fly until the slice ends."""
    swarm, space = run.state, run.space
    bests = Pool(swarm.x, swarm.values, swarm.violations)
    particles = Pool(swarm.positions, np.empty(len(swarm.x)), np.empty(len(swarm.x)))
    draws = np.empty(2 * swarm.x.size)
    run.call(
        _fly, bests, particles, swarm.velocities, draws, pulls, reach, space.lower, space.upper
    )


@leaf
def _fly(
    evaluator: Evaluator,
    bests: Pool,
    particles: Pool,
    velocities: Floats,
    draws: Floats,
    pulls: Any,
    reach: int,
    lower: Floats,
    upper: Floats,
) -> None:
    count, size = bests.x.shape
    in_ring = 2 * reach + 1 < count
    while going(evaluator):
        fill_uniform(evaluator.rng, draws)
        leader = 0 if in_ring else best_of(evaluator, bests)
        for i in range(count):
            if in_ring:
                leader = _best_in_ring(evaluator, bests, i, reach)
            x, own, luck = particles.x[i], bests.x[i], draws[2 * size * i :]
            fly(x, velocities[i], own, bests.x[leader], luck, pulls, lower, upper)
        price(evaluator, particles)
        for i in range(count):
            if not beats(evaluator, bests, i, particles, i):
                copy_member(particles, i, bests, i)


@inlined
def _best_in_ring(evaluator: Evaluator, bests: Pool, particle: int, reach: int) -> int:
    count, best = len(bests.values), particle
    for place in range(particle - reach, particle + reach + 1):
        neighbour = place - count if place >= count else place  # a negative index wraps by itself
        if beats(evaluator, bests, neighbour, bests, best):
            best = neighbour
    return best
