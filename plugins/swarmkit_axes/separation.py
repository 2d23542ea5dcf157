"""Finding directions along which a function can be minimised one at a time."""

import math

import numpy as np
from scipy import linalg

from swarmkit import Floats, Run

_TRIALS = 60  # moves that test a set of directions
_MOST_REVERSALS = 0.04  # the share of them that may fail
_EVALUATIONS_PER_TRIAL = 20  # of the budget; a trial itself takes two to four
_NEARBY, _STEP = 0.01, 1e-5  # where Hessians are taken, and their differences, as shares of a range
_HESSIANS_SHARE = 0.25  # the most of the budget that they may take


def separating_directions(run: Run, x: Floats) -> Floats | None:
    """One per row, and no rows for the variables' own axes. None if none are found.

    A sum of functions of linear combinations Ax has the Hessians AᵀDA, each with a diagonal D of
    its own. So two Hessians' generalised eigenvectors are the columns of A⁻¹, each of which
    changes one term.
    """
    space, n = run.space, run.space.size
    if _separate(run, own := np.empty((0, n))):
        return own
    is_real = len(space.free_indices) == n and not space.has_integers
    if not is_real or 2 * n * (n + 1) > _HESSIANS_SHARE * run.remaining:
        return None
    hessians = np.array([_hessian_near(run, x) for _ in range(2)])
    if not np.isfinite(hessians).all():
        return None
    vectors = linalg.eig(*hessians)[1]
    if np.iscomplexobj(vectors) or np.linalg.matrix_rank(vectors) < n:
        return None
    directions = np.ascontiguousarray(vectors.T * (space.upper - space.lower))
    return directions if _separate(run, directions) else None


def _hessian_near(run: Run, x: Floats) -> Floats:
    """By central differences, in shares of the ranges and up to a factor."""
    lower, upper, n = run.space.lower, run.space.upper, len(x)
    step = _STEP * (upper - lower)
    near = x + _NEARBY * (upper - lower) * run.rng.standard_normal(n)
    near = near.clip(lower + 2 * step, upper - 2 * step)
    middle, steps, bends = run.evaluate(near[np.newaxis]).values, np.diag(step), np.empty((n, n))
    with np.errstate(invalid="ignore"):
        for i in range(n):
            moves = steps[i] + steps[i:]
            both_ways = run.evaluate(np.vstack((near + moves, near - moves)))
            ahead, behind = both_ways.values.reshape(2, -1)
            bends[i, i:] = bends[i:, i] = ahead + behind - 2 * middle
        own = bends.diagonal() / 4
        return bends - own - own[:, np.newaxis]


def _separate(run: Run, directions: Floats) -> bool:
    """Whether a move that gains at one point hardly ever loses at another.

    That holds for a sum of terms in one direction each, and for any monotone function of one
    (Munetomo and Goldberg 1999).
    """
    space, reversals = run.space, []
    trials = min(_TRIALS, run.remaining // _EVALUATIONS_PER_TRIAL + 1)
    for _ in range(math.ceil(trials / space.size)):
        first, second = space.sample(run.rng, 2)
        lines = run.rng.permutation(space.size)[:trials]
        if len(directions):  # nearer the middle, so that the moves stay in the box
            first, second = ((space.lower + space.upper + point) / 3 for point in (first, second))
            lengths = np.linalg.solve(directions.T, second - first)
            moves = lengths[lines, np.newaxis] * directions[lines]
        else:
            moves = (second - first) * (lines[:, np.newaxis] == np.arange(space.size))
        there = run.evaluate(np.vstack((first, first + moves))).values
        back = run.evaluate(np.vstack((second, second - moves))).values
        with np.errstate(invalid="ignore"):
            reversals.append(np.sign(there[1:] - there[0]) == np.sign(back[1:] - back[0]))
        reversals[-1] &= there[1:] != there[0]
    return bool(np.mean(reversals) <= _MOST_REVERSALS)
