"""The simplex method of Nelder and Mead."""

from typing import Any

import attrs
import numpy as np

import swarmkit
from swarmkit import Population, Run, parameter

_RANDOM_STARTS = 20  # random candidates, of which a descent starts from the best


@attrs.frozen
class NelderMead(swarmkit.Optimizer):
    """The Nelder-Mead simplex: the worst of D + 1 points is reflected through the others.

    Nelder and Mead (1965), with the coefficients of Gao and Han (2012). Departures: points are
    clipped to the box, and a collapsed simplex is rebuilt about its best vertex. When that gains
    nothing, a search that was given a starting point ends, and any other starts again at random.
    """

    edge: float = parameter(0.05, "a new simplex's edges, as a share of the box", above=0, below=1)
    tolerance: float = parameter(
        1e-12, "the relative spread of values, or of points, at which it collapses", at_least=0
    )
    adaptive: bool = parameter(True, "False keeps the coefficients at 2, ½ and ½ for any D")

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        from swarmkit.kernels.simplex import require_room

        return require_room(super().choose_space(problem), squares=4)

    def stops_by_itself(self, problem: swarmkit.Problem, space: swarmkit.Space) -> bool:
        return True

    def advance(self, run: Run) -> None:
        from swarmkit_nelder_mead.descent import descend, gained

        if run.state is None:
            self._begin(run, local=bool(run.starts))
        if not descend(run, self.adaptive, float(self.tolerance)):
            return
        best = run.best(self._vertices(run), 1)
        if gained(run, best):
            self._build(run, best, run.state.local)
        elif run.state.local and best.values[0] < np.inf:  # a start amid NaN has led nowhere yet
            run.finish()
        else:
            self._begin(run, run.state.local)

    def receive(self, run: Run, newcomer: Population) -> None:
        """The simplex collapses onto a migrant that beats every vertex, to be rebuilt there."""
        vertices = self._vertices(run)
        if run.order(vertices + newcomer)[0] == len(vertices):
            for index in range(len(vertices)):
                self.replace(run, index, newcomer)

    def replace(self, run: Run, index: int, newcomer: Population) -> None:
        super().replace(run, index, newcomer)
        run.state.counts.steps = 0

    def _vertices(self, run: Run) -> Population:
        return Population(*run.state.population)

    def _begin(self, run: Run, local: bool) -> None:
        starts = run.evaluate(run.sample(len(run.starts) or _RANDOM_STARTS))
        self._build(run, run.best(starts, 1), local)

    def _build(self, run: Run, corner: Population, local: bool) -> None:
        """A simplex with an edge along each free variable, pointing into the box."""
        from swarmkit.kernels import as_record
        from swarmkit.kernels.selection import Pool
        from swarmkit_nelder_mead.descent import Counts, Simplex

        space, x = run.space, corner.x[0]
        edges = np.maximum(self.edge * (space.upper - space.lower), space.integral)
        edges[x - space.lower > space.upper - x] *= -1
        others = run.evaluate((x + np.diag(edges))[space.free_indices])
        vertices, sums = corner + others, np.zeros((2, space.size))
        score = corner.member(0, space.kind).score
        run.state = Simplex(Pool.of(vertices), sums, as_record(Counts()), score, local)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"nelder_mead": NelderMead}
