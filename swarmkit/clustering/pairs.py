"""The dissimilarities among one problem's rows, which go by their numbers."""

import functools

import attrs
import numpy as np

from swarmkit.clustering.dissimilarity import Dissimilarity
from swarmkit.clustering.projection import Projection
from swarmkit.clustering.rows import Rows
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.threads import spans

_PAIRS_AT_ONCE = 2**18
_EXACT_ROWS = 128  # of a cluster whose medoid is found from all its pairs
_FIRST_SAMPLE, _FINALISTS = 16, 8  # rows that first judge every candidate; those that all judge


@attrs.frozen(eq=False, slots=False)
class Pairs:
    rows: Rows
    metric: Dissimilarity

    @property
    def fit_in_matrix(self) -> bool:
        """Whether all of them are few enough to compute and keep."""
        return len(self.rows) <= self.metric.matrix_rows

    def between(self, some: Integers, others: Integers) -> Floats:
        """The dissimilarity of each of some rows to each of some others."""
        if "matrix" in vars(self):
            return self.matrix[np.ix_(others, some)].T
        return self.rows.between(self.metric, some, others)

    @functools.cached_property
    def matrix(self) -> Floats:
        """`matrix[j, i]` is the dissimilarity of row i to row j: a medoid's lie together."""
        return self.rows.matrix(self.metric, None, compact=False)

    def compact_matrix(self, some: Integers | None = None) -> Array:
        """Like `matrix`, for some rows or all, but in any unit and perhaps as float32."""
        if some is None and "matrix" in vars(self):
            return self.matrix
        return self.rows.matrix(self.metric, some, compact=True)

    def nearest(self, medoids: Integers, threads: int) -> Array:
        """For each row, the place among `medoids` of the one nearest to it."""
        if "matrix" in vars(self):
            return self.matrix[medoids].argmin(axis=0).astype(np.int32)
        return self.metric.assign(self.rows.values, self.rows.as_centers(medoids), threads)

    def projected(self, rng: np.random.Generator) -> tuple[Floats, Projection]:
        """Coordinates whose distances are close to the dissimilarities, and how to place others."""
        projection = Projection.fit(self.rows, self.metric, rng)
        return projection.points(self.rows.values, self.metric), projection

    def medoid(self, members: Integers, weights: Floats, exact_up_to: int = _EXACT_ROWS) -> int:
        """The one of some rows to which their weighted dissimilarity is least.

        Beyond `exact_up_to` rows it is all but certain, by correlated sequential halving (Baharav
        and Tse 2019): ever fewer candidates are judged on ever larger samples of the rows.
        """
        candidates, size = members, _FIRST_SAMPLE
        if len(members) > exact_up_to and weights.any():
            totals, rng = weights.cumsum(), np.random.default_rng(0)
            while size < len(members) and len(candidates) > _FINALISTS:
                draws = (np.arange(size) + rng.random(size)) * (totals[-1] / size)
                sample = members[totals[:-1].searchsorted(draws, "right")]
                sums = self._sums(sample, np.ones(size), candidates)
                kept = max(len(candidates) // 4, _FINALISTS)
                candidates, size = candidates[sums.argpartition(kept - 1)[:kept]], 4 * size
        return int(candidates[self._sums(members, weights, candidates).argmin()])

    def _sums(self, some: Integers, weights: Floats, candidates: Integers) -> Floats:
        pieces = spans(len(candidates), _PAIRS_AT_ONCE // len(some) + 1)
        return np.concatenate([weights @ self.between(some, candidates[a:b]) for a, b in pieces])

    def __getstate__(self) -> dict[str, object]:
        return {"rows": self.rows, "metric": self.metric}
