"""What a search runs on: all the rows where they are few, else a weighted sample of them."""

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
from swarmkit.kernels.table import Frame, prepare

_SMALL = 4_000_000  # rows · (features + 8) of data that is searched whole
_SAMPLE, _ROWS_A_CLUSTER, _WIDTH = 16_384, 48, 96
_GROWTH = 4
_MOST_VALUES = 2**24  # in a sample, unless the data itself has over twice as many
_WEIGHT_RANGE = 1e5  # what float32 bears


@attrs.frozen(eq=False)
class Plan:
    """All that it takes to build a stage, so that a saved run need not hold one."""

    level: int = 0  # each level has four times the rows and features of the last
    guide: Floats | None = None  # the centres that steer the sample; None takes all the rows
    seed: int = 0
    precise: bool = False  # float64 rather than float32


@attrs.frozen(eq=False)
class Stage:
    """Rows and their weights, and the table that stands for them."""

    rows: Array
    weights: Floats | None
    frame: Frame
    folded_about: Floats | None  # the origin of the sketch, if the table is one

    def inward(self, centers: Floats) -> Floats:
        """Centres in the table's coordinates."""
        if self.folded_about is not None:
            centers = sketch(centers, self.folded_about, len(self.frame.origin))
        return self.frame.inward(centers)

    def means(self, labels: Array, k: int) -> tuple[Floats, float]:
        """The exact means and SSE of a partition of the table."""
        ordered = np.empty_like(labels)
        ordered[self.frame.order] = labels
        centers = group_means(self.rows, ordered, k, self.weights)[0]
        return centers, group_error(self.rows, ordered, centers, self.weights)

    def seeds(self, k: int, rng: Stream) -> Floats | None:
        """k-means++ centres, or None if it takes float64 to tell them."""
        places, sse = plus_plus(self.frame.table, k, rng)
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


def first_plan(run: swarmkit.Run, start: Floats | None) -> Plan:
    """On large data the sample needs a guide: the start, or seeds drawn from an even sample."""
    problem: Any = run.problem
    precise = not problem.is_sse
    if (size := sample_size(problem, 0)) is None:
        return Plan(precise=precise)
    if start is None:
        rows = problem.data[even_sample(len(problem.data), problem.weights, size // 2, run.rng)]
        rng = stream(draw_seed(run))
        start = _stage(rows, None, _WIDTH, precise).seeds(problem.k, rng)
        if start is None:
            start = _stage(rows, None, _WIDTH, True).seeds(problem.k, rng)
    return Plan(0, start, draw_seed(run), precise)


def draw_seed(run: swarmkit.Run) -> int:
    return int(run.rng.integers(2**62))


def build(run: swarmkit.Run, plan: Plan) -> Stage:
    problem: Any = run.problem
    rows, weights, width = problem.data, problem.weights, problem.data.shape[1]
    if plan.guide is not None:
        size = sample_size(problem, plan.level)
        assert size is not None
        chosen, weights = coreset(rows, weights, plan.guide, size, stream(plan.seed), run.threads)
        rows = rows[chosen]
        width = _WIDTH * _GROWTH**plan.level if problem.is_sse else width
    elif weights is not None and not weights.all():
        rows, weights = rows[weights > 0], weights[weights > 0]
    return _stage(rows, weights, width, plan.precise)


def _stage(rows: Array, weights: Floats | None, width: int, precise: bool) -> Stage:
    uneven = weights is not None and weights.max() > _WEIGHT_RANGE * weights.min()
    dtype = np.float64 if precise or uneven else np.float32
    if rows.shape[1] < 2 * width:
        return Stage(rows, weights, prepare(rows, weights, dtype), None)
    origin = middle_row(rows)
    return Stage(rows, weights, prepare(sketch(rows, origin, width), weights, dtype), origin)


def given_start(run: swarmkit.Run) -> Floats | None:
    """The centres that were handed to the run, if any."""
    problem: Any = run.problem
    starts, run.starts = run.starts, []
    return starts[0].reshape(problem.k, -1).copy() if starts else None


def seeded(run: swarmkit.Run, plan: Plan, rng: Stream) -> tuple[Plan, Stage, Floats]:
    """A stage and k-means++ centres on it, with the plan turned to float64 if they need that."""
    problem: Any = run.problem
    stage = build(run, plan)
    centers = stage.seeds(problem.k, rng)
    if centers is None:
        return seeded(run, attrs.evolve(plan, precise=True), rng)
    return plan, stage, centers


def first_centers(run: swarmkit.Run, start: str) -> Floats:
    """Where k-means starts."""
    problem: Any = run.problem
    if (given := given_start(run)) is not None:
        return given
    if start == "random":
        return problem.sample_centers(run.rng, 1).reshape(problem.k, -1)
    return seeded(run, first_plan(run, None), stream(run.seed % 2**64))[2]
