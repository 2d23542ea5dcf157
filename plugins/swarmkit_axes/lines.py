"""A sweep: one line search along each axis, all through the same point."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit import Population, Run
from swarmkit.kernels import (
    Array,
    Evaluator,
    Floats,
    Integers,
    evaluate,
    evaluate_batch,
    going,
    inlined,
    leaf,
    remaining,
)
from swarmkit.kernels.selection import Pool, copy

_MOST_ROWS, _MOST_VALUES = 256, 2**21  # in one batch, which bounds memory
_LEAST_GAIN = 1e-9  # a new best must beat the old by this share of the values' range (STEP's ε)


class Sweep(NamedTuple):
    """A place is a variable's value or, with `directions`, the multiple of one that is added."""

    center: Pool  # the one point on every line
    places: Floats  # for each variable, the sorted places tried
    values: Floats  # at those places; infinite where infeasible
    counts: Integers
    number: int
    directions: Floats  # one per row; no rows for the variables' own axes

    @staticmethod
    def through(base: Population, directions: Floats, points: int, number: int) -> "Sweep":
        size = base.x.shape[1]
        places, values = np.zeros((2, size, points))
        places[:, 0] = 0.0 if len(directions) else base.x[0]
        values[:, 0] = math.inf if base.violations[0] else base.values[0]
        center = Pool(*map(np.copy, Pool.of(base)))
        return Sweep(center, places, values, np.ones(size, np.int64), number, directions)

    def base(self) -> Population:
        return Population(*self.center)

    def ends(self, box: Floats) -> Floats:
        """The least and the greatest place on each line."""
        if not len(self.directions):
            return box
        with np.errstate(divide="ignore", invalid="ignore"):
            faces = (box - self.center.x)[:, np.newaxis] / self.directions
        return np.array(
            [np.nanmax(faces.min(axis=0), axis=1), np.nanmin(faces.max(axis=0), axis=1)]
        )


def explore(run: Run, sweep: Sweep) -> bool:
    """Add points to the lines until the run must pause. False if there was none left to add."""
    space, before = run.space, run.spent
    rows = min(space.size, _MOST_ROWS, _MOST_VALUES // space.size + 1)
    scratch = Pool.empty(rows, space.size), np.empty(rows, np.int64), np.empty(rows)
    box = np.array([space.lower, space.upper])
    run.call(_rounds, sweep, *scratch, box, sweep.ends(box), space.integral)
    return run.spent > before


def make_best_moves(run: Run, sweep: Sweep) -> bool:
    """Try each line's best place, from the greatest gain down, and keep those that still gain."""
    tried = np.arange(sweep.places.shape[1]) < sweep.counts[:, np.newaxis]
    values = np.where(tried, sweep.values, math.inf)
    lows = values.min(axis=1)
    places = sweep.places[np.arange(len(values)), values.argmin(axis=1)]
    level = math.inf if sweep.center.violations[0] else sweep.center.values[0]
    lines = lows.argsort(kind="stable")[: np.count_nonzero(lows < level)].astype(np.int64)
    box, trial = np.array([run.space.lower, run.space.upper]), np.empty(run.space.size)
    return bool(run.call(_move, sweep, float(level), lines, places, box, trial))


@leaf
def _move(
    evaluator: Evaluator,
    sweep: Sweep,
    level: float,
    lines: Integers,
    places: Floats,
    box: Floats,
    trial: Floats,
) -> bool:
    center, gained = sweep.center, False
    for line in lines:
        _write_point(sweep, line, places[line], box, trial)
        value, violation = evaluate(evaluator, trial)
        if violation == 0 and value < level:
            copy(trial, center.x[0])
            center.values[0], center.violations[0], level, gained = value, 0.0, value, True
    return gained


@leaf
def _rounds(
    evaluator: Evaluator,
    sweep: Sweep,
    batch: Pool,
    lines: Integers,
    places: Floats,
    box: Floats,
    ends: Floats,
    integral: Array,
) -> None:
    while going(evaluator):
        line = added = 0
        while line < len(integral) and remaining(evaluator):
            rows = 0
            while line < len(integral) and rows < len(lines):
                place = _next_place(sweep, line, ends[0, line], ends[1, line], integral[line])
                if not math.isnan(place):
                    _write_point(sweep, line, place, box, batch.x[rows])
                    lines[rows], places[rows] = line, place
                    rows += 1
                line += 1
            evaluate_batch(evaluator, batch.x[:rows], batch.values, batch.violations)
            for row in range(rows):
                level = math.inf if batch.violations[row] else batch.values[row]
                _insert(sweep, lines[row], places[row], level)
            added += rows
        if not added:
            return


@inlined
def _write_point(sweep: Sweep, line: int, place: float, box: Floats, x: Floats) -> None:
    copy(sweep.center.x[0], x)
    if not len(sweep.directions):
        x[line] = place
        return
    for i in range(len(x)):
        x[i] = min(max(x[i] + place * sweep.directions[line, i], box[0, i]), box[1, i])


@inlined
def _insert(sweep: Sweep, line: int, place: float, level: float) -> None:
    places, values, at = sweep.places[line], sweep.values[line], sweep.counts[line]
    while at and places[at - 1] > place:
        places[at], values[at] = places[at - 1], values[at - 1]
        at -= 1
    places[at], values[at] = place, level
    sweep.counts[line] += 1


@inlined
def _next_place(sweep: Sweep, line: int, lower: float, upper: float, whole: bool) -> float:
    """Where a line is to be tried next, or NaN if it is done."""
    count = sweep.counts[line]
    if count == len(sweep.places[line]):
        return math.nan
    places, values = sweep.places[line, :count], sweep.values[line, :count]
    if places[0] > lower or places[-1] < upper:
        return lower if places[0] > lower else upper
    low, high = math.inf, -math.inf
    for level in values:
        if abs(level) < math.inf:
            low, high = min(low, level), max(high, level)
    goal = low - _LEAST_GAIN * (high - low)
    vertex = _deepest_vertex(places, values, goal) if count % 2 and not whole else math.nan
    return _easiest_midpoint(places, values, goal, high, whole) if math.isnan(vertex) else vertex


@inlined
def _deepest_vertex(places: Floats, values: Floats, goal: float) -> float:
    """Of the parabolas through each dip, the vertex of the deepest, if that is below the goal."""
    vertex = math.nan
    for i in range(1, len(places) - 1):
        left, right = places[i] - places[i - 1], places[i + 1] - places[i]
        fall, rise = (values[i - 1] - values[i]) / left, (values[i + 1] - values[i]) / right
        if fall >= 0 and rise >= 0:
            curvature = (fall + rise) / (left + right)
            shift = (fall / curvature - left) / 2
            depth = values[i] - curvature * shift**2
            place = places[i] + shift
            if depth < goal and place != places[i] and places[i - 1] < place < places[i + 1]:
                goal, vertex = depth, place
    return vertex


@inlined
def _easiest_midpoint(
    places: Floats, values: Floats, goal: float, high: float, whole: bool
) -> float:
    """STEP's choice. An unusable value counts as the highest seen."""
    least, midpoint, left = math.inf, math.nan, 0.0
    for i in range(len(places)):
        right = math.sqrt(max(min(values[i], high) - goal, 0.0)) if goal < high else 1.0
        if i:
            middle = 0.5 * (places[i - 1] + places[i])
            middle = np.floor(middle) if whole else middle
            difficulty = (left + right) / (places[i] - places[i - 1])
            if difficulty < least and places[i - 1] < middle < places[i]:
                least, midpoint = difficulty, middle
        left = right
    return midpoint
