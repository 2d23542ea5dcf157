"""The annealing walk: its temperature, its step sizes, and which move comes next."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit import Run
from swarmkit.kernels import (
    Evaluator,
    Floats,
    below,
    going,
    inlined,
    leaf,
    normal,
    progress,
    uniform,
)
from swarmkit.kernels.acceptance import either
from swarmkit.kernels.selection import Pool
from swarmkit.kernels.variation import clip, other_label
from swarmkit_sa.trials import Variables, try_several, try_swap, try_variable

_PROBES = 100  # changes of value that are measured for the first temperature, going only downhill
_TRIALS = 32  # at one temperature
_LAST_QUARTER = 0.75
_JOINT = 0.5  # under constraints, the share of moves that change more than one variable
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


def start_walk(run: Run) -> Walk:
    space, first = run.space, run.best(run.evaluate(run.sample(len(run.starts) or 1)), 1)
    steps = np.maximum(_FIRST_STEP * (space.upper - space.lower), space.integral)
    return Walk(first.x, first.values, first.violations, steps, np.zeros(4))


def anneal(run: Run, schedule: Schedule) -> bool:
    """Walk until the slice ends or, which gives True, the last quarter of the run begins."""
    if "variables" not in run.cache:
        run.cache["variables"] = Variables.of(run)
    (*here, steps, notes), variables = run.state, run.cache["variables"]
    return bool(run.call(_anneal, Pool(*here), steps, notes, schedule, variables, slots=1))


@leaf
def _anneal(
    evaluator: Evaluator,
    here: Pool,
    steps: Floats,
    notes: Floats,
    schedule: Schedule,
    variables: Variables,
) -> bool:
    while going(evaluator):
        if progress(evaluator) >= _LAST_QUARTER and not notes[TURNED]:
            notes[TURNED] = True
            return True
        temperature, turn = _temperature(notes, schedule, progress(evaluator)), int(notes[NEXT])
        for _ in range(_TRIALS):
            i = variables.free[turn]
            turn = turn + 1 if turn + 1 < len(variables.free) else 0
            change = _move(evaluator, here, variables, i, temperature, steps, schedule.leaps)
            if notes[PROBED] < _PROBES and 0 < abs(change) < math.inf:
                notes[PROBED] += 1
                notes[LOG_CHANGES] += math.log(abs(change))
        notes[NEXT] = turn
    return False


@inlined
def _temperature(notes: Floats, schedule: Schedule, share: float) -> float:
    """At first it accepts the probes' geometric mean, which no outlier sways, as often as asked."""
    if notes[PROBED] < _PROBES:
        return 0.0
    typical = math.exp(notes[LOG_CHANGES] / _PROBES + share * math.log(schedule.cooling))
    return typical / -math.log(schedule.acceptance)


@inlined
def _move(
    evaluator: Evaluator,
    here: Pool,
    variables: Variables,
    i: int,
    temperature: float,
    steps: Floats,
    leaps: float,
) -> float:
    """Try a label, a step or a leap. Gives its rise, or 0 where several reals moved."""
    rng, x, sites = evaluator.rng, here.x[0], variables.sites
    joint = variables.constrained and not len(sites) and uniform(rng) < _JOINT
    if variables.k and joint:
        return try_swap(evaluator, here, i, temperature)
    stepping = not (variables.k or joint) and uniform(rng) >= leaps
    if variables.k:
        new = other_label(rng, x[i], variables.k)
    elif stepping:
        new = clip(x[i] + steps[i] * normal(rng), variables.lower[i], variables.upper[i])
    # A whole centre costs a full evaluation, so the longer it is, the more rarely it leaps.
    elif joint or (len(sites) and below(rng, sites.shape[1]) == 0):
        try_several(evaluator, here, variables, i, temperature)
        return 0.0
    else:
        new = variables.lower[i] + uniform(rng) * (variables.upper[i] - variables.lower[i])
    accepted, change = try_variable(evaluator, here, i, new, temperature)
    if stepping:
        width = variables.upper[i] - variables.lower[i]
        steps[i] = min(steps[i] * either(accepted, _GROWTH, _DECAY), width)
    return change
