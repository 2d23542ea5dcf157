"""k-means and k-medoids under constraints."""

from typing import Any, ClassVar

import attrs

import swarmkit
from swarmkit import parameter


@attrs.frozen
class ConstrainedKMeans(swarmkit.Optimizer):
    """k-means or k-medoids that keeps to sizes, capacities, links and fixed centres.

    Bradley, Bennett and Demiriz (2000), Constrained k-means clustering, for the assignment as a
    minimum-cost flow. Departures: it starts from the best unconstrained centres; linked rows move
    as units; a descent ends with exact moves and swaps, and is repeated with centres moved at
    random. Under capacities the flow is a relaxation, which annealing makes whole. It serves every
    Minkowski objective and metric. Under another objective it descends on SSE or the metric, and
    keeps the best that it meets.
    """

    spaces: ClassVar[tuple[str, ...]] = ("medoids", "box")

    effort: float = parameter(
        1.0, "how long to search when no limit is given: twice this, about twice as long", above=0
    )

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        problem = swarmkit.ClusteringProblem.require(problem, coordinates=False)
        rows, k = len(problem.rows), problem.k or 1
        per_pair = 12 if problem.constraints.capacity is None else 36
        swarmkit.require_memory(
            k * (per_pair * rows + 40 * k),
            f"the costs of {rows:,} rows in {k:,} clusters",
            "split the rows into parts first",
        )
        if problem.rows.are_sparse and not problem.has_medoids:  # which offer no box
            return problem.space_of("labels")
        return super().choose_space(problem)

    def default_evaluations(self, problem: swarmkit.Problem, space: swarmkit.Space) -> None:
        return None

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_constrained.search import advance

        advance(run, self.effort)

    def receive(self, run: swarmkit.Run, newcomer: swarmkit.Population) -> None:
        run.starts = [newcomer.x[0].copy()]


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"constrained_kmeans": ConstrainedKMeans}
