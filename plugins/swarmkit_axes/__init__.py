"""Global line searches along the axes."""

from typing import Any, ClassVar

import attrs
import numpy as np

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

    modules = ("swarmkit_axes.separation",)
    honours_constraints: ClassVar[bool] = False

    points: int = parameter(
        200, "on each line in a sweep, if the budget allows", at_least=4, at_most=10_000
    )
    sweeps: int | None = parameter(None, "the most; by default no limit", at_least=1)
    separate: bool = parameter(
        False,
        "where variables interact, search combinations of them that do not, or else end",
    )

    def stops_by_itself(self, problem: swarmkit.Problem, space: swarmkit.Space) -> bool:
        return True

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_axes.lines import explore, make_best_moves

        if (sweep := run.state) is None:
            self._begin(run)
        elif explore(run, sweep):
            return
        elif make_best_moves(run, sweep) and sweep.number != self.sweeps:
            run.state = sweep.through(
                sweep.base(), sweep.directions, self._points(run), sweep.number + 1
            )
        else:
            run.finish()

    def receive(self, run: swarmkit.Run, newcomer: swarmkit.Population) -> None:
        if (sweep := run.state) is not None and run.order(sweep.base() + newcomer)[0] == 1:
            run.state = sweep.through(
                newcomer, sweep.directions, sweep.places.shape[1], sweep.number
            )

    def _begin(self, run: swarmkit.Run) -> None:
        from swarmkit_axes.lines import Sweep
        from swarmkit_axes.separation import separating_directions

        base, own = run.evaluate(run.sample(1)), np.empty((0, run.space.size))
        if (directions := separating_directions(run, base.x[0]) if self.separate else own) is None:
            run.finish()
        else:
            run.state = Sweep.through(base, directions, self._points(run), 1)

    def _points(self, run: swarmkit.Run) -> int:
        return max(4, min(self.points, run.remaining // run.space.size - 1))


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"axes": Axes}
