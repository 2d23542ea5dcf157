"""The neighbourhoods that a tabu search goes through, from coarse to fine, and when it ends."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from swarmkit import Neighbourhood, Run, Space
from swarmkit.kernels import OperatorTable
from swarmkit.kernels.neighbours import Neighbours
from swarmkit_ts.iteration import Scan, Search, Settings, iterate

if TYPE_CHECKING:
    from swarmkit_ts import TabuSearch

# Chosen by trial on the clusterings of benchmarks/baselines.py.
_TENURE_CONTINUOUS, _TENURE_DISCRETE = 10, 7
_JUMP_SHARE = 0.1  # of the neighbours, of which the larger jumps get the most
_COARSE_SHARE = 0.5  # of the budget, at most


class Level(NamedTuple):
    table: OperatorTable
    scan: Scan


def search(run: Run[Search], method: "TabuSearch") -> None:
    """Iterate until the run must pause, or the current level is done."""
    space = run.space
    coarse = run.cached("coarse", lambda: () if method.move else space.coarse_steps(method.packing))
    if run.state is None:
        restarts = not (coarse or run.starts)
        count = len(run.starts) or (method.neighbours if space.continuous else 1)
        tenure = method.tenure or (_TENURE_CONTINUOUS if space.continuous else _TENURE_DISCRETE)
        run.state = Search.start(run.best(run.evaluate(run.sample(count)), 1), tenure, restarts)
    counters = run.state.counters
    is_coarse = counters.level < len(coarse)
    level = run.cached(f"level {counters.level}", lambda: _level(run, method, coarse))
    settings = Settings(
        first_scale=float(method.first_step) * space.continuous,
        shrinkage=method.last_step / method.first_step,
        patience=method.patience,
        ends_at_stall=not space.continuous,
        deadline=_COARSE_SHARE * (counters.level + 1) / len(coarse) if is_coarse else math.inf,
    )
    neighbours = run.cached("neighbours", lambda: Neighbours.empty(method.neighbours, space.size))
    # Joint steps change every variable of a continuous space, so a cache would not help.
    slots = 0 if space.continuous else 1
    if not run.call(iterate, run.state, settings, level.scan, neighbours, slots=slots):
        return
    if is_coarse:
        counters.level += 1
    elif counters.restarts:
        method.replace(run, 0, run.evaluate(run.sample(1)))
    else:
        run.finish()


def _level(run: Run[Search], method: "TabuSearch", coarse: Sequence[Neighbourhood]) -> Level:
    space, number = run.space, run.state.counters.level
    given = method.given_moves(space, run.rng)
    steps = given or coarse[number : number + 1] or _finest_steps(space, run.problem.constrained)
    jumps = () if given else space.jumps()
    weights = [(1 - _JUMP_SHARE) / len(steps) for _ in steps]
    weights += [_JUMP_SHARE * jump.cost / sum(each.cost for each in jumps) for jump in jumps]
    table = OperatorTable([*steps, *jumps], weights)
    groups = steps[0].positions
    positions = space.free_indices if groups is None else np.arange(groups)
    choices = sum(step.choices for step in steps)
    batch = method.neighbours if space.continuous else min(choices, method.neighbours)
    length = batch if space.continuous else len(positions) * choices
    return Level(table, Scan(table.entries, positions, space.upper - space.lower, batch, length))


def _finest_steps(space: Space, constrained: bool) -> Sequence[Neighbourhood]:
    if space.continuous:
        return space.joint_steps() or space.steps()
    return [*space.steps(), *(space.constrained_steps() if constrained else ())]
