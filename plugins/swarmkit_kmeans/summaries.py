"""What a swap search runs on: all the rows, a weighted sample, or the means of groups of rows.

Wide rows are projected on their principal axes as well.
"""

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
from swarmkit.kernels.seeding import further_seeds, plus_plus
from swarmkit.kernels.table import ScaledTable, prepare
from swarmkit.kernels.vectors.blocks import block_count
from swarmkit.kernels.vectors.simd import LANES
from swarmkit_kmeans import tuning
from swarmkit_kmeans.clustering import filled_labels
from swarmkit_kmeans.problem import ProblemWithK, problem_of

if TYPE_CHECKING:
    from swarmkit_kmeans.relocation import RelocationSearch
    from swarmkit_kmeans.swaps import SwapSearch

_WEIGHT_RANGE, _RESOLUTION = 1e5, 1e-7  # the limits of float32

# A hybrid starts many short runs on one problem, which share the table of all its rows.
_Prepared = tuple[Projection | None, Array, ScaledTable]
_WHOLE = weakref.WeakKeyDictionary[ProblemWithK, dict[tuple[type, int | None], _Prepared]]()


@attrs.frozen(eq=False)
class Plan:
    """All that it takes to build a summary, so that a saved run need not hold one."""

    level: int = 0  # each level has four times the rows of the last
    axes: int | None = None  # how many principal axes; None takes the features themselves
    guide: Floats | None = None  # the centres that steer the sample; None takes all the rows
    seed: int = 0
    groups: Floats | None = None  # centres, the means of whose rows take the place of the rows
    precise: bool = False  # float64 rather than float32

    @classmethod
    def of(cls, run: swarmkit.Run, level: int, guide: Floats) -> "Plan":
        """A fresh summary of that level."""
        axes = axis_count(problem_of(run), level)
        if sample_size(problem_of(run), level) is None:
            return cls(level, axes)
        return cls(level, axes, guide, int(run.rng.integers(2**62)))

    @property
    def sampled(self) -> bool:
        return self.guide is not None

    @property
    def all_rows(self) -> bool:
        return not self.sampled and self.groups is None

    @property
    def exact(self) -> bool:
        """Whether the summary is the data itself."""
        return self.all_rows and self.axes is None

    @property
    def growth(self) -> int:
        """Four for each level past those that a run with no limit reaches."""
        return tuning.LEVEL_GROWTH ** max(self.level - 1, 0)

    def in_float64(self) -> "Plan":
        return attrs.evolve(self, axes=None, precise=True)


def axis_count(problem: ProblemWithK, level: int) -> int | None:
    """The axes that a level's rows are projected on, or None where that would save little."""
    axes = min(block_count(problem.k + tuning.SPARE_AXES) * LANES, tuning.MOST_AXES)
    axes *= Plan(level).growth
    euclidean = isinstance(problem.criterion, swarmkit.Minkowski) and problem.criterion.r == 2
    saved = min(problem.data.shape) - axes
    return axes if euclidean and saved >= max(axes, tuning.LEAST_SAVED_FEATURES) else None


