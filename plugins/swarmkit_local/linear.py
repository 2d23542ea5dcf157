"""One descent by sequential linear programming, in which integers stay whole."""

import numpy as np
from scipy import optimize

from swarmkit import Floats, Run
from swarmkit_local.outcomes import Outcome, measure

_REAL_STEP = 1e-6  # of a range, for a real variable's differences
_MOST_NODES = 200  # of one branch and bound


def descend(run: Run, x: Floats, iterations: int) -> None:
    space = run.space
    width, known = space.upper - space.lower, dict[bytes, Outcome]()

    def outcomes(rows: Floats) -> list[Outcome]:
        keys = [row.tobytes() for row in rows + 0.0]  # which makes −0.0 equal 0.0
        if new := {key: row for key, row in zip(keys, rows, strict=True) if key not in known}:
            numbers, violations = measure(run, np.array(list(new.values())))
            known.update(zip(new, map(Outcome, numbers, violations.tolist()), strict=True))
        return [known[key] for key in keys]

    steps = np.diag(np.where(space.integral, 1.0, _REAL_STEP * width))
    (here,), radius = outcomes(x[np.newaxis]), 1.0
    for _ in range(iterations if here.is_usable else 0):
        if radius < _REAL_STEP:
            return
        neighbours = space.repair(np.vstack((x + steps, x - steps)))
        rises = np.array([each.numbers for each in outcomes(neighbours)]) - here.numbers
        with np.errstate(invalid="ignore"):
            slopes = rises.T / abs(neighbours - x).sum(axis=1)
        rooms = np.concatenate((space.upper - x, x - space.lower))
        reach = np.where(space.integral, np.maximum(np.floor(radius * width), 1), radius * width)
        reach = np.minimum(rooms, np.tile(reach, 2))
        move = _best_move(run, here, slopes, reach)
        (there,) = outcomes((trial := space.repair(x + move))[np.newaxis])
        if there.is_usable and there.score < here.score:
            x, here, radius = trial, there, min(1.0, 2 * radius)
        elif (abs(move) <= 1.5 * steps.diagonal()).all():
            return
        else:
            shares = abs(move) / np.maximum(width, 1e-300)
            radius = min(radius, shares.max()) / 2


def _best_move(run: Run, here: Outcome, slopes: Floats, reach: Floats) -> Floats:
    """The best move by linear models or, if none is feasible, the least infeasible.

    It is a move up less a move down, each with its own slope, so that a convex kink is modelled.
    """
    usable = np.isfinite(slopes).all(axis=0)
    slopes, count = np.where(usable, slopes, 0.0), len(slopes) - 1
    up, down = np.hsplit(slopes, 2)
    concavity = np.minimum(up + down, 0) * np.all(np.hsplit(usable, 2), axis=0)
    slopes = slopes - np.tile(concavity / 2, 2)  # or moving both ways at once would seem to gain
    scales = abs(slopes).max(axis=1, keepdims=True)
    scales[scales == 0] = 1.0
    costs, rows = slopes[0] / scales[0], np.hstack((slopes[1:] / scales[1:], -np.eye(count)))
    limits = optimize.LinearConstraint(rows, ub=-here.numbers[1:] / scales[1:, 0])
    whole = np.append(np.tile(run.space.integral, 2), np.zeros(count))
    for weight, most_excess in ((1.0, 0.0), (0.0, np.inf)):
        options = {
            "node_limit": _MOST_NODES,
            "mip_rel_gap": 0,
            "presolve": False,  # undoing it can make HiGHS print
            "time_limit": max(run.seconds_left, 0),
        }
        found = optimize.milp(
            np.append(weight * costs, np.ones(count)),
            integrality=whole,
            bounds=optimize.Bounds(0, np.append(reach * usable, np.full(count, most_excess))),
            constraints=[limits] if count else [],
            options=options,
        )
        if found.x is not None:
            return np.subtract(*np.hsplit(found.x[: len(reach)], 2))
    return np.zeros(run.space.size)
