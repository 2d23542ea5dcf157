"""The colony's cycle: employed bees, onlookers, and the scout."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit import Run
from swarmkit.kernels import (
    Array,
    Evaluator,
    Floats,
    apply_move,
    below,
    better,
    evaluate_batch,
    forget_moves,
    going,
    has_moves,
    inlined,
    leaf,
    other_than,
    price_move,
    uniform,
)
from swarmkit.kernels.arrays import natural
from swarmkit.kernels.selection import copy, roulette
from swarmkit.kernels.variation import clip


class Colony(NamedTuple):
    x: Floats
    values: Floats
    violations: Floats
    failures: Array
    cycles: Array


class Habits(NamedTuple):
    limit: int
    modification: float
    scout_period: int
    constrained: bool


class Flight(NamedTuple):
    """Scratch space for the bees that are out."""

    waiting: Array  # bees that are to fly to each source
    shares: Floats
    sources: Array
    changed: Array
    x: Floats
    values: Floats
    violations: Floats


def forage(run: Run, colony: Colony, habits: Habits) -> int:
    """Run cycles until the slice ends or a source is abandoned. Gives that source, or −1."""
    count = len(colony.x)
    waiting, sources, changed = np.empty((3, count), np.uint32)  # indices that need no sign test
    shares, values, violations = np.empty((3, count))
    flight = Flight(waiting, shares, sources, changed, np.empty_like(colony.x), values, violations)
    return int(
        run.call(_cycles, colony, habits, flight, run.space.lower, run.space.upper, slots=count)
    )


@leaf
def _cycles(
    evaluator: Evaluator,
    colony: Colony,
    habits: Habits,
    flight: Flight,
    lower: Floats,
    upper: Floats,
) -> int:
    while going(evaluator):
        for source in range(len(colony.x)):
            flight.waiting[source] = 1
        for onlooking in range(2):  # the employed bees first
            if onlooking:
                _recruit_onlookers(evaluator, colony, habits, flight)
            _fly(evaluator, colony, habits, flight, lower, upper)
        colony.cycles[0] += 1
        if colony.cycles[0] % habits.scout_period == 0:
            stalest = 0
            for source in range(len(colony.x)):
                if colony.failures[source] > colony.failures[stalest]:
                    stalest = source
            if colony.failures[stalest] > habits.limit:
                return stalest
    return -1


@inlined
def _recruit_onlookers(
    evaluator: Evaluator, colony: Colony, habits: Habits, flight: Flight
) -> None:
    """As many onlookers as sources choose one each, in proportion to its quality."""
    count, shares = len(colony.x), flight.shares
    all_fitness = all_violations = running = 0.0
    for source in range(count):
        value = colony.values[source]
        shares[source] = 1 / (1 + value) if value >= 0 else 1 - max(value, -1e300)
        all_fitness += shares[source]
        all_violations += colony.violations[source] if colony.violations[source] < math.inf else 0.0
    for source in range(count):
        violation = colony.violations[source]
        share = shares[source] / all_fitness if all_fitness else 1.0
        if habits.constrained or all_violations:
            share = 1 + share if violation == 0 else max(0.0, 1 - violation / all_violations)
        running += share
        shares[source], flight.waiting[source] = running, 0
    for _ in range(count):
        flight.waiting[natural(roulette(evaluator.rng, shares))] += 1


@leaf
def _fly(
    evaluator: Evaluator,
    colony: Colony,
    habits: Habits,
    flight: Flight,
    lower: Floats,
    upper: Floats,
) -> None:
    """Send out the waiting bees, at most one to a source in each round."""
    by_moves = has_moves(evaluator) and habits.modification == 0
    bees, turn = len(colony.x), 0
    for source in range(bees):
        flight.sources[source] = source
    while True:
        visited, bees = flight.sources[:bees], 0
        for source in visited:
            flight.sources[bees] = source
            bees += flight.waiting[source] > turn
        if bees == 0:
            return
        turn += 1
        for bee in range(bees):
            _try_neighbour(evaluator, colony, habits, flight, bee, by_moves, lower, upper)
        if not by_moves:
            evaluate_batch(evaluator, flight.x[:bees], flight.values, flight.violations)
        for bee in range(bees):
            _keep_if_better(evaluator, colony, flight, bee, by_moves)


@inlined
def _try_neighbour(
    evaluator: Evaluator,
    colony: Colony,
    habits: Habits,
    flight: Flight,
    bee: int,
    by_moves: bool,
    lower: Floats,
    upper: Floats,
) -> None:
    """v = z + φ(z − partner), in one variable and in each other with the modification rate."""
    rng, source, size = evaluator.rng, flight.sources[bee], len(lower)
    own, partner = colony.x[source], colony.x[natural(other_than(rng, len(colony.x), source))]
    phi, trial = 2 * uniform(rng) - 1, flight.x[bee]
    changed = flight.changed[bee] = natural(below(rng, size))
    if not by_moves:
        copy(own, trial)
    trial[changed] = _step(own, partner, phi, changed, lower, upper)
    if habits.modification:
        for i in range(size):
            if uniform(rng) < habits.modification:
                trial[i] = _step(own, partner, phi, i, lower, upper)


@inlined
def _step(own: Floats, partner: Floats, phi: float, i: int, lower: Floats, upper: Floats) -> float:
    return clip(own[i] + phi * (own[i] - partner[i]), lower[i], upper[i])


@inlined
def _keep_if_better(
    evaluator: Evaluator, colony: Colony, flight: Flight, bee: int, by_moves: bool
) -> None:
    source, changed = natural(flight.sources[bee]), natural(flight.changed[bee])
    own, own_value, trial = colony.x[source], colony.values[source], flight.x[bee]
    if by_moves:
        value, violation = price_move(evaluator, source, own, own_value, changed, trial[changed])
    else:
        value, violation = flight.values[bee], flight.violations[bee]
    if not better(evaluator, value, violation, own_value, colony.violations[source]):
        colony.failures[source] += 1
        return
    colony.values[source], colony.violations[source], colony.failures[source] = value, violation, 0
    if by_moves:
        apply_move(evaluator, source, own, changed, trial[changed])
    else:
        forget_moves(evaluator, source)
        copy(trial, own)
