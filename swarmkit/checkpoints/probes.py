"""Noticing that an objective or a constraint was edited, by evaluating saved points again."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from statistics import mean, pstdev
from typing import NamedTuple

import attrs
import numpy as np

from swarmkit.checkpoints.answers import Answer
from swarmkit.clustering.minkowski import Minkowski
from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.core.arrays import Floats
from swarmkit.core.budget import Budget
from swarmkit.core.counters import Counters
from swarmkit.core.handler import Deb
from swarmkit.core.population import Solution
from swarmkit.core.problem import Problem
from swarmkit.functions.problem import FunctionProblem

PROBES = 3  # points that are kept beside the best, whose value alone many edits leave as it was
_ROUNDING, _BEST_ROUNDING = 1e-9, 1e-6  # the best may have come from a kernel that uses float32
_STEADY_REPEATS, _NOISY_REPEATS = 3, 8  # evaluations of each point, before it counts as changed
_DEVIATIONS = 10  # wide, as the standard deviation is estimated from few repeats


class Probe(NamedTuple):
    """A point of the space that `kind` names, and its value (in the user's sign) and violation.

    With no `kind` it is a point of a function, and each constraint's own numbers follow the value.
    """

    x: list[float]
    readings: list[float]
    kind: str = ""

    @staticmethod
    def of(answer: Answer) -> "Probe":
        return Probe(answer[0], np.hstack(answer[1]).tolist())


def draw_probes(problem: Problem, count: int, seed: int) -> list[Probe]:
    """Evaluate random points, outside any budget. There are none if the objective fails at one."""
    if _is_built_in(problem):
        return []
    if isinstance(problem, ClusteringProblem):
        problem = problem.with_k(problem.k or 2)
    kind = "" if isinstance(problem, FunctionProblem) else problem.space.kind
    try:
        x = problem.space.repair(problem.space.initial(np.random.default_rng(seed), count))
        rows = _evaluate(problem, x, kind)
    except Exception:  # the search may never go there, and will report it if it does
        return []
    return [Probe(point.tolist(), row.tolist(), kind) for point, row in zip(x, rows, strict=True)]


def edit(problem: Problem, best: Probe | None, probes: Sequence[Probe]) -> str:
    """How the problem now evaluates saved points differently, as a clause; empty if it does not."""
    points = [best, *probes] if best else [*probes]
    if not points or _is_built_in(problem):
        return ""
    # A value near 0 carries the rounding of the ordinary values that cancelled to give it.
    ordinary = [abs(each.readings[0]) for each in probes if 0 < abs(each.readings[0]) < np.inf]
    slack = 1e-12 * min(ordinary, default=1e3)
    readings = [
        _Reading(point.kind, column + 1 - problem.objectives, point is best, saved, slack)
        for point in points
        for column, saved in enumerate(point.readings)
    ]
    functions = defaultdict[str, list[_Reading]](list)
    for reading in readings:
        functions[reading.name].append(reading)
    for repeat in range(1, _NOISY_REPEATS + 1):
        batches = [
            _evaluate(problem, np.array([point.x for point in group]), kind).ravel()
            for (kind, _), group in itertools.groupby(points, lambda each: (each.kind, len(each.x)))
        ]
        if len(numbers := np.concatenate(batches)) != len(readings):
            return "the number of constraints has changed"
        for reading, number in zip(readings, numbers.tolist(), strict=True):
            reading.repeats.append(number)
        changed = [reading for group in functions.values() for reading in _changed(group)]
        if not changed or (repeat >= _STEADY_REPEATS and not any(each.varies for each in readings)):
            break
    return str(changed[0]) if changed else ""


@attrs.define
class _Reading:
    """One number of one saved point, and what it is each time that the point is evaluated again."""

    kind: str
    column: int  # at most 0 for an objective
    at_best: bool
    saved: float
    slack: float
    repeats: list[float] = attrs.Factory(list)

    @property
    def name(self) -> str:
        constraint = "the violation" if self.kind else f"constraint {self.column}"
        return constraint if self.column > 0 else "the objective"

    @property
    def varies(self) -> bool:
        return len(np.unique(self.repeats)) > 1

    @property
    def matches(self) -> bool:
        rounding = _BEST_ROUNDING if self.at_best else _ROUNDING
        if np.isclose(self.repeats, self.saved, rounding, self.slack, equal_nan=True).any():
            return True
        finite = [each for each in self.repeats if np.isfinite(each)]
        return bool(finite) and abs(mean(finite) - self.saved) <= _DEVIATIONS * pstdev(finite)

    def __str__(self) -> str:
        where = "the saved best" if self.at_best else "a saved point"
        return f"{self.name} at {where} was {self.saved:.12g} and is now {self.repeats[0]:.12g}"


def _changed(readings: list[_Reading]) -> list[_Reading]:
    """One changed reading shows that a steady function was edited; a noisy one needs a majority.

    The best of a noisy function is its luckiest draw, so it counts only where there is no other.
    """
    if is_noisy := any(each.varies for each in readings):
        readings = [each for each in readings if not each.at_best] or readings
    changed = [each for each in readings if not each.matches]
    return [] if is_noisy and 2 * len(changed) <= len(readings) else changed


def _is_built_in(problem: Problem) -> bool:
    """Whether all that can change the problem's values is among its settings."""
    return isinstance(problem, ClusteringProblem) and isinstance(problem.criterion, Minkowski)


def _evaluate(problem: Problem, x: Floats, kind: str) -> Floats:
    """The readings of each point, as a row."""
    if isinstance(problem, FunctionProblem) and not kind:
        return np.column_stack(problem.call(x))
    if problem.open_ended:
        sized = [problem.sized_like(Solution.unevaluated(point, kind)) for point in x]
        return np.vstack([_evaluate(each, x[[i]], kind) for i, each in enumerate(sized)])
    encoding, archive = problem.encodings()[kind], problem.new_archive()
    sign, counters = -1.0 if problem.maximize else 1.0, Counters(Budget(), None, archive)
    host = archive.host(
        encoding,
        encoding.space,
        sign,
        Deb(),
        counters,
        archive,
        threads=1,
        source="",
        seed=0,
    )
    batch = host.evaluate(x.copy())
    return np.column_stack((sign * batch.values, batch.violations))
