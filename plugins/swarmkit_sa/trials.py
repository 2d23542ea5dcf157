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
from swarmkit.kernels.acceptance import metropolis, rise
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
    if accepted:
        here.values[0], here.violations[0] = priced
    return accepted, change


@inlined
def try_variable(
    evaluator: Evaluator, here: Pool, i: int, new: float, temperature: float
) -> tuple[bool, float]:
    """Try `x[i] = new`. Gives whether it was accepted, and the rise that it made or would have."""
    priced = price_move(evaluator, 0, here.x[0], here.values[0], i, new)
    accepted, change = _accept(evaluator, here, priced, temperature)
    if accepted:
        apply_move(evaluator, 0, here.x[0], i, new)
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
def try_site(
    evaluator: Evaluator, here: Pool, variables: Variables, i: int, temperature: float
) -> None:
    """Try the centre that variable i belongs to on a random row."""
    site = variables.sites[below(evaluator.rng, len(variables.sites))]
    copy(here.x[0], variables.trial)
    copy(site, variables.trial[i - i % len(site) :])
    _try_point(evaluator, here, variables.trial, temperature)


@leaf
def try_slant(evaluator: Evaluator, here: Pool, variables: Variables, temperature: float) -> None:
    """Try a step of any length in all variables, which can follow a constraint's boundary."""
    lower, upper, share = variables.lower, variables.upper, _FINEST_SLANT ** uniform(evaluator.rng)
    for i in range(len(lower)):
        step = share * (upper[i] - lower[i]) * normal(evaluator.rng)
        variables.trial[i] = clip(here.x[0, i] + step, lower[i], upper[i])
    _try_point(evaluator, here, variables.trial, temperature)


@inlined
def _try_point(evaluator: Evaluator, here: Pool, trial: Floats, temperature: float) -> None:
    if _accept(evaluator, here, evaluate(evaluator, trial), temperature)[0]:
        copy(trial, here.x[0])
        forget_moves(evaluator, 0)
