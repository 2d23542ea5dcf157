"""The things to be clustered."""

from typing import TYPE_CHECKING, Any

import numpy as np

from swarmkit.clustering.inputs import as_rows, column_names
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.errors import Unsuitable
from swarmkit.core.threads import spans

if TYPE_CHECKING:
    from swarmkit.clustering.dissimilarity import Dissimilarity
    from swarmkit.columns import Column

_PAIRS_AT_ONCE = 2**17  # which stay in the CPU's cache


class Rows:
    """`values` holds the rows as objectives and dissimilarities read them.

    `values[numbers]` picks rows. Rows that `have_coordinates` are points of a Euclidean space.
    `categories` are the runs of columns that hold one flag or the indicators of one category.
    """

    have_coordinates: bool = False
    are_sparse: bool = False  # if so, `values` is a CSR array
    categories: tuple[range, ...] = ()
    columns: "list[Column] | None" = None  # how a frame was read, if not simply as numbers
    values: Any
    feature_names: list[str] | None = None

    def __len__(self) -> int:
        return int(self.values.shape[0])

    @property
    def have_columns(self) -> bool:
        """Whether `values` is a dense matrix of features, in which NaN is a gap."""
        return self.have_coordinates

    def completed(self, labels: Array, weights: Floats | None) -> Any:
        """`values` for the centres and the cost of a partition, with any gaps filled in."""
        return self.values

    @property
    def coordinates(self) -> Array:
        """The rows as a read-only matrix of finite float32 or float64."""
        raise Unsuitable("needs a dense table of numbers")

    @property
    def ranges(self) -> tuple[Floats, Floats]:
        """The least and the greatest of each coordinate."""
        return self.coordinates.min(axis=0), self.coordinates.max(axis=0)

    def first_distinct(self, k: int, weights: Floats | None) -> Integers:
        """The numbers of the first k distinct rows with weight; ValueError if there are fewer.

        By default all rows count as distinct.
        """
        numbers = np.arange(len(self)) if weights is None else np.flatnonzero(weights)
        if len(numbers) < k:
            raise too_few_rows(k, len(numbers), weights)
        return numbers[:k]

    def identity(self) -> dict[str, Any]:
        """The arrays by which a checkpoint or a study knows these rows."""
        return {"the data": self.values}

    # Under a dissimilarity

    def as_centers(self, numbers: Integers) -> Array:
        """Some rows, in the form in which a dissimilarity takes centres."""
        return self.values[numbers].astype(np.float64, copy=False)

    def between(self, metric: "Dissimilarity", some: Integers, others: Integers) -> Floats:
        """The dissimilarity of each of some rows to each of some others."""
        return metric.between(self.values[some], self.values[others])

    def matrix(self, metric: "Dissimilarity", some: Integers | None, compact: bool) -> Array:
        """`[j, i]` is the dissimilarity of row i to row j, among some rows or all.

        A `compact` matrix may be of float32 and in any unit.
        """
        values = self.values if some is None else self.values[some]
        count, scale, is_mirrored = values.shape[0], 0.0, metric.is_symmetric(values)
        matrix = np.empty((count, count), np.float32 if compact else np.float64)
        for start, stop in spans(count, max(_PAIRS_AT_ONCE // count, 64)):
            first = start * is_mirrored
            piece = metric.between(values[first:], values[start:stop]).T
            scale = scale or (2.0 ** -np.frexp(piece.max())[1] if compact else 1.0)
            np.multiply(piece, scale, out=matrix[start:stop, first:], casting="same_kind")
            matrix[start:stop, :first] = matrix[:first, start:stop].T
        return as_rows(matrix)


def too_few_rows(k: int, distinct: int, weights: Floats | None) -> ValueError:
    return ValueError(
        f"k = {k} is more than the {distinct} distinct row{'s' * (distinct != 1)} in the data"
        + ("" if weights is None else " with a weight above zero")
    )


class DenseRows(Rows):
    """An array or a data frame of numbers."""

    have_coordinates = True

    def __init__(self, data: Any) -> None:
        from swarmkit.clustering.survey import column_ranges

        self.values, self.feature_names = as_rows(data), column_names(data)
        self._ranges = column_ranges(self.values)

    @property
    def coordinates(self) -> Array:
        return self.values

    @property
    def ranges(self) -> tuple[Floats, Floats]:
        return self._ranges

    def first_distinct(self, k: int, weights: Floats | None) -> Integers:
        from swarmkit.clustering.survey import first_distinct

        return first_distinct(self.values, weights, k)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, values=as_rows(state["values"]))  # pickle forgets read-only
