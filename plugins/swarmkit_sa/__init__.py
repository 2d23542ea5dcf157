"""Simulated annealing."""

from typing import Any

import attrs

import swarmkit
from swarmkit import Run, parameter


@attrs.frozen
class Annealing(swarmkit.Optimizer):
    """Simulated annealing: one variable moves at a time, uphill less often as it cools.

    Kirkpatrick, Gelatt and Vecchi (1983); on labels, Selim and Al-Sultan (1991); on a box, with a
    step size for each variable, Corana et al. (1987). Departures: a move changes one label; the
    first temperature is measured, and falls with the share of the budget spent; step sizes adapt
    after every trial, and some moves leap, a variable to anywhere in its range or a centre to a
    row; under constraints, half of them swap two labels or step in all variables at once; and the
    last quarter of the run starts from the best so far.
    """

    form: str | None = parameter(
        None, "the space to search; by default the box", choices=("box", "labels")
    )
    acceptance: float = parameter(
        0.5, "the chance of a typical uphill move at the start", above=0, below=1
    )
    cooling: float | None = parameter(
        None,
        "the last temperature over the first; by default 1e-12 on a box and 1e-4 on labels",
        above=0,
        at_most=1,
    )
    leaps: float = parameter(0.05, "on a box, the share of moves that leap", at_least=0, at_most=1)

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        return problem.space_of(self.form) if self.form else problem.space_of("box", "labels")

    def default_evaluations(self, problem: swarmkit.Problem, space: swarmkit.Space) -> int:
        return problem.default_moves(space)

    def advance(self, run: Run) -> None:
        from swarmkit_sa.walk import Schedule, anneal, start_walk

        if run.state is None:
            run.state = start_walk(run)
        cooling = self.cooling or (1e-12 if run.space.kind == "box" else 1e-4)
        schedule = Schedule(float(self.acceptance), float(cooling), float(self.leaps))
        if anneal(run, schedule) and run.incumbent:
            self.receive(run, swarmkit.Population.of(run.incumbent))


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"sa": Annealing}
