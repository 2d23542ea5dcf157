"""Particle swarms, alone and joined with the simplex method."""

from typing import Any

import attrs
import numpy as np

import swarmkit
from swarmkit import parameter


@attrs.frozen
class ParticleSwarm(swarmkit.Optimizer):
    """Particle swarm optimisation: particles are drawn to their own best and their neighbours'.

    Kennedy and Eberhart (1995), with the constriction coefficients of Clerc and Kennedy (2002);
    for clustering, van der Merwe and Engelbrecht (2003). All particles move, then all are priced.
    They start at rest, and a variable that meets a bound stops there.
    """

    swarm: int = parameter(40, "particles", at_least=2)
    inertia: float = parameter(0.7298, "w, the share of velocity kept", at_least=0, at_most=1)
    cognitive: float = parameter(1.49618, "c₁, the pull of a particle's own best", at_least=0)
    social: float = parameter(1.49618, "c₂, the pull of its neighbours' best", at_least=0)
    top_speed: float = parameter(0.2, "the longest step, as a share of the box", above=0)
    reach: int | None = parameter(
        None, "neighbours on either side in a ring; by default the whole swarm", at_least=1
    )

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_pso.flight import Swarm, fly_swarm

        if run.state is None:
            first = run.evaluate(run.sample(self.swarm))
            positions, velocities = first.x.copy(), np.zeros_like(first.x)
            run.state = Swarm(first.x, first.values, first.violations, positions, velocities)
        pulls = self.inertia, self.cognitive, self.social, self.top_speed
        fly_swarm(run, tuple(map(float, pulls)), self.reach or self.swarm)

    def replace(self, run: swarmkit.Run, index: int, newcomer: swarmkit.Population) -> None:
        super().replace(run, index, newcomer)
        run.state.positions[index], run.state.velocities[index] = newcomer.x[0], 0


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"pso": ParticleSwarm}
