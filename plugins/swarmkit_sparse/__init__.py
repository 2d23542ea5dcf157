"""k-means on sparse rows, such as the TF-IDF of documents."""

from typing import Any, ClassVar

import attrs

import swarmkit


@attrs.frozen
class SparseKMeans(swarmkit.ClusterSearch):
    """k-means on sparse rows, under SSE or cosine: Hartigan's moves, as clusters come and go.

    After Fritzke (2020), Breathing k-means, and for cosine the first variation of Dhillon, Guan and
    Kogan (2002). Departures: a new cluster starts as one row, or as the rows that share a feature
    which the centres explain badly; and clusters are merged by Ward's rule, not removed.
    """

    spaces: ClassVar[tuple[str, ...]] = ("labels",)
    honours_constraints: ClassVar[bool] = False
    modules = ("swarmkit_sparse.search",)

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        problem = swarmkit.ClusteringProblem.require(problem, coordinates=False)
        if not problem.rows.are_sparse or problem.has_medoids:
            raise swarmkit.Unsuitable("needs sparse rows, with means for centres")
        return super().choose_space(problem)

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_sparse.search import advance

        advance(run, self.effort)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"sparse_kmeans": SparseKMeans}
