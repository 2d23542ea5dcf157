"""What a method may leave in `run.model`, beyond its partition."""

from typing import Any, NamedTuple, Protocol, Self, runtime_checkable

from swarmkit.core.arrays import Array, Floats


@runtime_checkable
class Predictor(Protocol):
    """A model that labels new rows by a rule of its own, not by the nearest centre."""

    def predict(self, rows: Any) -> Array: ...


@runtime_checkable
class Probabilistic(Predictor, Protocol):
    """A model that gives each row a probability of each cluster."""

    def probabilities(self, rows: Any = None) -> Floats | None:
        """Rows × clusters, by default for the rows that were clustered."""


class Candidate(NamedTuple):
    """One number of clusters, and the split that makes it from one fewer.

    `evidence` is about how many standard errors that split stands above the threshold (NaN for
    k = 1). `parts` are the two sides' shares of all rows. `verdict` is "found", "given", "close"
    or empty.
    """

    k: int
    evidence: float
    basis: str
    parts: tuple[float, float]
    verdict: str


@runtime_checkable
class Hierarchical(Predictor, Protocol):
    """A model that found the number of clusters, and can also be cut at another."""

    @property
    def found(self) -> int:
        """The number of clusters that it chose."""

    def at(self, k: int) -> Self:
        """The same model, predicting k clusters."""

    def candidates(self) -> list[Candidate]:
        """The numbers of clusters that it weighed, each with its evidence."""

    def without_rows(self) -> Self:
        """The model without what only describes the fitted rows, to be saved."""
