"""The evaluations that runs take to come within given errors of a known optimum.

The measures are those of COCO (Hansen et al. 2021): expected running time, and the empirical
cumulative distribution (ECDF) of running times over many targets.
"""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from swarmkit.core.arrays import Floats, Integers
from swarmkit.core.problem import Problem

if TYPE_CHECKING:
    from swarmkit.studies.records import Record

TARGETS = 51
_MULTIPLES = np.logspace(10, 0, TARGETS)  # of the tolerance; with 1e-8, COCO's targets


class Goal(NamedTuple):
    """A run succeeds with a feasible value whose error is at most `tolerance`."""

    optimum: float
    tolerance: float
    sign: float  # −1 where the problem is maximised

    @staticmethod
    def of(problem: Problem) -> "Goal | None":
        if problem.optimum is None:
            return None
        return Goal(problem.optimum, problem.tolerance, -1.0 if problem.maximize else 1.0)

    def errors(self, values: Floats) -> Floats:
        """How much worse than the optimum some values are; negative for a better one."""
        return self.sign * (values - self.optimum)

    def first_hits(self, values: Floats) -> Integers:
        """For each target, hardest last, the first of ever better values to reach it, by index."""
        return np.searchsorted(-self.errors(values), -self.tolerance * _MULTIPLES)

    def running_times(self, run: "Record") -> Floats:
        """The evaluations after which a run had reached each target; infinite if it never did."""
        hits = self.first_hits(np.array(run.curve.values))
        return np.array([*run.curve.evaluations, math.inf])[hits]


def expected_running_time(times: Floats, spent: Floats) -> Floats:
    """The evaluations of all runs until each succeeded or ended, over the number of successes.

    Runs lie along the last axis. It is infinite where none succeeded.
    """
    successes = np.isfinite(times).sum(axis=-1)
    total = np.nansum(np.where(np.isfinite(times), times, spent), axis=-1)
    return np.where(successes > 0, total / np.maximum(successes, 1), math.inf)
