"""The loop of tabu search: scan neighbours, and move to the best that is admissible."""

import math
from typing import NamedTuple

import attrs
import numpy as np

from swarmkit import Population
from swarmkit.kernels import (
    Array,
    Evaluator,
    Floats,
    Integers,
    Move,
    as_record,
    below,
    better,
    change,
    changed_indices,
    changed_values,
    commit_move,
    draw_operator,
    forget_moves,
    going,
    inlined,
    leaf,
    progress,
    propose,
)
from swarmkit.kernels.acceptance import clearly_better
from swarmkit.kernels.arrays import unsigned
from swarmkit.kernels.neighbours import Neighbours, evaluate_neighbours
from swarmkit.kernels.selection import Pool, copy, copy_member
from swarmkit_ts.tabu_list import TabuList, forbid_return, is_tabu

_EXPLORATION_SCALE = 0.5  # while no value is finite, there is no slope to follow


@attrs.define
class Counters:
    restarts: bool  # whether it begins again after its last level
    level: int = 0
    iteration: int = 0
    stalled: int = 0  # iterations since the best last improved
    at_best: bool = True  # if so, the best's x is the current one, and has yet to be copied
    position: int = 0
    scanned: int = 0  # neighbours in this iteration
    # The best admissible of those: its number of changes, 0 while there is none, and its outcome.
    chosen_count: int = 0
    chosen_value: float = math.inf
    chosen_violation: float = math.inf


class Search(NamedTuple):
    current: Pool
    best: Pool
    tabu: TabuList
    chosen_indices: Integers
    chosen_values: Floats
    counters: Counters

    @staticmethod
    def start(first: Population, tenure: int, restarts: bool) -> "Search":
        size, counters = first.x.shape[1], as_record(Counters(restarts))
        chosen = np.zeros(size, np.int64), np.zeros(size)
        return Search(Pool.of(first), Pool.of(first[0]), TabuList.empty(tenure), *chosen, counters)

    def best_so_far(self) -> Population:
        x = self.current.x if self.counters.at_best else self.best.x
        return Population(x, self.best.values, self.best.violations)

    def restart_at(self, newcomer: Population) -> None:
        for pool in self.current, self.best:
            pool.x[:], pool.values[:], pool.violations[:] = Pool.of(newcomer)
        self.tabu.lengths[:], counters = 0, self.counters
        counters.stalled = counters.scanned = counters.chosen_count = 0
        counters.at_best = True


class Settings(NamedTuple):
    first_scale: float
    shrinkage: float  # of the scale, over the whole run
    patience: int
    ends_at_stall: bool
    deadline: float  # the progress at which it ends in any case


class Scan(NamedTuple):
    neighbourhoods: Array
    positions: Integers
    widths: Floats  # of the variables' ranges
    batch: int  # neighbours at one position, which are evaluated together
    length: int  # the most neighbours in an iteration


@leaf
def iterate(
    evaluator: Evaluator, search: Search, settings: Settings, scan: Scan, neighbours: Neighbours
) -> bool:
    """Iterate until the run must pause or, which gives True, the search has ended at its best."""
    counters, current, spent_at_stall = search.counters, search.current, -1
    while going(evaluator):
        share = progress(evaluator)
        is_over = share >= settings.deadline
        if is_over or counters.stalled >= settings.patience:
            _return_to_best(evaluator, search)
            if is_over or settings.ends_at_stall:
                return True
            if evaluator.spent == spent_at_stall:  # the moves may all lead nowhere
                break
            spent_at_stall = evaluator.spent
        scale = _scale(settings, search.best, share)
        count = _draw_neighbours(evaluator, search, scan, scale, neighbours.moves)
        evaluate_neighbours(evaluator, current, neighbours, count)
        _choose(evaluator, search, neighbours, count, scan.widths, scale / 2)
        counters.scanned += scan.batch
        if counters.scanned >= scan.length or _improves_on(evaluator, counters, current):
            _move(evaluator, search, neighbours.moves[0])
    return False


