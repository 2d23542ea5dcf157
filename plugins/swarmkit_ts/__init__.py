"""Tabu search."""

from typing import Any

import attrs

import swarmkit
from swarmkit import Run, parameter


@attrs.frozen
class TabuSearch(swarmkit.Optimizer):
    """Tabu search: go to the best neighbour, even uphill, but not back to where it just was.

    Glover (1989). On labels, after Sung and Jin (2000): close rows are packed into units that move
    together, and released by halves until single rows move; then it ends. Departure: the first unit
    that can gain moves, and the best of all only where none can. On a box, neighbours are Gaussian
    steps that shrink over the run, and in a tenth of them a centre leaps to a row. In either form a
    stalled search goes back to its best, but one on labels that has neither rows to pack nor a
    starting point begins again at random.
    """

    form: str | None = parameter(
        None, "the space to search; by default the box", choices=("box", "labels")
    )
    tenure: int | None = parameter(
        None, "moves for which a return is tabu; by default 10 on a box and 7 on labels", at_least=1
    )
    patience: int = parameter(50, "moves without a new best that make a stall", at_least=1)
    packing: float = parameter(
        0.25, "on labels, units for each row at first; 1 packs nothing", above=0, at_most=1
    )
    neighbours: int = parameter(20, "on a box, the neighbours drawn for each move", at_least=1)
    first_step: float = parameter(0.1, "on a box, the first σ, as a share of it", above=0)
    last_step: float = parameter(1e-5, "on a box, the last σ", above=0)

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        return problem.space_of(self.form) if self.form else problem.space_of("box", "labels")

    def default_evaluations(self, problem: swarmkit.Problem, space: swarmkit.Space) -> int:
        return problem.default_moves(space)

    def advance(self, run: Run) -> None:
        if run.space.kind == "box":
            from swarmkit_ts.on_box import Steps, search_box

            steps = Steps(float(self.first_step), float(self.last_step), self.patience)
            search_box(run, steps, self.tenure or 10, self.neighbours)
        else:
            from swarmkit_ts.on_labels import search_labels

            search_labels(run, self.tenure or 7, self.patience, self.packing)

    def replace(self, run: Run, index: int, newcomer: swarmkit.Population) -> None:
        run.state.go_to(run, newcomer)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"ts": TabuSearch}
