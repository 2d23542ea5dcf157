"""What a run with several objectives returns."""

from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import ArrayLike

from swarmkit.core import display
from swarmkit.core.arrays import Floats
from swarmkit.core.fronts.front import compromise, knee
from swarmkit.core.result import Result

if TYPE_CHECKING:
    import polars
    from matplotlib.figure import Figure


class Compromise(NamedTuple):
    """One point of a front: its candidate, its objectives and its row in `front`."""

    x: Any
    values: Floats
    row: int


@attrs.frozen(eq=False, kw_only=True)
class FrontResult(Result):
    """The Pareto front of all that was evaluated, thinned to the problem's `front_size`.

    `front` has a row of objectives for each candidate in `xs`, from the best in the first
    objective to the worst. `x` is the knee. `value` and the history are the hypervolume up to
    `reference`, which lies a tenth of the front's extent beyond its worst values. If nothing was
    feasible, the front holds the least violation and `value` is 0. `earlier_fronts` has a
    thinned front for each entry of the history but the last.
    """

    front: Floats = attrs.field(repr=lambda front: f"<{len(front)} × {front.shape[1]}>")
    xs: Any = attrs.field(repr=False)
    reference: Floats
    earlier_fronts: list[Floats] = attrs.field(repr=False)
    maximize: bool = attrs.field(repr=False)

    def compromise(self, weights: ArrayLike | None = None) -> Compromise:
        """The point that suits these weights, one for each objective; without them, the knee.

        Objectives are first scaled to the front's extent, so their units do not matter.
        """
        values = -self.front if self.maximize else self.front
        given = np.ones(values.shape[1]) if weights is None else np.array(weights, np.float64)
        if given.shape != values.shape[1:] or not (given.min() >= 0 and 0 < given.max() < np.inf):
            raise ValueError(
                f"weights must be {values.shape[1]} numbers, none negative and not all 0, "
                f"not {weights!r:.80}"
            )
        if not np.isfinite(values).all():
            raise ValueError("there is no front: the objective gave no usable values")
        row = knee(values) if weights is None else compromise(values, given)
        return Compromise(self.xs[row], self.front[row], row)

    def table(self) -> "polars.DataFrame":
        """A row for each point: the objectives f[0], f[1], ..., and then the variables."""
        return display.load_renderer().front_table(self)

    def plot(self) -> "Figure":
        """The front, in parallel coordinates beyond three objectives, and the search's progress."""
        return display.load_renderer().front_overview(self)

    def _repr_html_(self) -> str:
        return display.load_renderer().front_as_html(self)
