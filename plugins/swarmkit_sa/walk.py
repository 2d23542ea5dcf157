"""The annealing walk, which is the same on a box and on labels but for the moves it proposes."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit import ClusteringProblem, Labels, Run
from swarmkit.kernels import (
    Evaluator,
    Floats,
    Integers,
    apply_move,
    below,
    evaluate,
    forget_moves,
    going,
    inlined,
    leaf,
    normal,
    price_move,
    progress,
    uniform,
)
from swarmkit.kernels.acceptance import metropolis, rise
from swarmkit.kernels.selection import copy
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
    sites: Floats  # rows that a centre can leap to; none unless the variables are centres
    undo: Floats


def start_walk(run: Run) -> Walk:
    space, first = run.space, run.best(run.evaluate(run.sample(len(run.starts) or 1)), 1)
    steps = np.maximum(_FIRST_STEP * (space.upper - space.lower), space.integral)
    return Walk(first.x, first.values, first.violations, steps, np.zeros(4))


def anneal(run: Run, schedule: Schedule) -> bool:
    """Walk until the slice ends or, which gives True, the last quarter of the run begins."""
    if "variables" not in run.cache:
        run.cache["variables"] = _variables(run)
    return bool(run.call(_anneal, run.state, schedule, run.cache["variables"], slots=1))


def _variables(run: Run) -> Variables:
    problem, space, nowhere = run.problem, run.space, np.empty((0, 1))
    free = np.flatnonzero(space.lower < space.upper)
    if isinstance(space, Labels):
        return Variables(free, space.k, np.empty(0), np.empty(0), nowhere, np.empty(0))
    sites = problem.landmarks if isinstance(problem, ClusteringProblem) else nowhere
    return Variables(free, 0, space.lower, space.upper, sites, np.empty(sites.shape[1]))


@leaf
def _anneal(evaluator: Evaluator, walk: Walk, schedule: Schedule, variables: Variables) -> bool:
    notes, rng = walk.notes, evaluator.rng
    while going(evaluator):
        if progress(evaluator) >= _LAST_QUARTER and not notes[TURNED]:
            notes[TURNED] = True
            return True
        temperature, turn = _temperature(notes, schedule, progress(evaluator)), int(notes[NEXT])
        for _ in range(_TRIALS):
            i = variables.free[turn]
            turn = turn + 1 if turn + 1 < len(variables.free) else 0
            leaping = variables.k > 0 or uniform(rng) < schedule.leaps
            # A whole centre costs a full evaluation, so it leaps the more rarely the longer it is.
            if leaping and len(variables.sites) and below(rng, len(variables.undo)) == 0:
                _try_center(evaluator, walk, variables, i, temperature)
                continue
            change = _try_variable(evaluator, walk, variables, i, leaping, temperature)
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
def _try_variable(
    evaluator: Evaluator,
    walk: Walk,
    variables: Variables,
    i: int,
    leaping: bool,
    temperature: float,
) -> float:
    """Try a move of variable i, and give the rise that it would make."""
    x, rng, lower, upper = walk.x[0], evaluator.rng, variables.lower, variables.upper
    if not leaping:
        new = clip(x[i] + walk.steps[i] * normal(rng), lower[i], upper[i])
    elif variables.k:
        new = other_label(rng, x[i], variables.k)
    else:
        new = lower[i] + uniform(rng) * (upper[i] - lower[i])
    value, violation = price_move(evaluator, 0, x, walk.values[0], i, new)
    change = rise(evaluator, value, violation, walk.values[0], walk.violations[0])
    accepted = metropolis(evaluator, change, temperature)
    if accepted:
        apply_move(evaluator, 0, x, i, new)
        walk.values[0], walk.violations[0] = value, violation
    if not leaping:
        walk.steps[i] = min(walk.steps[i] * (_GROWTH if accepted else _DECAY), upper[i] - lower[i])
    return change


@leaf
def _try_center(
    evaluator: Evaluator, walk: Walk, variables: Variables, i: int, temperature: float
) -> None:
    """Try the centre that variable i belongs to on a random row."""
    start = i - i % len(variables.undo)
    center = walk.x[0, start : start + len(variables.undo)]
    copy(center, variables.undo)
    copy(variables.sites[below(evaluator.rng, len(variables.sites))], center)
    value, violation = evaluate(evaluator, walk.x[0])
    change = rise(evaluator, value, violation, walk.values[0], walk.violations[0])
    if metropolis(evaluator, change, temperature):
        walk.values[0], walk.violations[0] = value, violation
        forget_moves(evaluator, 0)
    else:
        copy(variables.undo, center)
