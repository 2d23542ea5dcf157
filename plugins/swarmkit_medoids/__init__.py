"""The search for k medoids."""

from typing import Any, ClassVar

import attrs

import swarmkit


@attrs.frozen
class KMedoids(swarmkit.ClusterSearch):
    """k-medoids by iterated local search: swap a medoid for a row, and let those near it settle.

    The swap is the best of a few rows, by FasterPAM's evaluation (Schubert and Rousseeuw 2021), or
    a random one. In the descent each medoid whose cluster has changed tries the rows nearest to it.
    A worse outcome is kept by Metropolis' rule, and FasterPAM itself ends the search. Large data is
    searched on a weighted sample, and the medoids are then refined on all rows. It lowers the sum
    of dissimilarities; under another objective it keeps the best that it meets.
    """

    spaces: ClassVar[tuple[str, ...]] = ("medoids",)
    modules = ("swarmkit_medoids.search",)

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        problem = swarmkit.ClusteringProblem.require(problem, coordinates=False)
        if not problem.has_medoids:
            raise swarmkit.Unsuitable("needs medoids=True")
        if problem.constraints:
            raise swarmkit.Unsuitable("cannot honour sizes, links or capacities")
        return super().choose_space(problem)

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_medoids.search import advance

        advance(run, self.effort)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"kmedoids": KMedoids}
