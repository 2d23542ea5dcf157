"""The moves that a walk tries. Each is made only if the Metropolis rule accepts it."""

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
    inlined,
    leaf,
    normal,
    price_move,
    uniform,
)
from swarmkit.kernels.acceptance import either, metropolis, rise
from swarmkit.kernels.selection import Pool, copy
from swarmkit.kernels.variation import clip

_FINEST_SLANT = 1e-7  # of the box


class Variables(NamedTuple):
    """Those that are free to move. On labels there are k values and no bounds; on a box k is 0."""

    free: Integers
    k: int
    constrained: bool
    lower: Floats
    upper: Floats
    sites: Floats  # rows that a centre can leap to; none unless the variables are centres
    trial: Floats

    @staticmethod
    def of(run: Run) -> "Variables":
        problem, space, nowhere, none = run.problem, run.space, np.empty((0, 1)), np.empty(0)
        free, constrained = np.flatnonzero(space.lower < space.upper), bool(problem.constrained)
        if isinstance(space, Labels):
            return Variables(free, space.k, constrained, none, none, nowhere, none)
        sites = problem.landmarks if isinstance(problem, ClusteringProblem) else nowhere
        return Variables(free, 0, constrained, space.lower, space.upper, sites, space.lower.copy())


@inlined
def _accept(
    evaluator: Evaluator, here: Pool, priced: tuple[float, float], temperature: float
) -> tuple[bool, float]:
    change = rise(evaluator, priced[0], priced[1], here.values[0], here.violations[0])
    accepted = metropolis(evaluator, change, temperature)
    here.values[0] = either(accepted, priced[0], here.values[0])
    here.violations[0] = either(accepted, priced[1], here.violations[0])
    return accepted, change


@inlined
def try_variable(
    evaluator: Evaluator, here: Pool, i: int, new: float, temperature: float
) -> tuple[bool, float]:
    """Try `x[i] = new`. Gives whether it was accepted, and the rise that it made or would have."""
    priced = price_move(evaluator, 0, here.x[0], here.values[0], i, new)
    accepted, change = _accept(evaluator, here, priced, temperature)
    apply_move(evaluator, 0, here.x[0], i, either(accepted, new, here.x[0, i]))
    return accepted, change


@leaf
def try_swap(evaluator: Evaluator, here: Pool, row: int, temperature: float) -> float:
    """Try a row's label in exchange for another's, which keeps the sizes. Gives the rise."""
    x, other = here.x[0], below(evaluator.rng, here.x.shape[1])
    own, others = x[row], x[other]
    if own == others:
        return 0.0
    halfway = price_move(evaluator, 0, x, here.values[0], row, others)[0]
    apply_move(evaluator, 0, x, row, others)
    priced = price_move(evaluator, 0, x, halfway, other, own)
    accepted, change = _accept(evaluator, here, priced, temperature)
    apply_move(evaluator, 0, x, other if accepted else row, own)
    return change


@leaf
def try_several(
    evaluator: Evaluator, here: Pool, variables: Variables, i: int, temperature: float
) -> None:
    """Try the centre that variable i belongs to on a random row. Where there are no centres, try
    a step of any length in all variables, which can follow a constraint's boundary."""
    rng, x, trial, sites = evaluator.rng, here.x[0], variables.trial, variables.sites
    if len(sites):
        copy(x, trial)
        copy(sites[below(rng, len(sites))], trial[i - i % sites.shape[1] :])
    else:
        lower, upper, share = variables.lower, variables.upper, _FINEST_SLANT ** uniform(rng)
        for j in range(len(x)):
            trial[j] = clip(x[j] + share * (upper[j] - lower[j]) * normal(rng), lower[j], upper[j])
    if _accept(evaluator, here, evaluate(evaluator, trial), temperature)[0]:
        copy(trial, x)
        forget_moves(evaluator, 0)