def sample_size(problem: ProblemWithK, level: int) -> int | None:
    """The rows of a level's sample, or None where it takes them all."""
    count, features = problem.data.shape
    fewest = max(tuning.FEWEST_ROWS, tuning.FEWEST_PER_CLUSTER * problem.k)
    most = min(tuning.MOST_ROWS, tuning.MOST_PER_CLUSTER * problem.k)
    size = max(min(count // tuning.SAMPLE_RATIO, most), fewest) * tuning.LEVEL_GROWTH**level
    values = count * ((axis_count(problem, level) or features) + 8)
    small = level == 0 and values <= tuning.SMALL_VALUES
    return size if count >= (tuning.SAMPLE_RATIO if small else 2.5) * size else None


def fits(problem: ProblemWithK, level: int) -> bool:
    """Whether a level's summary is small enough to hold."""
    count, features = problem.data.shape
    size = sample_size(problem, level)
    width = features if size else axis_count(problem, level) or features
    return (size or count) * (width + 8) <= max(tuning.MOST_VALUES, count * features // 2)


class Summary:
    """Rows and their weights; `points`, their projection if there is one; and a table of those."""

    def __init__(self, run: swarmkit.Run, rows: Array, weights: Floats | None, plan: Plan) -> None:
        problem = problem_of(run)
        self.problem, self.rows, self.weights, self.plan = problem, rows, weights, plan
        self._threads = run.threads
        self._norm = cast(swarmkit.Minkowski, problem.criterion)  # no other is searched for
        uneven = weights is not None and weights.max() > _WEIGHT_RANGE * weights.min()
        dtype = np.float64 if plan.precise or uneven or not problem.is_sse else np.float32
        prepared = _WHOLE.setdefault(problem, {}) if plan.all_rows else {}
        if (dtype, plan.axes) not in prepared:
            projection = None
            if plan.axes:
                extent = float((problem.upper - problem.lower).max())
                projection = Projection.fit(rows, plan.axes, extent, run.threads)
                rows = projection.project(rows, run.threads)
            prepared[dtype, plan.axes] = projection, rows, prepare(rows, weights, dtype)
        self._projection, self.points, self._scaled = prepared[dtype, plan.axes]
        rounded = dtype == np.float32 or plan.axes is not None
        # A lower SSE than this is lost in the rounding.
        self.least_sse = _RESOLUTION * self._scaled.total_sse if rounded else -1.0
        blocks, features, _ = self._scaled.table.blocks.shape
        self.pass_work = blocks * problem.k * (features + 4)

    @property
    def follow_up(self) -> float:
        """From 0 to 1, the share of its usual work that a search of a larger summary would get.

        Only a first sample has one, and it fades as that nears its greatest size.
        """
        if not self.plan.sampled or self.plan.level:
            return 0.0
        return min(max(2 - 2 * (sample_size(self.problem, 0) or 0) / tuning.MOST_ROWS, 0), 1)

    @functools.cached_property
    def engine(self) -> "SwapSearch | RelocationSearch":
        if self.problem.is_sse:
            from swarmkit_kmeans.swaps import SwapSearch

            return SwapSearch(self._scaled.table, self.problem.k)
        from swarmkit_kmeans.relocation import RelocationSearch

        return RelocationSearch(self._scaled.table, self.problem.k, self._norm.r, self._norm.p)

    def encode(self, centers: Floats) -> Array:
        """Centres as the engine takes them: labels for the SSE, else in the table's coordinates."""
        if not self.problem.is_sse:
            return self._scaled.to_table(self._projected(centers))
        found = filled_labels(self.points, None, self._projected(centers).copy(), self._threads)
        labels = np.full(len(self._scaled.table.weights), -1, np.int32)
        labels[: len(found)] = found[self._scaled.order]
        return labels

    def evaluate(self, found: Array) -> tuple[Floats, float]:
        """The centres of what the engine found, and their exact value on the summary's rows."""
        if self.problem.is_sse:
            labels = np.empty_like(found)
            labels[self._scaled.order] = found
            centers = group_means(self.rows, labels, self.problem.k, self.weights, self._threads)[0]
            return centers, group_error(self.rows, labels, centers, self.weights, self._threads)
        centers = self._scaled.from_table(found)
        if self._projection:
            centers = self._projection.restore(centers)
        labels = self._norm.assign(self.rows, centers, self._threads)
        return centers, self._norm.cost(self.rows, labels, centers, self.weights)

    def table_value(self, value: float) -> float:
        """A value of the objective in the table's units."""
        with np.errstate(all="ignore"):
            return value / self._scaled.weight_unit * np.power(self._scaled.scale, self._norm.p)

    def seeds(self, rng: Stream, rounds: int) -> Floats | None:
        """k-means++ centres, or None if it takes float64 to draw them."""
        positions, sse = plus_plus(self._scaled.table, self.problem.k, rng, rounds)
        centers = self.rows[self._scaled.order[positions]].astype(np.float64, copy=False)
        blurred = self._scaled.user_sse(sse) <= self.least_sse
        return None if blurred and nearest_centers(self.rows, centers)[1].any() else centers

    def groups(self, centers: Floats, sse: float, rng: Stream) -> Floats | None:
        """Centres for the distinct groups that these clusters consist of, unless each is one."""
        k, scaled = len(centers), self._scaled
        gain = sse * max(tuning.GROUP_GAIN / k, tuning.GROUP_ROWS / len(self.rows))
        given, least = scaled.to_table(self._projected(centers)), float(self.table_value(gain))
        positions = further_seeds(scaled.table, given, 3 * k + 64, least, rng)
        return np.vstack([centers, self.rows[scaled.order[positions]]]) if len(positions) else None

    def _projected(self, centers: Floats) -> Floats:
        return self._projection.project(centers) if self._projection else centers


def summary_of(run: swarmkit.Run, plan: Plan) -> Summary:
    """The plan's summary, which the run keeps until it asks for another."""
    if "summary" in run.cache and run.cache["summary"].plan is plan:
        return run.cache["summary"]
    run.cache.pop("summary", None)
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
    run.cache["summary"] = Summary(run, rows, weights, plan)
    return run.cache["summary"]


SEEDING_PASSES = 3
"""The most evaluations that `seeded` takes: a guide, the sample that it steers, and the seeds."""


def seeded(run: swarmkit.Run, rng: Stream, rounds: int) -> tuple[Plan, Floats]:
    """The first plan, and k-means++ centres from its summary, each the best of 4 × `rounds`."""
    problem = problem_of(run)
    plan = Plan(0, axis_count(problem, 0))
    if size := sample_size(problem, 0):
        rows = problem.data[even_sample(len(problem.data), problem.weights, size // 4, run.rng)]
        plan = attrs.evolve(plan, guide=rows)
        while (guide := Summary(run, rows, None, plan).seeds(rng, 1)) is None:
            plan = plan.in_float64()
        plan = Plan.of(run, 0, guide)
    while (centers := summary_of(run, plan).seeds(rng, rounds)) is None:
        plan = plan.in_float64()
    run.charge(SEEDING_PASSES if size else 1)
    return plan, centers
