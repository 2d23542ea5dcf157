"""Building what a search runs on: all the rows, a weighted sample, or the means of groups."""

import functools
import weakref
from typing import TYPE_CHECKING, cast

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats
from swarmkit.kernels import Stream, stream
from swarmkit.kernels.groups import group_error, group_means
from swarmkit.kernels.nearest import nearest_centers, nearest_labels
from swarmkit.kernels.projection import Projection
from swarmkit.kernels.sampling import coreset, even_sample
from swarmkit.kernels.seeding import plus_plus
from swarmkit.kernels.table import Frame, prepare
from swarmkit_kmeans.plans import Plan, axis_count, plan_for, sample_size
from swarmkit_kmeans.problem import ProblemWithK, problem_of
from swarmkit_kmeans.swaps import SwapSearch

if TYPE_CHECKING:
    from swarmkit_kmeans.relocation import RelocationSearch

_THOROUGH = 3  # rounds of four draws for each seed, where no swap will mend a poor one
_WEIGHT_RANGE, _RESOLUTION = 1e5, 1e-7  # what float32 bears

# A hybrid starts many short runs on one problem, which share its table.
_WHOLE: "weakref.WeakKeyDictionary[ProblemWithK, dict[object, tuple[Projection | None, Frame]]]"
_WHOLE = weakref.WeakKeyDictionary()


class Stage:
    """Rows and their weights, and the table that stands for them."""

    def __init__(self, run: swarmkit.Run, rows: Array, weights: Floats | None, plan: Plan) -> None:
        problem = problem_of(run)
        self.problem, self.rows, self.weights, self.plan = problem, rows, weights, plan
        self._threads = run.threads
        uneven = weights is not None and weights.max() > _WEIGHT_RANGE * weights.min()
        dtype = np.float64 if plan.precise or uneven or not problem.is_sse else np.float32
        tables = {} if plan.sampled or plan.groups is not None else _WHOLE.setdefault(problem, {})
        if (dtype, plan.width) not in tables:
            projection = None
            if plan.width:
                extent = float((problem.upper - problem.lower).max())
                projection = Projection.fit(rows, extent, plan.width, run.threads)
                rows = projection.project(rows, run.threads)
            tables[dtype, plan.width] = projection, prepare(rows, weights, dtype)
        self._projection, self.frame = tables[dtype, plan.width]
        rounded = dtype == np.float32 or plan.width is not None
        self.resolution = _RESOLUTION * self.frame.spread if rounded else -1.0  # the least SSE
        blocks, features, _ = self.frame.table.blocks.shape
        self.pass_work = blocks * problem.k * (features + 4)

    @property
    def _criterion(self) -> swarmkit.Minkowski:
        return cast(swarmkit.Minkowski, self.problem.criterion)  # no other is searched for

    @functools.cached_property
    def engine(self) -> "SwapSearch | RelocationSearch":
        table, k = self.frame.table, self.problem.k
        if self.problem.is_sse:
            return SwapSearch(table, k)
        from swarmkit_kmeans.relocation import RelocationSearch

        return RelocationSearch(table, k, self._criterion.r, self._criterion.p)

    def inward(self, centers: Floats) -> Floats:
        """Centres in the table's coordinates."""
        return self.frame.inward(self._projection.project(centers) if self._projection else centers)

    def inward_value(self, value: float) -> float:
        """A value of the objective in the table's units."""
        with np.errstate(all="ignore"):
            return value / self.frame.weight_unit * np.power(self.frame.scale, self._criterion.p)

    def price(self, found: Array) -> tuple[Floats, float]:
        """The centres of what the engine found, and their exact value on the stage's rows."""
        if self.problem.is_sse:
            labels = np.empty_like(found)
            labels[self.frame.order] = found
            centers = group_means(self.rows, labels, self.problem.k, self.weights, self._threads)[0]
            return centers, group_error(self.rows, labels, centers, self.weights, self._threads)
        centers = self.frame.outward(found)
        if self._projection:
            centers = self._projection.restore(centers)
        labels = self._criterion.assign(self.rows, centers, self._threads)
        return centers, self._criterion.cost(self.rows, labels, centers, self.weights)

    def seeds(self, rng: Stream, rounds: int) -> Floats | None:
        """k-means++ centres, or None if it takes float64 to draw them."""
        places, sse = plus_plus(self.frame.table, self.problem.k, rng, rounds)
        centers = self.rows[self.frame.order[places]].astype(np.float64, copy=False)
        blurred = self.frame.value(sse) <= self.resolution
        return None if blurred and nearest_centers(self.rows, centers)[1].any() else centers


def first_plan(run: swarmkit.Run) -> Plan:
    """A first sample is guided by seeds that are drawn from an even one."""
    problem = problem_of(run)
    plan = Plan(0, axis_count(problem, 0))
    if (size := sample_size(problem, 0)) is None:
        return plan
    rows = problem.data[even_sample(len(problem.data), problem.weights, size // 4, run.rng)]
    plan, rng = attrs.evolve(plan, guide=rows), stream(int(run.rng.integers(2**62)))
    while (guide := Stage(run, rows, None, plan).seeds(rng, 1)) is None:
        plan = plan.in_float64()
    return plan_for(run, 0, guide)


def stage_of(run: swarmkit.Run, plan: Plan) -> Stage:
    """The plan's stage, which the run keeps until it asks for another."""
    if "stage" in run.cache and run.cache["stage"].plan is plan:
        return run.cache["stage"]
    run.cache.pop("stage", None)
    problem = problem_of(run)
    rows, weights = problem.data, problem.weights
    if plan.guide is not None and (size := sample_size(problem, plan.level)):
        chosen, weights = coreset(rows, weights, plan.guide, size, stream(plan.seed), run.threads)
        rows = rows[chosen]
    elif plan.groups is not None:
        labels = nearest_labels(rows, plan.groups, run.threads)
        rows, weights = group_means(rows, labels, len(plan.groups), weights, run.threads)
    if weights is not None and not weights.all():
        rows, weights = rows[weights > 0], weights[weights > 0]
    run.cache["stage"] = Stage(run, rows, weights, plan)
    return run.cache["stage"]


def given_start(run: swarmkit.Run) -> Floats | None:
    """The centres that were handed to the run, if any."""
    problem = problem_of(run)
    starts, run.starts = run.starts, []
    return starts[0].reshape(problem.k, -1).copy() if starts else None


def seeded(run: swarmkit.Run, rng: Stream, thorough: bool) -> tuple[Plan, Floats]:
    """The first plan, and k-means++ centres from its stage: `thorough` ones if no swaps follow."""
    plan = first_plan(run)
    while (centers := stage_of(run, plan).seeds(rng, _THOROUGH if thorough else 1)) is None:
        plan = plan.in_float64()
    return plan, centers


def first_centers(run: swarmkit.Run, start: str) -> Floats:
    """Where k-means starts."""
    problem = problem_of(run)
    if (given := given_start(run)) is not None:
        return given
    if start == "random":
        return problem.space_of("box").initial(run.rng, 1).reshape(problem.k, -1)
    centers = seeded(run, stream(run.seed % 2**64), thorough=True)[1]
    run.cache.clear()
    return centers
