"""Particle swarms, alone and joined with the simplex method."""

from typing import Any, ClassVar

import attrs

import swarmkit
from swarmkit import parameter


@attrs.frozen
class ParticleSwarm(swarmkit.Optimizer):
    """Particle swarm optimisation: particles are drawn to their own best and their neighbours'.

    Kennedy and Eberhart (1995), with the constriction coefficients of Clerc and Kennedy (2002)
    and the ring of Kennedy and Mendes (2002); for clustering, van der Merwe and Engelbrecht (2003).
    All particles move, then all are evaluated. They start at rest, and stop at a bound.
    """

    swarm: int = parameter(40, "particles", at_least=2)
    inertia: float = parameter(0.7298, "w, the share of velocity kept", at_least=0, at_most=1)
    cognitive: float = parameter(1.49618, "c₁, the weight of a particle's own best", at_least=0)
    social: float = parameter(1.49618, "c₂, the weight of its neighbours' best", at_least=0)
    top_speed: float = parameter(0.2, "v_max, the longest step, as a share of the box", above=0)
    reach: int = parameter(
        2, "neighbours on either side in a ring; half the swarm joins all to all", at_least=1
    )

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_pso.flight import Swarm, fly_swarm

        if run.state is None:
            run.state = Swarm.at_rest(run.evaluate(run.sample(self.swarm)))
        weights = float(self.inertia), float(self.cognitive), float(self.social)
        fly_swarm(run, (*weights, float(self.top_speed)), self.reach)

    def replace(self, run: swarmkit.Run, index: int, newcomer: swarmkit.Population) -> None:
        super().replace(run, index, newcomer)
        run.state.positions[index], run.state.velocities[index] = newcomer.x[0], 0


@attrs.frozen
class SimplexSwarm(swarmkit.Optimizer):
    """NM-PSO: of 3D + 1 points, the best D + 1 take a simplex step and the others a swarm's.

    Fan and Zahara (2007), A hybrid simplex search and particle swarm optimization. The others pair
    off by rank, and each is drawn to the better of its pair and to the best of all, with an inertia
    between ½ and 1. Departure: the best point is not mutated, but once the simplex has collapsed
    all the others are drawn anew.
    """

    cognitive: float = parameter(2.0, "c₁, the weight of the better of a pair", at_least=0)
    social: float = parameter(2.0, "c₂, the weight of the best point", at_least=0)

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        from swarmkit.kernels.simplex import require_room

        return require_room(super().choose_space(problem), squares=12)

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_pso.with_simplex import Points, iterate

        if run.state is None:
            points = run.evaluate(run.space.align(run.sample(3 * run.space.size + 1)))
        elif iterate(run, float(self.cognitive), float(self.social)):
            best = run.best(swarmkit.Population(*run.state.population), 1)
            points = best + run.evaluate(run.sample(3 * run.space.size))
        else:
            return
        run.state = Points.at_rest(points)

    def replace(self, run: swarmkit.Run, index: int, newcomer: swarmkit.Population) -> None:
        super().replace(run, index, newcomer)
        run.state.velocities[index] = 0


@attrs.frozen
class KMeansSimplexSwarm(swarmkit.Optimizer):
    """K-NM-PSO: `nm_pso`, with one of its points a result of k-means.

    Kao, Zahara and Kao (2008), A hybridized approach to data clustering. Departures: that result is
    the best of several, the other points start on rows of the data, and the budget ends the search.
    """

    honours_constraints: ClassVar[bool] = False

    starts: int = parameter(5, "runs of k-means", at_least=1)

    def resolve(self, problem: swarmkit.Problem, budget: swarmkit.Budget) -> swarmkit.Optimizer:
        swarmkit.ClusteringProblem.require(problem)
        SimplexSwarm().choose_space(problem)  # so that a refusal names this method, not a part
        self.choose_space(problem)
        return swarmkit.optimizer(f"chain(restarts(kmeans, count={self.starts}), nm_pso)")

    def advance(self, run: swarmkit.Run) -> None:
        raise AssertionError("knm_pso resolves to a recipe before it runs")


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"pso": ParticleSwarm, "nm_pso": SimplexSwarm, "knm_pso": KMeansSimplexSwarm}
