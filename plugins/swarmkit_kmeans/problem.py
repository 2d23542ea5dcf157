"""A run's problem as `choose_space` has admitted it, and what every search does with it."""

import contextlib
from collections.abc import Iterator
from typing import cast

import numpy as np

import swarmkit
from swarmkit import Floats
from swarmkit_kmeans.clustering import Data

OVERHEAD = 2e-4  # seconds that a call takes before its run begins and after it ends


class ProblemWithK(swarmkit.ClusteringProblem):
    """A clustering whose number of clusters is given."""

    k: int


def problem_of(run: swarmkit.Run) -> ProblemWithK:
    return cast(ProblemWithK, run.problem)


def data_of(run: swarmkit.Run) -> Data:
    return Data(problem_of(run).data, problem_of(run).weights, run.threads)


def given_start(run: swarmkit.Run) -> Floats | None:
    """The centres that were handed to the run, if any."""
    starts, run.starts = run.starts, []
    return starts[0].reshape(problem_of(run).k, -1).copy() if starts else None


def random_start(run: swarmkit.Run) -> Floats:
    """k distinct rows."""
    return run.sample(1).reshape(problem_of(run).k, -1)


@contextlib.contextmanager
def reserving(run: swarmkit.Run, multiple: float) -> Iterator[None]:
    """Time a piece of work, and keep a multiple of that for the last step and the result."""
    before = run.seconds_left
    yield
    if run.budget.seconds is not None:
        run.reserve(OVERHEAD + multiple * (before - run.seconds_left))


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
