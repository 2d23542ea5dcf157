"""A generation of L-SHADE: breed, select, learn the rates, shrink."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit import Population, Run
from swarmkit.kernels import (
    Evaluator,
    Floats,
    Integers,
    Stream,
    below,
    evaluate_batch,
    fill_uniform,
    going,
    inlined,
    leaf,
    normal,
    other_than,
    progress,
    uniform,
)
from swarmkit.kernels.selection import Pool, Ranking, beats, copy, copy_member, rank

_ALIVE, _ARCHIVED, _NEXT_PAIR = range(3)
_SCALE, _CROSSOVER = range(2)  # the paper's F and CR
_ROUNDING = 1e-15


class Shade(NamedTuple):
    pool: Pool  # its first `counts[_ALIVE]` rows are the population
    archive: Floats
    memory: Floats  # pairs of rates
    counts: Integers
    began: float  # the run's progress when this population was drawn

    @staticmethod
    def of(first: Population, archive: float, memory: int, began: float) -> "Shade":
        count, size = first.x.shape
        beaten, counts = np.zeros((int(archive * count), size)), np.array([count, 0, 0], np.int64)
        return Shade(Pool.of(first), beaten, np.full((memory, 2), 0.5), counts, float(began))

    def members(self) -> Population:
        return Population(*(field[: self.counts[_ALIVE]] for field in self.pool))


class _Brood(NamedTuple):
    """Scratch space for one generation."""

    trials: Pool
    rates: Floats
    draws: Floats
    ranking: Ranking
    lower: Floats
    upper: Floats


def evolve(run: Run, shade: Shade, final: int, elite: float, archive: float) -> bool:
    """Run generations until the slice ends, or until the population collapses, which gives True."""
    (count, size), space = shade.pool.x.shape, run.space
    scratch = Pool.empty(count, size), np.empty((count, 2)), np.empty(size), Ranking.empty(count)
    brood = _Brood(*scratch, space.lower, space.upper)
    return bool(run.call(_generations, shade, brood, min(final, count), elite, archive))


@leaf
def _generations(
    evaluator: Evaluator, shade: Shade, brood: _Brood, final: int, elite: float, archive: float
) -> bool:
    pool, trials, order = shade.pool, brood.trials, brood.ranking.order
    while going(evaluator):
        alive = shade.counts[_ALIVE]
        rank(evaluator, pool.values[:alive], pool.violations, brood.ranking)
        if _are_alike(pool, order[0], order[alive - 1]):
            return True
        left = (1 - progress(evaluator)) / max(1 - shade.began, _ROUNDING)
        due = final + int((len(pool.x) - final) * min(left, 1.0) + 0.5)
        if due < alive:
            _shrink(evaluator.rng, shade, order, due, int(archive * due))
            continue
        leaders = order[: max(2, int(elite * alive + 0.5))]
        for member in range(alive):
            _breed(evaluator.rng, shade, brood, member, leaders)
        evaluate_batch(evaluator, trials.x[:alive], trials.values, trials.violations)
        _select(evaluator, shade, brood, int(archive * alive))
    return False


@inlined
def _are_alike(pool: Pool, best: int, worst: int) -> bool:
    value, violation = pool.values[best], pool.violations[best]
    if violation > 0:
        return abs(pool.violations[worst] - violation) <= _ROUNDING * violation
    return pool.violations[worst] == 0 and pool.values[worst] - value <= _ROUNDING * abs(value)


@inlined
def _shrink(rng: Stream, shade: Shade, order: Integers, due: int, room: int) -> None:
    """Keep the best `due` members, and `room` of the archive at random."""
    gap = due
    for survivor in order[:due]:
        if survivor >= due:
            while order[gap] >= due:
                gap += 1
            copy_member(shade.pool, survivor, shade.pool, order[gap])
            gap += 1
    shade.counts[_ALIVE] = due
    while shade.counts[_ARCHIVED] > room:
        dropped = below(rng, shade.counts[_ARCHIVED])
        shade.counts[_ARCHIVED] -= 1
        copy(shade.archive[shade.counts[_ARCHIVED]], shade.archive[dropped])


@inlined
def _breed(rng: Stream, shade: Shade, brood: _Brood, member: int, leaders: Integers) -> None:
    """Mutate by current-to-pbest/1, then cross over binomially."""
    pair, scale = shade.memory[below(rng, len(shade.memory))], 0.0
    while scale <= 0:
        scale = min(pair[_SCALE] + 0.1 * math.tan(math.pi * (uniform(rng) - 0.5)), 1.0)
    crossover = min(max(pair[_CROSSOVER] + 0.1 * normal(rng), 0.0), 1.0)
    brood.rates[member, _SCALE], brood.rates[member, _CROSSOVER] = scale, crossover

    x, alive = shade.pool.x, shade.counts[_ALIVE]
    first = second = other_than(rng, alive, member)
    while second == first:
        second = other_than(rng, alive + shade.counts[_ARCHIVED], member)
    own, leader, plus = x[member], x[leaders[below(rng, len(leaders))]], x[first]
    minus = x[second] if second < alive else shade.archive[second - alive]

    trial, draws, lower, upper = brood.trials.x[member], brood.draws, brood.lower, brood.upper
    fill_uniform(rng, draws)
    draws[below(rng, len(draws))] = -1.0
    for i in range(len(own)):
        mutant = own[i] + scale * (leader[i] - own[i] + plus[i] - minus[i])
        mutant = 0.5 * (own[i] + lower[i]) if mutant < lower[i] else mutant
        mutant = 0.5 * (own[i] + upper[i]) if mutant > upper[i] else mutant
        trial[i] = mutant if draws[i] < crossover else own[i]


@inlined
def _select(evaluator: Evaluator, shade: Shade, brood: _Brood, room: int) -> None:
    """Trials that are no worse replace their parents. The rates of the better ones are remembered
    as Lehmer means, weighted by gain."""
    pool, trials = shade.pool, brood.trials
    scales = scales_squared = crossovers = crossovers_squared = 0.0
    for member in range(shade.counts[_ALIVE]):
        if beats(evaluator, pool, member, trials, member):
            continue
        if beats(evaluator, trials, member, pool, member):
            _archive(evaluator.rng, shade, pool.x[member], room)
            gain = _gain(pool, trials, member)
            scale, crossover = brood.rates[member, _SCALE], brood.rates[member, _CROSSOVER]
            scales, scales_squared = scales + gain * scale, scales_squared + gain * scale**2
            crossovers += gain * crossover
            crossovers_squared += gain * crossover**2
        copy_member(trials, member, pool, member)
    if scales_squared > 0:
        pair = shade.memory[shade.counts[_NEXT_PAIR]]
        pair[_SCALE] = scales_squared / scales
        pair[_CROSSOVER] = crossovers_squared / crossovers if crossovers else 0.0
        shade.counts[_NEXT_PAIR] = (shade.counts[_NEXT_PAIR] + 1) % len(shade.memory)


@inlined
def _gain(pool: Pool, trials: Pool, member: int) -> float:
    gain = abs(pool.violations[member] - trials.violations[member])
    if gain == 0:
        gain = abs(pool.values[member] - trials.values[member])
    return gain if gain < 1e300 else 0.0  # leaving an infinity says nothing about the rates


@inlined
def _archive(rng: Stream, shade: Shade, beaten: Floats, room: int) -> None:
    if shade.counts[_ARCHIVED] < room:
        copy(beaten, shade.archive[shade.counts[_ARCHIVED]])
        shade.counts[_ARCHIVED] += 1
    elif room:
        copy(beaten, shade.archive[below(rng, room)])
