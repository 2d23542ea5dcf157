"""Tabu search by moves of one unit of rows to another cluster."""

from typing import NamedTuple

import numpy as np

from swarmkit import ClusteringProblem, Labels, Population, Run
from swarmkit.kernels import (
    Evaluator,
    Floats,
    Integers,
    apply_move,
    better,
    going,
    has_moves,
    inlined,
    leaf,
    price_move,
    progress,
)
from swarmkit.kernels.acceptance import clearly_better
from swarmkit_ts.packing import Units, most_joins, units_after

_PACKED_SHARE = 0.5  # of the budget, at most

JOINS, MOVES, STALLED, NEXT, SEEN, UNIT, LABEL, ROAMS = range(8)
"""NEXT is the unit to look at, and SEEN counts those looked at since the last move. Their best
move takes a UNIT to a LABEL; UNIT is −1 while there is none. A search that ROAMS never ends."""

RECORD, PENDING = range(2)


class Sorting(NamedTuple):
    x: Floats
    values: Floats
    violations: Floats
    counts: Integers
    pairs: Floats  # the value and violation of the RECORD, and of the PENDING move
    tabu: Integers  # the unit and old label of the last few moves

    def go_to(self, run: Run, newcomer: Population) -> None:
        self.x[:], self.values[:] = newcomer.x, newcomer.values
        self.violations[:] = newcomer.violations
        self.pairs[RECORD] = self.values[0], self.violations[0]
        self.counts[STALLED] = self.counts[NEXT] = self.counts[SEEN] = 0
        self.counts[UNIT] = self.tabu[:] = -1
        run.forget_moves(0)


def search_labels(run: Run, tenure: int, patience: int, packing: float) -> None:
    """Move until the slice ends or the search stalls, which releases half of the joins."""
    assert isinstance(run.space, Labels)
    all_joins = most_joins(run, packing)
    if run.state is None:
        _begin(run, all_joins, tenure)
    joins = int(run.state.counts[JOINS])
    due = _PACKED_SHARE * (1 - (joins.bit_length() - 1) / all_joins.bit_length()) if joins else 2.0
    units, undo = units_after(run, joins), np.empty(run.space.size)
    if not run.call(_search, run.state, units, undo, run.space.k, patience, due, slots=1):
        return
    if run.state.counts[ROAMS]:
        run.state.go_to(run, run.evaluate(run.sample(1)))
    elif not joins:
        run.finish()
    elif run.incumbent:
        run.state.counts[JOINS] = joins // 2
        run.state.go_to(run, Population.of(run.incumbent))


def _begin(run: Run, joins: int, tenure: int) -> None:
    roams = not (run.starts or isinstance(run.problem, ClusteringProblem))
    rows, starts = units_after(run, joins)
    x = run.space.sample(run.rng, len(run.starts) or 1)
    x[0, rows] = x[0, : len(starts) - 1].repeat(np.diff(starts))
    first = run.best(run.evaluate(run.with_starts(x)), 1)
    counts, tabu = np.zeros(8, np.int64), np.zeros((tenure, 2), np.int64)
    counts[JOINS], counts[ROAMS] = joins, roams
    run.state = Sorting(first.x, first.values, first.violations, counts, np.zeros((2, 2)), tabu)
    run.state.go_to(run, first)


@leaf
def _search(
    evaluator: Evaluator,
    sorting: Sorting,
    units: Units,
    undo: Floats,
    k: int,
    patience: int,
    due: float,
) -> bool:
    """True once the search has stalled, or the run's progress has reached `due`."""
    counts, pending, count = sorting.counts, sorting.pairs[PENDING], len(units.starts) - 1
    while going(evaluator):
        if counts[STALLED] >= patience or progress(evaluator) >= due:
            return True
        _consider(evaluator, sorting, units, undo, counts[NEXT], k)
        counts[NEXT] = counts[NEXT] + 1 if counts[NEXT] + 1 < count else 0
        counts[SEEN] += 1
        if counts[SEEN] == count or (
            counts[UNIT] >= 0
            and clearly_better(
                evaluator, pending[0], pending[1], sorting.values[0], sorting.violations[0]
            )
        ):
            _move(evaluator, sorting, units)
    return False


@inlined
def _consider(
    evaluator: Evaluator, sorting: Sorting, units: Units, undo: Floats, unit: int, k: int
) -> None:
    """Price each move of a unit. One that is allowed, and the best seen, becomes pending."""
    rows, x = units.rows[units.starts[unit] : units.starts[unit + 1]], sorting.x[0]
    counts, record, pending = sorting.counts, sorting.pairs[RECORD], sorting.pairs[PENDING]
    for label in range(k):
        if label == x[rows[0]]:
            continue
        value, violation = _price_unit(evaluator, x, sorting.values[0], rows, float(label), undo)
        if (counts[UNIT] < 0 or better(evaluator, value, violation, pending[0], pending[1])) and (
            not _is_tabu(sorting.tabu, unit, label)
            or clearly_better(evaluator, value, violation, record[0], record[1])
        ):
            counts[UNIT], counts[LABEL], pending[0], pending[1] = unit, label, value, violation


@inlined
def _is_tabu(tabu: Integers, unit: int, label: int) -> bool:
    found = False
    for place in range(len(tabu)):
        found |= tabu[place, 0] == unit and tabu[place, 1] == label
    return found


@inlined
def _price_unit(
    evaluator: Evaluator, x: Floats, value: float, rows: Integers, label: float, undo: Floats
) -> tuple[float, float]:
    """Row by row where moves are cheap, and each then counts. x ends as it was."""
    for place in range(len(rows) - 1):
        if has_moves(evaluator):
            value = price_move(evaluator, 0, x, value, rows[place], label)[0]
        undo[place] = x[rows[place]]
        apply_move(evaluator, 0, x, rows[place], label)
    priced = price_move(evaluator, 0, x, value, rows[-1], label)
    for place in range(len(rows) - 1):
        apply_move(evaluator, 0, x, rows[place], undo[place])
    return priced


@inlined
def _move(evaluator: Evaluator, sorting: Sorting, units: Units) -> None:
    """Make the pending move. If all were tabu there is none, and the oldest ban lapses."""
    x, counts, record = sorting.x[0], sorting.counts, sorting.pairs[RECORD]
    unit, ban = counts[UNIT], sorting.tabu[counts[MOVES] % len(sorting.tabu)]
    ban[0], counts[UNIT], counts[SEEN] = unit, -1, 0
    counts[MOVES] += 1
    counts[STALLED] += 1
    if unit < 0:
        return
    ban[1] = x[units.rows[units.starts[unit]]]
    for row in units.rows[units.starts[unit] : units.starts[unit + 1]]:
        apply_move(evaluator, 0, x, row, float(counts[LABEL]))
    value, violation = sorting.pairs[PENDING, 0], sorting.pairs[PENDING, 1]
    sorting.values[0], sorting.violations[0] = value, violation
    if clearly_better(evaluator, value, violation, record[0], record[1]):
        record[0], record[1], counts[STALLED] = value, violation, 0
