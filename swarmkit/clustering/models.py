"""What a method may leave in `run.model`, beyond its partition."""

from typing import Any, Protocol, Self, runtime_checkable

from swarmkit.core.arrays import Array


@runtime_checkable
class Predictor(Protocol):
    """A model that labels new rows by a rule of its own, not by the nearest centre."""

    def predict(self, rows: Any) -> Array: ...


@runtime_checkable
class Hierarchical(Predictor, Protocol):
    """A model that found the number of clusters, and can also be cut at another."""

    @property
    def found(self) -> int:
        """The number of clusters that it chose."""

    def at(self, k: int) -> Self:
        """The same model, predicting k clusters."""

    def candidates(self) -> list[Any]:
        """The numbers of clusters that it weighed, each with its evidence."""

    def without_rows(self) -> Self:
        """The model without what only describes the fitted rows, to be saved."""
