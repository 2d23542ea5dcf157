"""Simulated annealing."""

from typing import Any

import attrs

import swarmkit
from swarmkit import Population, Problem, Run, Space, parameter

_COOLING_CONTINUOUS, _COOLING_DISCRETE = 1e-12, 1e-4


@attrs.frozen
class Annealing(swarmkit.MultiSpaceOptimizer):
    """Simulated annealing: random moves, of which fewer go uphill as the temperature falls.

    Kirkpatrick, Gelatt and Vecchi (1983); on labels, Selim and Al-Sultan (1991); on a box, with a
    step size for each variable, Corana et al. (1987). The moves are the space's. Departures: the
    first temperature is measured, and falls with the share of the budget spent; step sizes adapt
    after every trial; some moves are jumps, such as a centre's to a row; under constraints, half
    of them change several variables at once; and the last quarter of the run starts from the best
    so far.
    """

    acceptance: float = parameter(
        0.5, "the chance of a typical uphill move at the start", above=0, below=1
    )
    cooling: float | None = parameter(
        None,
        "the last temperature over the first; by default 1e-12 on a box and 1e-4 elsewhere",
        above=0,
        at_most=1,
    )
    leaps: float = parameter(
        0.05, "the share of moves that are jumps, where the space has any", at_least=0, at_most=1
    )

    def choose_space(self, problem: Problem) -> Space:
        return super().choose_space(problem).require("steps")

    def default_evaluations(self, problem: Problem, space: Space) -> int:
        return problem.default_moves(space)

    def advance(self, run: Run) -> None:
        from swarmkit_sa.chain import Chain, Schedule, anneal

        if run.state is None:
            run.state = Chain.start(run)
        usual = _COOLING_CONTINUOUS if run.space.continuous else _COOLING_DISCRETE
        schedule = Schedule(float(self.acceptance), float(self.cooling or usual))
        if anneal(run, schedule, self.leaps) and run.incumbent:
            self.receive(run, Population.of(run.incumbent))


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"sa": Annealing}
