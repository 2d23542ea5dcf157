"""Passes over all the rows, each one an evaluation."""

import contextlib
from collections.abc import Iterator

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Floats
from swarmkit_kmeans.descent import Descent, refill
from swarmkit_kmeans.problem import problem_of

_ROUNDING = 1e-10  # by which an SSE kept up move by move may be too low
_OVERHEAD = 2e-4  # seconds that a call takes before its run begins and after it ends


@attrs.define(eq=False)
class Alternation:
    """Lloyd's scheme for any objective: its best labels, its best centres, and again."""

    labels: Array
    centers: Floats
    value: float


@attrs.define(eq=False)
class Polish:
    """A descent from given centres, which reports as it goes."""

    descent: Descent | Alternation
    passes: int = 1

    @classmethod
    def start(cls, run: swarmkit.Run, centers: Floats, hartigan: bool) -> "Polish":
        """Make the first pass."""
        problem = problem_of(run)
        run.charge()
        if not problem.is_sse:
            with reserving(run, 2):
                return cls(_assign(run, centers))
        with reserving(run, 1.5):
            descent = Descent.start(problem.data, problem.weights, centers, hartigan, run.threads)
        report(run, descent.centers, descent.sse)
        return cls(descent)

    def step(self, run: swarmkit.Run, tolerance: float) -> bool:
        """Make one more pass. False if nothing moved, or the gain was under the tolerance."""
        run.charge()
        self.passes += 1
        if isinstance(self.descent, Descent):
            return _step(run, self.descent, tolerance)
        problem = problem_of(run)
        before = self.descent
        centers = problem.criterion.centers(problem.data, before.labels, problem.k, problem.weights)
        self.descent = after = _assign(run, centers)
        slight = tolerance > 0 and before.value - after.value < tolerance * abs(after.value)
        return not slight and not np.array_equal(before.labels, after.labels)


def _step(run: swarmkit.Run, descent: Descent, tolerance: float) -> bool:
    problem = problem_of(run)
    going = descent.step(problem.data, problem.weights, run.threads, tolerance)
    if going:
        report(run, descent.centers, descent.sse + _ROUNDING * descent.exact_sse)
    elif descent.sse != descent.exact_sse:
        descent.refresh(problem.data, problem.weights, run.threads)
        report(run, descent.centers, descent.sse)
    return going


def _assign(run: swarmkit.Run, centers: Floats) -> Alternation:
    problem = problem_of(run)
    labels = problem.criterion.assign(problem.data, centers, run.threads)
    if (empty := np.bincount(labels, problem.weights, len(centers)) == 0).any():
        refill(problem.data, problem.weights, centers, empty, run.threads)
        labels = problem.criterion.assign(problem.data, centers, run.threads)
    value, violation = problem.judge(labels, centers)
    value *= run.sign
    report(run, centers, value, violation)
    return Alternation(labels, centers, value)


@contextlib.contextmanager
def reserving(run: swarmkit.Run, multiple: float) -> Iterator[None]:
    """Time a piece of work, and keep a multiple of that for the last step and the result."""
    before = run.seconds_left
    yield
    if run.budget.seconds is not None:
        run.reserve(_OVERHEAD + multiple * (before - run.seconds_left))


def report(
    run: swarmkit.Run,
    centers: Floats,
    value: float,
    violation: float = 0.0,
    trail: Floats | None = None,
) -> None:
    """Offer centres, which rounding may have left just outside the data's range."""
    problem = problem_of(run)
    inside = np.minimum(np.maximum(centers, problem.lower), problem.upper)
    run.report(inside, value, violation, trail=trail)
