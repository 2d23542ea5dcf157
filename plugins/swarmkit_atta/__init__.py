"""Adaptive time-dependent transporter ants."""

import math
from typing import Any, ClassVar

import attrs
import numpy as np

import swarmkit
from swarmkit import parameter

_FEWEST_ITEMS = 100  # on a smaller grid, piles cannot lie beyond each other's neighbourhood


@attrs.frozen
class TransporterAnts(swarmkit.Partitioner):
    """ATTA-C: ants sort the rows into piles on a grid, and so find the number of clusters.

    Handl, Knowles and Dorigo (2006), Ant-based clustering and topographic mapping; Ghosh, Halder,
    Kothari and Ghosh (2008), section 4.3, whose drop probability 1/f⁴ is a misprint for f⁴.
    Departures: the default dissimilarity is Euclidean where there are at most three features or
    plainly separate groups, and otherwise the cosine of standardised rows; a table of under 100
    rows is laid out several times; stray rows join a pile, and equal rows share a label. Given k,
    surplus piles are joined by Ward's rule, and too few are split across their principal axes.
    """

    finds_k: ClassVar[bool] = True
    takes_pairs: ClassVar[bool] = True
    bytes_per_pair: ClassVar[int] = 8

    dissimilarity: str = parameter(
        "auto",
        "how rows are compared, where no metric is given",
        choices=("auto", "cosine", "euclidean"),
    )
    ants: int = parameter(10, "ants on the grid", at_least=1, at_most=_FEWEST_ITEMS // 2)
    memory: int = parameter(10, "recent drops that an ant remembers", at_least=1, at_most=1000)
    moves: int | None = parameter(
        None, "moves by all ants; by default 2000 a row, and a million at least", at_least=20
    )

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        if getattr(problem, "weights", None) is not None:
            raise swarmkit.Unsuitable("cannot honour sample_weight")
        return super().choose_space(problem)

    def partition(self, run: swarmkit.Run) -> swarmkit.Array:
        from swarmkit_atta.dissimilarity import directions, normalised, pairwise, suits_euclidean
        from swarmkit_atta.retrieval import absorb_small_piles, find_piles, merge_piles, split_piles
        from swarmkit_atta.sorting import sort_rows

        problem = swarmkit.ClusteringProblem.require(run.problem, coordinates=False)
        rows = problem.pairs.projected(run.rng)[0] if problem.metric else problem.data
        rows, k = rows.astype(np.float64), problem.k
        distinct, firsts, copies = np.unique(rows, return_index=True, return_inverse=True, axis=0)
        if len(distinct) == 1 or k == 1:
            return np.zeros(len(rows), np.int32)
        items = np.tile(np.arange(len(rows)), math.ceil(_FEWEST_ITEMS / len(rows)))
        if problem.metric:  # the coordinates then serve only to bring the piles to k
            points, dissimilarities = rows, normalised(problem.pairs.compact_matrix(items))
        else:
            automatic = self.dissimilarity == "auto"
            euclidean = (
                suits_euclidean(distinct) if automatic else self.dissimilarity == "euclidean"
            )
            points = rows if euclidean else directions(rows)
            dissimilarities = pairwise(points[items], not euclidean, run.threads)
        moves = self.moves or max(2000 * len(items), 10**6)
        places, side = sort_rows(dissimilarities, self.ants, self.memory, moves, run.rng)
        piles = absorb_small_piles(find_piles(places, side), dissimilarities)
        piles = np.unique(piles[firsts[copies.ravel()]], return_inverse=True)[1]
        if k is None:
            return piles
        return merge_piles(points, piles, k) if piles.max() >= k else split_piles(rows, piles, k)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"atta_c": TransporterAnts}
