"""The things to be clustered."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from swarmkit.clustering.inputs import as_rows, column_names
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.errors import Unsuitable

if TYPE_CHECKING:
    from swarmkit.columns import Column


class Rows(ABC):
    """`values` holds the rows as objectives and dissimilarities read them.

    `values[numbers]` picks rows. Rows that `have_coordinates` are points of a Euclidean space.
    `categories` are the runs of columns that hold one flag or the indicators of one category.
    """

    have_coordinates: bool = False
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
        raise Unsuitable("needs rows of numbers")

    @property
    def ranges(self) -> tuple[Floats, Floats]:
        """The least and the greatest of each coordinate."""
        return self.coordinates.min(axis=0), self.coordinates.max(axis=0)

    @abstractmethod
    def first_distinct(self, k: int, weights: Floats | None) -> Integers:
        """The numbers of the first k distinct rows with weight; ValueError if there are fewer."""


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
