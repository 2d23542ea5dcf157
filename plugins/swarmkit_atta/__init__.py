"""Adaptive time-dependent transporter ants."""

from typing import Any, ClassVar

import attrs
import numpy as np

import swarmkit
from swarmkit import parameter

_FRAGMENTS = 4  # for each cluster, where the ants made fewer piles than k


@attrs.frozen
class TransporterAnts(swarmkit.Partitioner):
    """ATTA-C: ants sort the rows into piles on a grid, and so find the number of clusters.

    Handl, Knowles and Dorigo (2006), Ant-based clustering and topographic mapping; Ghosh, Halder,
    Kothari and Ghosh (2008), section 4.3, whose drop probability 1/f⁴ is a misprint for f⁴.
    Departures: the default dissimilarity is Euclidean where there are at most three features or
    plainly separate groups, and otherwise the cosine of standardised rows; small tables get fewer
    ants; equal rows share a label. Given k, piles are joined by Ward's rule, after being broken up
    if there are too few.
    """

    finds_k: ClassVar[bool] = True
    bytes_per_pair: ClassVar[int] = 8

    dissimilarity: str = parameter(
        "auto", "how rows are compared", choices=("auto", "cosine", "euclidean")
    )
    ants: int = parameter(10, "ants on the grid, up to one for every five rows", at_least=1)
    memory: int = parameter(10, "recent drops that an ant remembers", at_least=1, at_most=1000)
    moves: int | None = parameter(
        None, "moves by all ants; by default 2000 a row, and a million at least", at_least=20
    )

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        if getattr(problem, "weights", None) is not None:
            raise swarmkit.Unsuitable("cannot honour sample_weight")
        return super().choose_space(problem)

    def partition(self, run: swarmkit.Run) -> swarmkit.Array:
        from swarmkit_atta.dissimilarity import directions, pairwise, suits_euclidean
        from swarmkit_atta.retrieval import find_piles, merge_piles
        from swarmkit_atta.sorting import sort_rows

        problem = run.problem
        assert isinstance(problem, swarmkit.ClusteringProblem)
        points, count, k = problem.data.astype(np.float64), len(problem.data), problem.k
        distinct, firsts, copies = np.unique(points, True, True, axis=0)
        if len(distinct) == 1 or k == 1:
            return np.zeros(count, np.int32)
        metric = "euclidean"
        if self.dissimilarity == "cosine" or (
            self.dissimilarity == "auto" and not suits_euclidean(distinct)
        ):
            points, metric = directions(points), "sqeuclidean"
        ants, moves = min(self.ants, max(count // 5, 1)), self.moves or max(2000 * count, 10**6)
        grid = sort_rows(pairwise(points, metric, run.threads), ants, self.memory, moves, run.rng)
        originals = firsts[copies.ravel()]
        piles = find_piles(*grid, originals, fewest=1)
        if k is None:
            return piles
        if piles.max() + 1 < k:
            piles = find_piles(*grid, originals, fewest=_FRAGMENTS * k)
        return merge_piles(points, piles, k)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"atta_c": TransporterAnts}
