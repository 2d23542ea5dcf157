"""k-means under size limits and links."""

from typing import Any

import attrs

import swarmkit
from swarmkit import parameter


@attrs.frozen
class ConstrainedKMeans(swarmkit.Optimizer):
    """k-means that keeps to size limits and links, by an exact assignment and feasible swaps.

    Bradley, Bennett and Demiriz (2000), Constrained k-means clustering, for the assignment as a
    minimum-cost flow. Departures: it starts from the best unconstrained centres; linked rows move
    as units; a descent ends with exact moves and swaps, and is repeated with centres moved at
    random. It serves every Minkowski objective. Under another it descends on SSE, and keeps the
    best that it meets.
    """

    effort: float = parameter(
        1.0, "how long to search when no limit is given: twice this, about twice as long", above=0
    )

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        problem = swarmkit.ClusteringProblem.require(problem)
        if problem.metric or len(problem.fixed) or problem.constraints.capacity is not None:
            raise swarmkit.Unsuitable("cannot honour a metric, fixed centres or capacities")
        rows, k = len(problem.data), problem.k or 1
        swarmkit.require_memory(
            k * (12 * rows + 40 * k),
            f"the costs of {rows:,} rows in {k:,} clusters",
            "split the rows into parts first",
        )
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
