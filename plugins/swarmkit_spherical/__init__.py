"""Centres under a metric whose rows can be embedded in space, as directions and places can."""

import math
from typing import Any, ClassVar

import attrs
import numpy as np

import swarmkit
from swarmkit import Array, Run

_SEARCH_SHARE = 0.8  # of a budget; the passes under the true metric get the rest
_SETTLED = 1e-6  # a pass that gains less than this share is the last


@attrs.define
class Descent:
    labels: Array
    value: float = math.inf


@attrs.frozen
class SphericalKMeans(swarmkit.ClusterSearch):
    """k-means under cosine or haversine: `swap` on the unit sphere, then passes under the metric.

    After Dhillon and Modha (2001), Concept decompositions for large sparse text data using
    clustering, whose passes these are. It serves any metric that has centres; one that offers no
    `embedding` is first searched as SSE.
    """

    honours_constraints: ClassVar[bool] = False

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        if not swarmkit.ClusteringProblem.require(problem).metric:
            raise swarmkit.Unsuitable("needs a metric such as cosine")
        return super().choose_space(problem)

    def advance(self, run: Run[Descent]) -> None:
        """One pass: the best centres for the labels, and the best labels for those."""
        problem = swarmkit.ClusteringProblem.require(run.problem)
        if run.state is None or run.starts:
            run.state = Descent(self._search(run, problem))
        centers = problem.decode(run.state.labels, "labels").centers
        labels = problem.assign(centers, run.threads)
        value, violation = problem.judge(labels, centers)
        run.charge()
        run.report(centers, value, violation)
        if violation:  # a cluster has lost its rows, which labels do not allow
            run.report(run.state.labels, *problem.judge(run.state.labels, centers), "labels")
        is_settled = value >= run.state.value * (1 - _SETTLED)
        if violation or is_settled or np.array_equal(labels, run.state.labels):
            run.finish()
        run.state = Descent(labels, value)

    def _search(self, run: Run[Descent], problem: swarmkit.ClusteringProblem) -> Array:
        """The labels that `swap` finds for the embedded rows."""
        assert problem.k is not None
        embedding = problem.pairs.metric.embedding(problem.rows)
        points, objective = embedding or (problem.data, swarmkit.Minkowski())
        init, limits = None, run.share(_SEARCH_SHARE)
        if run.starts:
            labels, run.starts = problem.decode(run.starts[-1], "box").labels, []
            init = objective.centers(points, labels, problem.k, problem.weights)
            if run.remaining == 1:
                return labels
        found = swarmkit.solve(
            swarmkit.ClusteringProblem(points, problem.k, objective, problem.weights, init),
            swarmkit.optimizer("swap", effort=self.effort),
            seed=run.rng,
            max_evaluations=limits.evaluations and max(limits.evaluations - 1, 1),
            max_seconds=limits.seconds or None,
            threads=run.threads,
        )
        assert isinstance(found, swarmkit.ClusterResult)
        run.charge(min(found.evaluations, run.remaining - 1) if run.remaining else 0)
        return found.labels


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"spherical_kmeans": SphericalKMeans}
