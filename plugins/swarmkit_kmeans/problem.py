"""A run's problem as `choose_space` has admitted it, for the type checker."""

from typing import cast

import swarmkit


class ProblemWithK(swarmkit.ClusteringProblem):
    """A clustering whose number of clusters is given."""

    k: int


def problem_of(run: swarmkit.Run) -> ProblemWithK:
    return cast(ProblemWithK, run.problem)
