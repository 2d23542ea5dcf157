"""Which stand-in for the data a search runs on: how many rows, and how many features."""

import attrs

import swarmkit
from swarmkit import Floats
from swarmkit.kernels.vectors.blocks import block_count
from swarmkit.kernels.vectors.simd import LANES
from swarmkit_kmeans.problem import ProblemWithK, problem_of

_SHARE = 8  # the first sample has one row in this many, within the next four bounds
_FEWEST_ROWS, _SAMPLE = 512, 16_384
_ROWS_A_CLUSTER, _MOST_A_CLUSTER = 48, 500
_SMALL = 2_500_000  # rows · (features + 8) of data that is searched whole if that share is too few
_SPARE_AXES, _MOST_AXES = 16, 96
_GROWTH = 4
_MOST_VALUES = 2**24  # in a stage, unless the data itself has over twice as many


@attrs.frozen(eq=False)
class Plan:
    """All that it takes to build a stage, so that a saved run need not hold one."""

    level: int = 0  # each level has four times the rows of the last
    width: int | None = None  # the number of principal axes; None takes the features themselves
    guide: Floats | None = None  # the centres that steer the sample; None takes all the rows
    seed: int = 0
    groups: Floats | None = None  # centres, the means of whose rows take the place of the rows
    precise: bool = False  # float64 rather than float32

    @property
    def sampled(self) -> bool:
        return self.guide is not None

    @property
    def rough(self) -> bool:
        """Whether the stage only stands in for the data."""
        return self.sampled or self.width is not None or self.groups is not None

    @property
    def growth(self) -> int:
        """Four for each level past those that a run with no limit reaches."""
        return _GROWTH ** max(self.level - 1, 0)

    def in_float64(self) -> "Plan":
        return attrs.evolve(self, width=None, precise=True)


def axis_count(problem: ProblemWithK, level: int) -> int | None:
    """The axes that a level's rows are projected on, or None where that would save little."""
    width = min(block_count(problem.k + _SPARE_AXES) * LANES, _MOST_AXES) * Plan(level).growth
    euclidean = isinstance(problem.criterion, swarmkit.Minkowski) and problem.criterion.r == 2
    return width if euclidean and min(problem.data.shape) >= 2 * width else None


def sample_size(problem: ProblemWithK, level: int) -> int | None:
    """The rows of a level's sample, or None where it takes them all."""
    count, features = problem.data.shape
    fewest = max(_FEWEST_ROWS, _ROWS_A_CLUSTER * problem.k)
    most = min(_SAMPLE, _MOST_A_CLUSTER * problem.k)
    size = max(min(count // _SHARE, most), fewest) * _GROWTH**level
    small = level == 0 and count * ((axis_count(problem, level) or features) + 8) <= _SMALL
    return size if count >= (_SHARE if small else 2.5) * size else None


def is_pilot(problem: ProblemWithK, plan: Plan) -> bool:
    """Whether the plan is of a first sample so small that a larger stage may follow."""
    return plan.sampled and plan.level == 0 and (sample_size(problem, 0) or 0) < _SAMPLE


def fits(problem: ProblemWithK, level: int) -> bool:
    """Whether a level's stage is small enough to hold."""
    count, features = problem.data.shape
    size = sample_size(problem, level)
    values = (
        size * (features + 8) if size else count * ((axis_count(problem, level) or features) + 8)
    )
    return values <= max(_MOST_VALUES, count * features // 2)


def plan_for(run: swarmkit.Run, level: int, guide: Floats) -> Plan:
    """A fresh stage of that level."""
    width = axis_count(problem_of(run), level)
    if sample_size(problem_of(run), level) is None:
        return Plan(level, width)
    return Plan(level, width, guide, int(run.rng.integers(2**62)))
