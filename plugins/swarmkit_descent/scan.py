"""The scan through a space's moves, which are numbered by neighbourhood, choice and variable."""

import itertools
import math
from typing import NamedTuple

import attrs

from swarmkit import MoveOptimizer, Run
from swarmkit.kernels import (
    Array,
    Evaluator,
    Integers,
    Move,
    OperatorTable,
    as_record,
    better,
    commit_move,
    going,
    inlined,
    leaf,
    propose,
)
from swarmkit.kernels.acceptance import clearly_better
from swarmkit.kernels.neighbours import Neighbours, evaluate_neighbours
from swarmkit.kernels.selection import Pool

_BATCH = 8  # moves that a vectorized or parallel objective gets together
_GOLDEN_SECTION = 0.618  # a stride of this share of the moves spreads them most evenly


@attrs.define
class Counters:
    number: int  # of the last move tried
    failures: int = 0  # moves tried since the last gain


class Search(NamedTuple):
    population: Pool  # the current solution alone
    counters: Counters


class Scan(NamedTuple):
    neighbourhoods: Array
    free: Integers  # the variables that are not fixed
    length: int
    stride: int  # coprime to the length, so that the scan meets every move


def descend(run: Run[Search], method: MoveOptimizer) -> None:
    """Try moves until the run must pause, and finish it at a local optimum."""
    _, scan = run.cached("scan", lambda: _scan(run, method))
    if run.state is None:
        first = run.best(run.evaluate(run.sample(1)), 1)
        run.state = Search(Pool.of(first), as_record(Counters(int(run.rng.integers(scan.length)))))
    neighbours = run.cached("neighbours", lambda: Neighbours.empty(_BATCH, run.space.size))
    if run.call(_descend, run.state, scan, neighbours, slots=1):
        run.finish()


def _scan(run: Run[Search], method: MoveOptimizer) -> tuple[OperatorTable, Scan]:
    space = run.space
    if not (steps := method.given_moves(space, run.rng)):
        steps = [*space.steps(), *(space.constrained_steps() if run.problem.constrained else ())]
    table, free = OperatorTable(steps), space.free_indices
    length = len(free) * sum(step.choices for step in steps)
    strides = itertools.count(int(_GOLDEN_SECTION * length))
    stride = next(each for each in strides if math.gcd(each, length) == 1)
    return table, Scan(table.entries, free, length, stride)


@leaf
def _descend(evaluator: Evaluator, search: Search, scan: Scan, neighbours: Neighbours) -> bool:
    (current, counters), (moves, (_, values, violations)) = search, neighbours
    while going(evaluator):
        count = 0
        while count < len(moves) and counters.failures < scan.length:
            _propose_next(evaluator, search, scan, moves[count])
            count, counters.failures = count + (moves[count].count > 0), counters.failures + 1
        if count == 0:
            return True
        evaluate_neighbours(evaluator, current, neighbours, count)
        best = 0
        for i in range(1, count):
            if better(evaluator, values[i], violations[i], values[best], violations[best]):
                best = i
        value, violation = values[best], violations[best]
        if clearly_better(evaluator, value, violation, current.values[0], current.violations[0]):
            commit_move(evaluator, current.x[0], moves[best])
            current.values[0], current.violations[0], counters.failures = value, violation, 0
    return False


@inlined
def _propose_next(evaluator: Evaluator, search: Search, scan: Scan, move: Move) -> None:
    search.counters.number = (search.counters.number + scan.stride) % scan.length
    (choice, place), which = divmod(search.counters.number, len(scan.free)), 0
    while choice >= scan.neighbourhoods[which].choices:
        choice, which = choice - scan.neighbourhoods[which].choices, which + 1
    x = search.population.x[0]
    propose(scan.neighbourhoods[which], evaluator.rng, x, scan.free[place], choice, 0.0, move)
