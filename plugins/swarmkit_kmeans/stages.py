"""What a search runs on: all the rows where they are few, else a weighted sample of them."""

import functools
import weakref
from typing import Any

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats
from swarmkit.kernels import Stream, stream
from swarmkit.kernels.blocks import middle_row
from swarmkit.kernels.groups import group_error, group_means
from swarmkit.kernels.nearest import nearest_centers
from swarmkit.kernels.sampling import coreset, even_sample, sketch
from swarmkit.kernels.seeding import plus_plus
from swarmkit.kernels.swaps import SwapSearch
from swarmkit.kernels.table import Frame, prepare

_SMALL = 2_500_000  # rows · (features + 8) of data that is searched whole
_SAMPLE, _ROWS_A_CLUSTER, _WIDTH = 16_384, 48, 96
_GROWTH = 4
_MOST_VALUES = 2**24  # in a stage, unless the data itself has over twice as many
_WEIGHT_RANGE = 1e5  # what float32 bears

# A hybrid starts many short runs on one problem, which share its table.
_WHOLE: "weakref.WeakKeyDictionary[Any, dict[type, Frame]]" = weakref.WeakKeyDictionary()


@attrs.frozen(eq=False)
class Plan:
    """All that it takes to build a stage, so that a saved run need not hold one."""

    precise: bool = False  # float64 rather than float32
    guide: Floats | None = None  # the centres that steer the sample; None takes all the rows
    level: int = 0  # each level has four times the rows and features of the last
    seed: int = 0

    @property
    def sampled(self) -> bool:
        return self.guide is not None

    @property
    def growth(self) -> int:
        return _GROWTH**self.level


class Stage:
    """Rows and their weights, and the table that stands for them: a sketch, if they are wide."""

    def __init__(self, problem: Any, rows: Array, weights: Floats | None, plan: Plan) -> None:
        self.problem, self.rows, self.weights, self.plan = problem, rows, weights, plan
        width = _WIDTH * plan.growth
        self._fold: Any = np.asarray
        if plan.sampled and problem.is_sse and rows.shape[1] >= 2 * width:
            self._fold = functools.partial(sketch, origin=middle_row(rows), width=width)
        uneven = weights is not None and weights.max() > _WEIGHT_RANGE * weights.min()
        dtype = np.float64 if plan.precise or uneven or not problem.is_sse else np.float32
        frames = {} if plan.sampled else _WHOLE.setdefault(problem, {})
        if dtype not in frames:
            frames[dtype] = prepare(self._fold(rows), weights, dtype)
        self.frame = frames[dtype]
        blocks, features, _ = self.frame.table.blocks.shape
        self.pass_work = blocks * problem.k * (features + 4)

    @functools.cached_property
    def engine(self) -> Any:
        if self.problem.is_sse:
            return SwapSearch(self.frame.table, self.problem.k)
        from swarmkit.kernels.relocation import RelocationSearch

        criterion = self.problem.criterion
        return RelocationSearch(self.frame.table, self.problem.k, criterion.r, criterion.p)

    def inward(self, centers: Floats) -> Floats:
        """Centres in the table's coordinates."""
        return self.frame.inward(self._fold(centers))

    def inward_value(self, value: float) -> float:
        """A value of the objective in the table's units."""
        with np.errstate(all="ignore"):
            return (
                value
                / self.frame.weight_unit
                * np.power(self.frame.scale, self.problem.criterion.p)
            )

    def price(self, found: Array) -> tuple[Floats, float]:
        """The centres of what the engine found, and their exact value on the stage's rows."""
        if not self.problem.is_sse:
            criterion, centers = self.problem.criterion, self.frame.outward(found)
            labels = criterion.assign(self.rows, centers, 1)
            return centers, criterion.cost(self.rows, labels, centers, self.weights)
        labels = np.empty_like(found)
        labels[self.frame.order] = found
        centers = group_means(self.rows, labels, self.problem.k, self.weights)[0]
        return centers, group_error(self.rows, labels, centers, self.weights)

    def seeds(self, rng: Stream) -> Floats | None:
        """k-means++ centres, or None if it takes float64 to draw them."""
        places, sse = plus_plus(self.frame.table, self.problem.k, rng)
        centers = self.rows[self.frame.order[places]].astype(np.float64, copy=False)
        blurred = self.frame.value(sse) < self.frame.resolution
        return None if blurred and nearest_centers(self.rows, centers)[1].any() else centers


def sample_size(problem: Any, level: int) -> int | None:
    """The rows of a level's sample, or None where it takes them all."""
    count, features = problem.data.shape
    size = max(_SAMPLE, _ROWS_A_CLUSTER * problem.k) * _GROWTH**level
    return None if count * (features + 8) <= _SMALL or count < 2 * size else size


def fits(problem: Any, level: int) -> bool:
    """Whether a level's stage is small enough to hold."""
    count, features = problem.data.shape
    values = (sample_size(problem, level) or count) * (features + 8)
    return values <= max(_MOST_VALUES, count * features // 2)


def plan_for(run: swarmkit.Run, level: int, guide: Floats) -> Plan:
    """A fresh sample of that level."""
    if sample_size(run.problem, level) is None:
        return Plan(level=level)
    return Plan(False, guide, level, int(run.rng.integers(2**62)))


def first_plan(run: swarmkit.Run) -> Plan:
    """On large data the first sample is guided by seeds that are drawn from an even one."""
    problem: Any = run.problem
    if (size := sample_size(problem, 0)) is None:
        return Plan()
    rows = problem.data[even_sample(len(problem.data), problem.weights, size // 4, run.rng)]
    rng, guide, precise = stream(int(run.rng.integers(2**62))), None, False
    while guide is None:
        guide, precise = Stage(problem, rows, None, Plan(precise, rows)).seeds(rng), True
    return plan_for(run, 0, guide)


def stage_of(run: swarmkit.Run, plan: Plan) -> Stage:
    """The plan's stage, which the run keeps until it asks for another."""
    if "stage" in run.cache and run.cache["stage"].plan is plan:
        return run.cache["stage"]
    run.cache.pop("stage", None)
    problem: Any = run.problem
    rows, weights = problem.data, problem.weights
    if plan.guide is not None and (size := sample_size(problem, plan.level)):
        chosen, weights = coreset(rows, weights, plan.guide, size, stream(plan.seed), run.threads)
        rows = rows[chosen]
    elif weights is not None and not weights.all():
        rows, weights = rows[weights > 0], weights[weights > 0]
    run.cache["stage"] = Stage(problem, rows, weights, plan)
    return run.cache["stage"]


def given_start(run: swarmkit.Run) -> Floats | None:
    """The centres that were handed to the run, if any."""
    problem: Any = run.problem
    starts, run.starts = run.starts, []
    return starts[0].reshape(problem.k, -1).copy() if starts else None


def seeded(run: swarmkit.Run, plan: Plan, rng: Stream) -> tuple[Plan, Floats]:
    """k-means++ centres from the plan's stage, and the plan: turned to float64, if they need it."""
    centers = stage_of(run, plan).seeds(rng)
    if centers is None:
        return seeded(run, attrs.evolve(plan, precise=True), rng)
    return plan, centers


def first_centers(run: swarmkit.Run, start: str) -> Floats:
    """Where k-means starts."""
    problem: Any = run.problem
    if (given := given_start(run)) is not None:
        return given
    if start == "random":
        return problem.sample(problem.space, run.rng, 1).reshape(problem.k, -1)
    centers = seeded(run, first_plan(run), stream(run.seed % 2**64))[1]
    run.cache.clear()
    return centers
