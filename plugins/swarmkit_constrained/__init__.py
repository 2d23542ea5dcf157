"""k-means and k-medoids under constraints.

`search` repeats descents from `starts`. A descent alternates the best `centers` with an
`assignment`: a flow (`transport`) for free rows, `links` for the others, and last an `exchange` of
single units. Under capacities, `packing` and `annealing` make the assignment.
"""

from typing import Any, ClassVar

import attrs

import swarmkit


@attrs.frozen
class ConstrainedKMeans(swarmkit.ClusterSearch):
    """k-means or k-medoids that keeps to sizes, capacities, links and fixed centres.

    Bradley, Bennett and Demiriz (2000), Constrained k-means clustering, for the assignment as a
    minimum-cost flow. Departures: it starts from the best unconstrained centres; linked rows move
    as units; a descent ends with exact moves and swaps, and is repeated with centres moved at
    random. Under capacities the flow is a relaxation, which annealing makes whole. It serves every
    Minkowski objective and metric. Under another objective it descends on SSE or the metric, and
    keeps the best that it meets.
    """

    spaces: ClassVar[tuple[str, ...]] = ("medoids", "box")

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

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_constrained.search import advance

        advance(run, self.effort)

    def receive(self, run: swarmkit.Run, newcomer: swarmkit.Population) -> None:
        run.starts = [newcomer.x[0].copy()]


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"constrained_kmeans": ConstrainedKMeans}
