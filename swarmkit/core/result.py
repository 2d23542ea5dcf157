"""What a run returns, and what it tells a callback on the way."""

from typing import TYPE_CHECKING, Any

import attrs

from swarmkit.core import display
from swarmkit.core.arrays import Floats
from swarmkit.core.history import History

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@attrs.frozen(eq=False, kw_only=True)
class Result:
    """The best solution by Deb's rules, with its true value: no penalty, and the user's sign.

    `x` is as the space decodes it. `population` has the last members in that form, best first,
    beside their `population_values`; both are None for a hybrid or a method without members.
    `stop_reason` is "max_evaluations", "max_seconds", "target", "converged" (the optimizer's own
    rule), "plateau" (that rule, where the function has no slope), "exhausted"
    (every point was evaluated), "callback", "interrupted", "error",
    "no_usable_value" or, in a Session, "unfinished". `failures` counts the evaluations that gave
    NaN or a caught error. `optimizer` is the recipe that ran, and `seed` repeats the run.
    """

    x: Any
    value: float
    violation: float
    evaluations: int
    failures: int = 0
    seconds: float
    stop_reason: str
    optimizer: str
    seed: int
    history: History
    population: Any = attrs.field(default=None, repr=False)
    population_values: Floats | None = attrs.field(default=None, repr=False)

    @property
    def feasible(self) -> bool:
        return self.violation == 0

    def plot(self) -> "Figure":
        """A Matplotlib Figure of the best value against the evaluations spent."""
        return display.load_renderer().convergence(self)

    def _repr_html_(self) -> str:
        return display.load_renderer().as_html(self)


@attrs.frozen(eq=False, kw_only=True)
class Progress:
    """The best so far. `fraction` is the share of the budget used, or None if that is open.

    With several objectives, `x`, `value` and `front` are as in a FrontResult. `population` and
    `population_values` are as in a Result.
    """

    x: Any
    value: float
    violation: float
    evaluations: int
    seconds: float
    fraction: float | None
    population: Any = attrs.field(default=None, repr=False)
    population_values: Floats | None = attrs.field(default=None, repr=False)
    front: Floats | None = attrs.field(default=None, repr=False)

    @property
    def feasible(self) -> bool:
        return self.violation == 0
