"""A generation of L-SHADE: make trials, select, learn the rates, shrink."""

import math
from typing import NamedTuple

import attrs
import numpy as np

from swarmkit import Population, Run
from swarmkit.kernels import (
    Evaluator,
    Floats,
    Integers,
    Stream,
    as_record,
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

_ROUNDING = 1e-15


@attrs.define
class Counts:
    members: int
    archived: int = 0
    oldest_rates: int = 0  # the place in the memory to overwrite next


class Rates(NamedTuple):
    """The paper's F and CR, in pairs."""

    scales: Floats
    crossovers: Floats


class Shade(NamedTuple):
    pool: Pool  # its first `counts.members` rows are the population
    archive: Floats
    memory: Rates
    counts: Counts
    began: float  # the run's progress when this population was drawn

    @staticmethod
    def of(first: Population, archive: float, memory: int, began: float) -> "Shade":
        count, size = first.x.shape
        beaten, rates = np.zeros((int(archive * count), size)), Rates(*np.full((2, memory), 0.5))
        return Shade(Pool.of(first), beaten, rates, as_record(Counts(count)), float(began))

    def members(self) -> Population:
        return Population(*(field[: self.counts.members] for field in self.pool))


class _Scratch(NamedTuple):
    """Scratch space for one generation."""

    trials: Pool
    rates: Rates
    draws: Floats
    ranking: Ranking
    lower: Floats
    upper: Floats


def evolve(run: Run, shade: Shade, final: int, elite: float, archive: float) -> bool:
    """Run generations until the run must pause. True if the population has collapsed."""
    (count, size), space = shade.pool.x.shape, run.space
    trials, rates = Pool.empty(count, size), Rates(*np.empty((2, count)))
    scratch = _Scratch(
        trials, rates, np.empty(size), Ranking.empty(count), space.lower, space.upper
    )
    return bool(run.call(_generations, shade, scratch, min(final, count), elite, archive))


@leaf
def _generations(
    evaluator: Evaluator, shade: Shade, scratch: _Scratch, final: int, elite: float, archive: float
) -> bool:
    pool, trials, order = shade.pool, scratch.trials, scratch.ranking.order
    while going(evaluator):
        count = shade.counts.members
        rank(evaluator, pool.values[:count], pool.violations, scratch.ranking)
        if _are_alike(pool, order[0], order[count - 1]):
            return True
        left = (1 - progress(evaluator)) / max(1 - shade.began, _ROUNDING)
        due = final + int((len(pool.x) - final) * min(left, 1.0) + 0.5)
        if due < count:
            _shrink(evaluator.rng, shade, order, due, int(archive * due))
            continue
        elites = order[: max(2, int(elite * count + 0.5))]
        for member in range(count):
            _make_trial(evaluator.rng, shade, scratch, member, elites)
        evaluate_batch(evaluator, trials.x[:count], trials.values, trials.violations)
        _select(evaluator, shade, scratch, int(archive * count))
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
    shade.counts.members = due
    while shade.counts.archived > room:
        dropped = below(rng, shade.counts.archived)
        shade.counts.archived -= 1
        copy(shade.archive[shade.counts.archived], shade.archive[dropped])


@inlined
def _make_trial(
    rng: Stream, shade: Shade, scratch: _Scratch, member: int, elites: Integers
) -> None:
    """Mutate by current-to-pbest/1, then cross over binomially."""
    pair, scale = below(rng, len(shade.memory.scales)), 0.0
    while scale <= 0:
        scale = min(shade.memory.scales[pair] + 0.1 * math.tan(math.pi * (uniform(rng) - 0.5)), 1.0)
    crossover = min(max(shade.memory.crossovers[pair] + 0.1 * normal(rng), 0.0), 1.0)
    scratch.rates.scales[member], scratch.rates.crossovers[member] = scale, crossover

    x, count = shade.pool.x, shade.counts.members
    first = second = other_than(rng, count, member)
    while second == first:
        second = other_than(rng, count + shade.counts.archived, member)
    own, pbest, plus = x[member], x[elites[below(rng, len(elites))]], x[first]
    minus = x[second] if second < count else shade.archive[second - count]

    trial, draws, lower, upper = (
        scratch.trials.x[member],
        scratch.draws,
        scratch.lower,
        scratch.upper,
    )
    fill_uniform(rng, draws)
    draws[below(rng, len(draws))] = -1.0
    for i in range(len(own)):
        mutant = own[i] + scale * (pbest[i] - own[i] + plus[i] - minus[i])
        mutant = 0.5 * (own[i] + lower[i]) if mutant < lower[i] else mutant
        mutant = 0.5 * (own[i] + upper[i]) if mutant > upper[i] else mutant
        trial[i] = mutant if draws[i] < crossover else own[i]


@inlined
def _select(evaluator: Evaluator, shade: Shade, scratch: _Scratch, room: int) -> None:
    """Trials that are no worse replace their parents. The rates of the better ones are remembered
    as Lehmer means, weighted by gain."""
    pool, trials = shade.pool, scratch.trials
    scales = scales_squared = crossovers = crossovers_squared = 0.0
    for member in range(shade.counts.members):
        if beats(evaluator, pool, member, trials, member):
            continue
        if beats(evaluator, trials, member, pool, member):
            _archive(evaluator.rng, shade, pool.x[member], room)
            gain = _gain(pool, trials, member)
            scale, crossover = scratch.rates.scales[member], scratch.rates.crossovers[member]
            scales, scales_squared = scales + gain * scale, scales_squared + gain * scale**2
            crossovers += gain * crossover
            crossovers_squared += gain * crossover**2
        copy_member(trials, member, pool, member)
    if scales_squared > 0:
        memory, pair = shade.memory, shade.counts.oldest_rates
        memory.scales[pair] = scales_squared / scales
        memory.crossovers[pair] = crossovers_squared / crossovers if crossovers else 0.0
        shade.counts.oldest_rates = (pair + 1) % len(memory.scales)


@inlined
def _gain(pool: Pool, trials: Pool, member: int) -> float:
    gain = abs(pool.violations[member] - trials.violations[member])
    if gain == 0:
        gain = abs(pool.values[member] - trials.values[member])
    return gain if gain < 1e300 else 0.0  # leaving an infinity says nothing about the rates


@inlined
def _archive(rng: Stream, shade: Shade, beaten: Floats, room: int) -> None:
    if shade.counts.archived < room:
        copy(beaten, shade.archive[shade.counts.archived])
        shade.counts.archived += 1
    elif room:
        copy(beaten, shade.archive[below(rng, room)])
