"""Simulated annealing."""

from typing import Any

import attrs
import numpy as np

import swarmkit
from swarmkit import (
    Neighbourhood,
    Problem,
    Run,
    Space,
    operator_parameter,
    parameter,
)

_COOLING_CONTINUOUS, _COOLING_DISCRETE, _COOLING_ADAPTIVE = 1e-12, 1e-4, 0.04


@attrs.frozen
class Annealing(swarmkit.MoveOptimizer):
    """Simulated annealing: random moves, of which fewer go uphill as the temperature falls.

    Kirkpatrick, Gelatt and Vecchi (1983); on labels, Selim and Al-Sultan (1991); on a box, with a
    step size for each variable, Corana et al. (1987). The moves are the space's. Departures: the
    first temperature is measured, and falls with the share of the budget spent; step sizes adapt
    after every trial; some moves are jumps, such as a centre's to a row; under constraints, half
    of them change several variables at once; the last quarter of the run starts from the best so
    far; and a chain that meets only points which are already evaluated restarts at random.

    The `adaptive` form prefers the kinds of move that gain, and puts off single moves that went far
    uphill. It cools as Lundy and Mees (1986) do, and then to 0. In place of Deb's rules it uses a
    penalty whose weight keeps it near the edge of the feasible region.
    """

    acceptance: float = parameter(
        0.5, "the chance of a typical uphill move at the start", above=0, below=1
    )
    cooling: float | None = parameter(
        None,
        "the last temperature over the first: 0.04 if adaptive, 1e-12 on a box, else 1e-4",
        above=0,
        at_most=1,
    )
    leaps: float = parameter(
        0.05, "the share of moves that are jumps, where the space has any", at_least=0, at_most=1
    )
    adaptive: bool | None = parameter(
        None, "whether it learns which moves improve; by default, except on a box or a clustering"
    )
    uphill: float = parameter(
        0.3,
        "if adaptive, the share of uphill moves above which it cools faster",
        above=0,
        at_most=1,
    )
    batch: int = parameter(
        1,
        "moves evaluated together; the best accepted one is made",
        at_least=1,
        at_most=32,
    )
    repair: Any = operator_parameter("an operator that is applied to every candidate")

    def choose_space(self, problem: Problem) -> Space:
        space = super().choose_space(problem)
        self.repair_move(space, np.random.default_rng(0))  # which may refuse the space
        return space

    def repair_move(self, space: Space, rng: np.random.Generator) -> Neighbourhood | None:
        return self.repair and self.repair.neighbourhood(space, rng)

    def advance(self, run: Run) -> None:
        from swarmkit_sa.chain import Schedule, anneal

        is_published = run.space.continuous or isinstance(run.problem, swarmkit.ClusteringProblem)
        adaptive = not is_published if self.adaptive is None else self.adaptive
        usual = _COOLING_CONTINUOUS if run.space.continuous else _COOLING_DISCRETE
        cooling = self.cooling or (_COOLING_ADAPTIVE if adaptive else usual)
        schedule = Schedule(float(self.acceptance), float(cooling), float(self.uphill), adaptive)
        anneal(run, self, schedule)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"sa": Annealing}
