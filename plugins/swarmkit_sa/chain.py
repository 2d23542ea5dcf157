"""The Markov chain of simulated annealing: propose a move, accept it or not, and cool."""

import math
from typing import NamedTuple

import attrs
import numpy as np

from swarmkit import Run
from swarmkit.kernels import (
    Array,
    Evaluator,
    Floats,
    Integers,
    Move,
    OperatorTable,
    as_record,
    below,
    commit_move,
    draw_operator,
    empty_moves,
    evaluate_move,
    going,
    inlined,
    leaf,
    progress,
    propose,
    uniform,
)
from swarmkit.kernels.acceptance import metropolis, rise
from swarmkit.kernels.arrays import natural
from swarmkit.kernels.selection import Pool

# Chosen by trial on the functions and clusterings of benchmarks/against_pygmo.py and baselines.py.
_SAMPLES = 100  # values of ΔE that are measured, at temperature 0, for the first temperature
_TRIALS = 32  # at one temperature
_RETURN_TO_BEST = 0.75  # the progress at which the chain goes on from the best so far
_CONSTRAINED_SHARE = 0.5  # of the moves
_FIRST_SCALE, _FINEST_SCALE = 0.1, 1e-7
_GROWTH, _DECAY = 1.21, 1 / 1.1  # a step size is at rest where one move in three is accepted


@attrs.define
class Counters:
    position: int = 0  # among the free variables
    samples: int = 0
    sum_of_logs: float = 0.0  # of the sampled |ΔE|
    returned_to_best: bool = False


class Chain(NamedTuple):
    population: Pool  # the current solution alone
    scales: Floats  # each variable's step size, as a share of its range
    counters: Counters

    @staticmethod
    def start(run: Run) -> "Chain":
        first = run.best(run.evaluate(run.sample(len(run.starts) or 1)), 1)
        return Chain(Pool.of(first), np.full(run.space.size, _FIRST_SCALE), as_record(Counters()))


class Schedule(NamedTuple):
    acceptance: float
    cooling: float


class Proposals(NamedTuple):
    neighbourhoods: Array  # the steps come first
    step_count: int
    free: Integers  # the variables that are not fixed
    move: Move


def anneal(run: Run[Chain], schedule: Schedule, leaps: float) -> bool:
    """Anneal until the run must pause or, which gives True, should return to its best."""
    _, proposals = run.cached("proposals", lambda: _proposals(run, leaps))
    return bool(run.call(_anneal, run.state, schedule, proposals, slots=1))


def _proposals(run: Run[Chain], leaps: float) -> tuple[OperatorTable, Proposals]:
    space = run.space
    steps, jumps = space.steps(), space.jumps()
    constrained = space.constrained_steps() if run.problem.constrained else ()
    weights = [(1 - leaps if jumps else 1) / len(steps)] * len(steps)
    weights += [leaps / jump.cost for jump in jumps]
    odds = _CONSTRAINED_SHARE / (1 - _CONSTRAINED_SHARE)
    weights += [odds * sum(weights) / len(constrained) for _ in constrained]
    table = OperatorTable([*steps, *jumps, *constrained], weights)
    free = np.flatnonzero(space.lower < space.upper)
    return table, Proposals(table.entries, len(steps), free, empty_moves(1, space.size)[0])


@leaf
def _anneal(evaluator: Evaluator, chain: Chain, schedule: Schedule, proposals: Proposals) -> bool:
    counters = chain.counters
    while going(evaluator):
        if progress(evaluator) >= _RETURN_TO_BEST and not counters.returned_to_best:
            counters.returned_to_best = True
            return True
        temperature, before = _temperature(counters, schedule, progress(evaluator)), evaluator.spent
        for _ in range(_TRIALS):
            _trial(evaluator, chain, proposals, temperature)
        if evaluator.spent == before:  # the space may offer no move at all from here
            break
    return False


@inlined
def _temperature(counters: Counters, schedule: Schedule, share: float) -> float:
    """T = T₀ · cooling^share, where exp(−ΔE / T₀) = acceptance for the geometric mean of |ΔE|."""
    if counters.samples < _SAMPLES:
        return 0.0
    first = math.exp(counters.sum_of_logs / _SAMPLES) / -math.log(schedule.acceptance)
    return first * math.exp(share * math.log(schedule.cooling))


@inlined
def _trial(evaluator: Evaluator, chain: Chain, proposals: Proposals, temperature: float) -> None:
    """Propose a move at the next variable, and make it if Metropolis' rule accepts it."""
    (x, values, violations), scales, counters = chain
    rng, move, at = evaluator.rng, proposals.move, _next_variable(counters, proposals.free)
    which = draw_operator(rng, proposals.neighbourhoods)
    neighbourhood, is_step = proposals.neighbourhoods[which], which < proposals.step_count
    choice = below(rng, neighbourhood.choices) if neighbourhood.choices > 1 else 0
    scale = scales[at] if is_step else _FINEST_SCALE ** uniform(rng)
    propose(neighbourhood, rng, x[0], at, choice, scale, move)
    if move.count == 0:
        return

    value, violation = evaluate_move(evaluator, x[0], values[0], move)
    delta = rise(evaluator, value, violation, values[0], violations[0])
    accepted = metropolis(evaluator, delta, temperature)
    if accepted:
        commit_move(evaluator, x[0], move)
        values[0], violations[0] = value, violation

    if is_step:  # Corana's adaptation of the step size
        scales[at] = min(scale * (_GROWTH if accepted else _DECAY), 1.0)
        _sample_delta(counters, delta)


@inlined
def _next_variable(counters: Counters, free: Integers) -> int:
    position = natural(counters.position)
    counters.position = position + 1 if position + 1 < len(free) else 0
    return natural(free[position])


@inlined
def _sample_delta(counters: Counters, delta: float) -> None:
    if counters.samples < _SAMPLES and 0 < abs(delta) < math.inf:
        counters.samples += 1
        counters.sum_of_logs += math.log(abs(delta))
