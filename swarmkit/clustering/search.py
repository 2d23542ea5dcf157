"""The base of a search that is made for clustering, and that ends by itself."""

import attrs

from swarmkit.core.optimizer import Optimizer
from swarmkit.core.parameters import parameter
from swarmkit.core.population import Population
from swarmkit.core.problem import Problem
from swarmkit.core.run import Run
from swarmkit.core.space import Space


@attrs.frozen
class ClusterSearch(Optimizer):
    """A search of one partition at a time, which calls `run.finish()` when no limit is given.

    A migrant that is the best so far arrives in `run.starts`.
    """

    effort: float = parameter(
        1.0, "how long to search when no limit is given: twice this, about twice as long", above=0
    )

    def default_evaluations(self, problem: Problem, space: Space) -> None:
        return None

    def receive(self, run: Run, newcomer: Population) -> None:
        run.start_from_if_best(newcomer)
