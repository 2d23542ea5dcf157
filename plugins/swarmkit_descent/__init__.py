"""A local search by a space's own moves."""

from typing import Any

import attrs

import swarmkit
from swarmkit import Population, Problem, Run, Space


@attrs.frozen
class Descent(swarmkit.MoveOptimizer):
    """Take improving moves until none is left: the local search of permutations and labels.

    It tries the space's steps, and under constraints its joint steps too, a few at a time and in a
    scattered order. It ends once all have been tried since the last gain.
    """

    def choose_space(self, problem: Problem) -> Space:
        if not (space := super().choose_space(problem)).continuous:
            return space
        raise swarmkit.Unsuitable("needs a discrete space, such as a permutation or labels")

    def default_evaluations(self, problem: Problem, space: Space) -> None:
        return None

    def advance(self, run: Run) -> None:
        from swarmkit_descent.scan import descend

        descend(run, self)

    def replace(self, run: Run, index: int, newcomer: Population) -> None:
        super().replace(run, index, newcomer)
        run.state.counters.failures = 0


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"descent": Descent}
