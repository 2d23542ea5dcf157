"""Bayesian optimisation in a trust region, for functions that can be evaluated only a few times."""

from typing import Any

import attrs

import swarmkit
from swarmkit import Run, parameter

_MOST_VARIABLES, _MOST_OPTIONS = 100, 2_000  # beyond, one round takes a second or more
_ROUNDS, _MOST_BATCH = 50, 8  # on BBOB, fifty rounds do as well as one for each point
_USUAL_EFFORT = 50  # evaluations a variable


@attrs.frozen
class Surrogate(swarmkit.Optimizer):
    """Bayesian optimisation in a trust region, for up to a few hundred evaluations.

    A Gaussian process is fitted to the points nearest the best, and the next has the greatest
    expected improvement (Jones, Schonlau and Welch 1998) within a trust region, as in Eriksson et
    al. (2019). Departures: the process has a quadratic trend, a full metric and warped values; each
    constraint has a model of its own; with integers or choices every third point may lie anywhere.
    It starts in the middle of the box, and again at random once it has converged.
    """

    modules = ("swarmkit_surrogate.search",)

    batch: int | None = parameter(
        None,
        f"points evaluated at once; by default the budget over {_ROUNDS}, from 1 to {_MOST_BATCH}",
        at_least=1,
        at_most=256,
    )

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        space = super().choose_space(problem)
        if len(space.free_indices) > _MOST_VARIABLES:
            raise swarmkit.Unsuitable(f"takes at most {_MOST_VARIABLES} variables")
        if space.upper[space.unordered].sum() > _MOST_OPTIONS:
            raise swarmkit.Unsuitable(f"takes at most {_MOST_OPTIONS:,} options in all")
        return space

    def default_evaluations(self, problem: swarmkit.Problem, space: swarmkit.Space) -> int:
        return _USUAL_EFFORT * space.size

    def advance(self, run: Run) -> None:
        from swarmkit_surrogate.search import begin, take_round

        if run.state is None:
            run.state = begin(run)
        elif not take_round(run, run.state, self.batch or _usual_batch(run)):
            run.state = None

    def receive(self, run: Run, newcomer: swarmkit.Population) -> None:
        """A migrant is evaluated with the next batch, since the models need its constraints too."""
        run.starts = [newcomer.x[0]]

    def recommend(self, run: Run) -> swarmkit.Floats:
        """The best point by the model, and the points nearest to it."""
        return run.state.points.x[:3] if run.state else super().recommend(run)


def _usual_batch(run: Run) -> int:
    planned = run.spent + left if (left := run.share().evaluations) else 0
    return min(max(planned // _ROUNDS, 1), _MOST_BATCH)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"surrogate": Surrogate}
