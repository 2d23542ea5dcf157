"""Constraint handlers beside Deb's rules."""

from typing import Any

import attrs

import swarmkit
from swarmkit import parameter


@attrs.frozen
class Penalty(swarmkit.CompiledHandler):
    """A static penalty: minimise value + weight · violation^power.

    The violation is the sum over all constraints. With a power above 1, or too small a weight, the
    search settles slightly outside the feasible region; the result is still the best feasible
    point that it met.
    """

    weight: float = parameter(1e6, "the cost of a violation of 1", above=0)
    power: float = parameter(1.0, "the exponent of the violation", above=0)

    def kernel(self) -> Any:
        from swarmkit_handlers.keys import penalty_key

        return penalty_key


@attrs.frozen
class Epsilon(swarmkit.CompiledHandler):
    """The ε-level order: a violation up to ε counts as none, and ε falls to 0 as the run goes on.

    Takahama and Sakai (2006), Constrained optimization by the ε constrained differential evolution.
    ε = ε₀(1 − progress/until)^power, where ε₀ is a quantile of the run's first 64 violations.
    It suits equalities, whose feasible region is too thin to find and follow directly.
    """

    quantile: float = parameter(0.2, "of the first violations, for ε₀", at_least=0, at_most=1)
    power: float = parameter(5.0, "how fast ε falls at first", above=0)
    until: float = parameter(0.2, "the share of the run after which ε is 0", above=0, at_most=1)

    def kernel(self) -> Any:
        from swarmkit_handlers.keys import epsilon_key

        return epsilon_key


@swarmkit.hookimpl
def swarmkit_handlers() -> dict[str, Any]:
    return {"penalty": Penalty, "epsilon": Epsilon}
