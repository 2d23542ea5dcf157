"""The response surface method, for one broad valley under ripples, steps or noise."""

from typing import Any

import attrs

import swarmkit
from swarmkit import Run, parameter

_MOST_VARIABLES = 500  # beyond, one round takes a second or more


@attrs.frozen
class ResponseSurface(swarmkit.Optimizer):
    """Follow a quadratic trend, fitted so widely that ripples, steps and noise average out.

    Box and Wilson (1951), On the experimental attainment of optimum conditions; with a Gaussian
    design, as in Abdolmaleki et al. (2015). Each round samples mirrored pairs about a centre, and
    regresses their ranks on a bowl. Departures: a Kalman filter averages the bowls' minima; the
    design takes the bowl's shape, and the width at which the bowl stands out from the residuals;
    it narrows further once the centre is known well. A restart doubles the samples.
    """

    modules = ("swarmkit_rsm.attempt",)

    samples: int | None = parameter(
        None,
        "in a round at first; by default 16 + 6 a variable, tripled on a large budget",
        at_least=4,
    )
    step: float = parameter(0.18, "the first deviation, as a share of a range", above=0, at_most=1)
    restarts: int | None = parameter(None, "the most; by default until the budget ends", at_least=0)
    patience: float = parameter(
        1.0, "the share of the budget after which it ends unless it has beaten its start", above=0
    )

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        space = super().choose_space(problem)
        if len(space.free_indices) > _MOST_VARIABLES:
            raise swarmkit.Unsuitable(f"takes at most {_MOST_VARIABLES} variables")
        return space

    def advance(self, run: Run) -> None:
        from swarmkit_rsm.attempt import Attempt

        if (attempt := run.state) is None:
            run.evaluate(run.sample(1))
            run.state = Attempt.first(run, self.samples, self.step)
        elif run.progress >= self.patience and run.best_score >= attempt.at_start:
            run.finish()
        elif attempt.take_round(run):
            return
        elif attempt.number == self.restarts:
            run.finish()
        else:
            run.state = attempt.following(run, self.step)

    def receive(self, run: Run, newcomer: swarmkit.Population) -> None:
        if run.state is not None:
            run.state.move_to(run, newcomer)

    def recommend(self, run: Run) -> swarmkit.Floats:
        """The centre of the design."""
        return run.state.center(run) if run.state else super().recommend(run)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"rsm": ResponseSurface}