@inlined
def _scale(settings: Settings, best: Pool, share: float) -> float:
    if not settings.first_scale:
        return 0.0
    if best.values[0] == math.inf:
        return _EXPLORATION_SCALE
    return settings.first_scale * settings.shrinkage**share


@inlined
def _draw_neighbours(
    evaluator: Evaluator, search: Search, scan: Scan, scale: float, moves: Array
) -> int:
    """Propose a batch of moves at the next position. Gives how many of them change anything."""
    rng, counters, count = evaluator.rng, search.counters, 0
    counters.position = counters.position + 1 if counters.position + 1 < len(scan.positions) else 0
    at, first = scan.positions[counters.position], below(rng, 2**30)
    for turn in range(first, first + scan.batch):
        neighbourhood = scan.neighbourhoods[draw_operator(rng, scan.neighbourhoods)]
        choice = int(unsigned(turn) % unsigned(neighbourhood.choices))
        propose(neighbourhood, rng, search.current.x[0], at, choice, scale, moves[count])
        count += moves[count].count > 0
    return count


@inlined
def _choose(
    evaluator: Evaluator,
    search: Search,
    neighbours: Neighbours,
    count: int,
    widths: Floats,
    radius: float,
) -> None:
    """Keep the best admissible neighbour: one that is not tabu, or that beats the best so far."""
    counters, best, (_, values, violations) = search.counters, search.best, neighbours.outcomes
    for _ in range(count):
        i = _best_neighbour(evaluator, counters, neighbours, count)
        if i < 0:
            return
        move, value, violation = neighbours.moves[i], values[i], violations[i]
        aspires = clearly_better(evaluator, value, violation, best.values[0], best.violations[0])
        if aspires or not is_tabu(search.tabu, move, widths, radius):
            counters.chosen_count = move.count
            counters.chosen_value, counters.chosen_violation = value, violation
            for j in range(move.count):
                search.chosen_indices[j] = changed_indices(move)[j]
                search.chosen_values[j] = changed_values(move)[j]
            return
        move.count = 0


@inlined
def _best_neighbour(
    evaluator: Evaluator, counters: Counters, neighbours: Neighbours, count: int
) -> int:
    """Of the moves that are not empty; −1 if none beats the one that is already chosen."""
    moves, (_, values, violations) = neighbours
    found, value, violation = -1, counters.chosen_value, counters.chosen_violation
    for i in range(count):
        is_first = found < 0 and counters.chosen_count == 0
        if moves[i].count and (
            is_first or better(evaluator, values[i], violations[i], value, violation)
        ):
            found, value, violation = i, values[i], violations[i]
    return found


@inlined
def _improves_on(evaluator: Evaluator, counters: Counters, rival: Pool) -> bool:
    value, violation = counters.chosen_value, counters.chosen_violation
    return counters.chosen_count > 0 and clearly_better(
        evaluator, value, violation, rival.values[0], rival.violations[0]
    )


@leaf
def _move(evaluator: Evaluator, search: Search, move: Move) -> None:
    """End an iteration with the chosen move. If all were tabu, only the oldest entry expires."""
    counters, current, best = search.counters, search.current, search.best
    move.count, is_new_best = 0, _improves_on(evaluator, counters, best)
    for i in range(counters.chosen_count):
        change(move, search.chosen_indices[i], search.chosen_values[i])
    forbid_return(search.tabu, counters.iteration, current.x[0], move)
    if move.count:
        if counters.at_best and not is_new_best:
            copy(current.x[0], best.x[0])
        commit_move(evaluator, current.x[0], move)
        current.values[0], current.violations[0] = counters.chosen_value, counters.chosen_violation
        counters.at_best = is_new_best
    if is_new_best:
        best.values[0], best.violations[0] = current.values[0], current.violations[0]
    counters.stalled = 0 if is_new_best else counters.stalled + 1
    counters.iteration += 1
    counters.scanned = counters.chosen_count = 0


@inlined
def _return_to_best(evaluator: Evaluator, search: Search) -> None:
    counters = search.counters
    if not counters.at_best:
        copy_member(search.best, 0, search.current, 0)
        forget_moves(evaluator, 0)
    counters.stalled = counters.scanned = counters.chosen_count = 0
    counters.at_best = True
