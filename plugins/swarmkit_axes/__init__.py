"""Global line searches along the axes."""

from typing import Any, ClassVar

import attrs

import swarmkit
from swarmkit import parameter


@attrs.frozen
class Axes(swarmkit.Optimizer):
    """Search each variable's whole range: for many peaks on variables that hardly interact.

    A line is searched by STEP (Swarzberg, Seront and Bersini 1994), which halves the interval where
    the flattest parabola would reach a new best, with parabolic steps into promising dips (after
    Baudiš and Pošík 2015). Departures: all lines of a sweep pass through one point and advance
    together, so that a round is one batch; the sweep then makes each line's best move that still
    gains. The run ends after a sweep without a gain.
    """

    honours_constraints: ClassVar[bool] = False

    points: int = parameter(
        200, "on each line in a sweep, if the budget allows", at_least=4, at_most=10_000
    )
    sweeps: int | None = parameter(None, "the most; by default no limit", at_least=1)

    def stops_by_itself(self, problem: swarmkit.Problem, space: swarmkit.Space) -> bool:
        return True

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_axes.lines import Sweep, explore, make_best_moves

        if run.state is None:
            base, number = run.evaluate(run.sample(1)), 1
        elif explore(run, run.state):
            return
        elif make_best_moves(run, run.state) and run.state.number != self.sweeps:
            base, number = run.state.base(), run.state.number + 1
        else:
            run.finish()
            return
        affordable = run.remaining // run.space.size - 1
        run.state = Sweep.through(base, max(4, min(self.points, affordable)), number)

    def receive(self, run: swarmkit.Run, newcomer: swarmkit.Population) -> None:
        if run.state is not None and run.order(run.state.base() + newcomer)[0] == 1:
            run.state = run.state.through(newcomer, run.state.places.shape[1], run.state.number)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"axes": Axes}
