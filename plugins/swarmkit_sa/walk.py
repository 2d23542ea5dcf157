"""The annealing walk, which is the same on a box and on labels but for the moves it proposes."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit import Labels, Run
from swarmkit.kernels import (
    Evaluator,
    Floats,
    Integers,
    Stream,
    apply_move,
    going,
    inlined,
    leaf,
    normal,
    price_move,
    progress,
    uniform,
)
from swarmkit.kernels.acceptance import metropolis, rise
from swarmkit.kernels.variation import clip, other_label

_PROBES = 100  # changes of value that are measured for the first temperature, going only downhill
_TRIALS = 32  # at one temperature
_LAST_QUARTER = 0.75
_FIRST_STEP, _GROWTH, _DECAY = 0.1, 1.21, 1 / 1.1  # a step size is at rest where 1 in 3 succeeds

NEXT, PROBED, LOG_CHANGES, TURNED = range(4)


class Walk(NamedTuple):
    x: Floats
    values: Floats
    violations: Floats
    steps: Floats
    notes: Floats  # by NEXT, PROBED, LOG_CHANGES and TURNED


class Schedule(NamedTuple):
    acceptance: float
    cooling: float
    leaps: float


class Variables(NamedTuple):
    """Those that are free to move. On labels there are k values and no bounds; on a box k is 0."""

    free: Integers
    k: int
    lower: Floats
    upper: Floats


def start_walk(run: Run) -> Walk:
    space, first = run.space, run.best(run.evaluate(run.sample(len(run.starts) or 1)), 1)
    steps = np.maximum(_FIRST_STEP * (space.upper - space.lower), space.integral)
    return Walk(first.x, first.values, first.violations, steps, np.zeros(4))


def anneal(run: Run, schedule: Schedule) -> bool:
    """Walk until the slice ends or, which gives True, the last quarter of the run begins."""
    space = run.space
    free = np.flatnonzero(space.lower < space.upper)
    if isinstance(space, Labels):
        variables = Variables(free, space.k, np.empty(0), np.empty(0))
    else:
        variables = Variables(free, 0, space.lower, space.upper)
    return bool(run.call(_anneal, run.state, schedule, variables, slots=1))


@leaf
def _anneal(evaluator: Evaluator, walk: Walk, schedule: Schedule, variables: Variables) -> bool:
    notes = walk.notes
    while going(evaluator):
        if progress(evaluator) >= _LAST_QUARTER and not notes[TURNED]:
            notes[TURNED] = True
            return True
        temperature = 0.0
        if notes[PROBED] == _PROBES:
            cooled = notes[LOG_CHANGES] / _PROBES + progress(evaluator) * math.log(schedule.cooling)
            temperature = math.exp(cooled) / -math.log(schedule.acceptance)
        turn = int(notes[NEXT])
        for _ in range(_TRIALS):
            change = _trial(evaluator, walk, schedule, variables, variables.free[turn], temperature)
            turn = turn + 1 if turn + 1 < len(variables.free) else 0
            if notes[PROBED] < _PROBES and 0 < abs(change) < math.inf:
                notes[PROBED] += 1
                notes[LOG_CHANGES] += math.log(abs(change))
        notes[NEXT] = turn
    return False


@inlined
def _trial(
    evaluator: Evaluator,
    walk: Walk,
    schedule: Schedule,
    variables: Variables,
    i: int,
    temperature: float,
) -> float:
    """Try a move of variable i, and give the rise that it would make."""
    x, rng = walk.x[0], evaluator.rng
    stepping = not variables.k and uniform(rng) >= schedule.leaps
    if stepping:
        new = clip(x[i] + walk.steps[i] * normal(rng), variables.lower[i], variables.upper[i])
    else:
        new = _leap(rng, variables, i, x[i])
    value, violation = price_move(evaluator, 0, x, walk.values[0], i, new)
    change = rise(evaluator, value, violation, walk.values[0], walk.violations[0])
    accepted = metropolis(evaluator, change, temperature)
    if accepted:
        apply_move(evaluator, 0, x, i, new)
        walk.values[0], walk.violations[0] = value, violation
    if stepping:
        resized = walk.steps[i] * (_GROWTH if accepted else _DECAY)
        walk.steps[i] = min(resized, variables.upper[i] - variables.lower[i])
    return change


@inlined
def _leap(rng: Stream, variables: Variables, i: int, old: float) -> float:
    if variables.k:
        return other_label(rng, old, variables.k)
    return variables.lower[i] + uniform(rng) * (variables.upper[i] - variables.lower[i])
