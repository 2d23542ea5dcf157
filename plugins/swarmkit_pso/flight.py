"""The iteration of a particle swarm: find the leaders, move, evaluate, keep the bests."""

from typing import NamedTuple

import numpy as np

from swarmkit import Population, Run
from swarmkit.kernels import Evaluator, Floats, fill_uniform, going, inlined, leaf
from swarmkit.kernels.arrays import flat
from swarmkit.kernels.selection import Pool, beats, best_of, copy, copy_member, price
from swarmkit.kernels.variation import fly

Coefficients = tuple[float, float, float, float]  # w, c₁, c₂ and the velocity limit

_NUMBERS_AT_ONCE = 512  # particles are moved as one vector of about this length


class Swarm(NamedTuple):
    population: Pool  # the particles' personal bests
    positions: Floats
    velocities: Floats

    @staticmethod
    def at_rest(first: Population) -> "Swarm":
        return Swarm(Pool.of(first), first.x.copy(), np.zeros_like(first.x))


class Workspace(NamedTuple):
    """For a group of particles: their leaders, two draws for each variable, and the bounds."""

    leaders: Floats
    draws: Floats
    lower: Floats
    upper: Floats


def fly_swarm(run: Run[Swarm], coefficients: Coefficients, radius: int) -> None:
    """Iterate until the run must pause. `radius` is the neighbours on either side in the ring."""
    swarm, space = run.state, run.space
    count = len(swarm.positions)
    group = min(count, _NUMBERS_AT_ONCE // space.size + 1)
    bounds = np.tile(space.lower, group), np.tile(space.upper, group)
    work = Workspace(np.empty((group, space.size)), np.empty(2 * group * space.size), *bounds)
    particles = Pool(swarm.positions, np.empty(count), np.empty(count))
    run.call(_iterate, swarm.population, particles, swarm.velocities, coefficients, radius, work)


@leaf
def _iterate(
    evaluator: Evaluator,
    bests: Pool,
    particles: Pool,
    velocities: Floats,
    coefficients: Coefficients,
    radius: int,
    work: Workspace,
) -> None:
    count, (leaders, draws, lower, upper) = len(bests.x), work
    in_ring = 2 * radius + 1 < count
    while going(evaluator):
        leader = 0 if in_ring else best_of(evaluator, bests)
        for start in range(0, count, len(leaders)):
            stop = min(start + len(leaders), count)
            for i in range(start, stop):
                if in_ring:
                    leader = _best_in_ring(evaluator, bests, i, radius)
                copy(bests.x[leader], leaders[i - start])
            x, own = flat(particles.x[start:stop]), flat(bests.x[start:stop])
            velocity = flat(velocities[start:stop])
            fill_uniform(evaluator.rng, draws[: 2 * len(x)])
            fly(x, velocity, own, flat(leaders), draws, coefficients, lower, upper)
        price(evaluator, particles)
        for i in range(count):
            if not beats(evaluator, bests, i, particles, i):
                copy_member(particles, i, bests, i)


@inlined
def _best_in_ring(evaluator: Evaluator, bests: Pool, particle: int, radius: int) -> int:
    count, best = len(bests.values), particle
    for place in range(particle - radius, particle + radius + 1):
        neighbour = place - count if place >= count else place  # a negative index wraps by itself
        if beats(evaluator, bests, neighbour, bests, best):
            best = neighbour
    return best
