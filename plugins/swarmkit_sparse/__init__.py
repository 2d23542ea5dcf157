"""k-means on sparse rows, such as the TF-IDF of documents."""

from typing import Any, ClassVar

import attrs

import swarmkit
from swarmkit import parameter


@attrs.frozen
class SparseKMeans(swarmkit.Optimizer):
    """k-means on sparse rows, under SSE or cosine: Hartigan's moves, as clusters come and go.

    After Fritzke (2020), Breathing k-means, and for cosine the first variation of Dhillon, Guan and
    Kogan (2002). Departures: a new cluster starts as one row, or as the rows that share a feature
    which the centres explain badly; and clusters are merged by Ward's rule, not removed.
    """

    spaces: ClassVar[tuple[str, ...]] = ("labels",)
    honours_constraints: ClassVar[bool] = False
    modules = ("swarmkit_sparse.search",)

    effort: float = parameter(
        1.0, "how long to search when no limit is given: twice this, about twice as long", above=0
    )

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        problem = swarmkit.ClusteringProblem.require(problem, coordinates=False)
        if not problem.rows.are_sparse or problem.has_medoids:
            raise swarmkit.Unsuitable("needs sparse rows, with means for centres")
        return super().choose_space(problem)

    def default_evaluations(self, problem: swarmkit.Problem, space: swarmkit.Space) -> None:
        return None

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_sparse.search import advance

        advance(run, self.effort)

    def members(self, run: swarmkit.Run) -> None:
        return None

    def receive(self, run: swarmkit.Run, newcomer: swarmkit.Population) -> None:
        run.start_from_if_best(newcomer)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"sparse_kmeans": SparseKMeans}
