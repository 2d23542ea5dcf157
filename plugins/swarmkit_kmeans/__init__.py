"""k-means, Hartigan's local search, and guided swaps. Start at `search`.

Swaps (`swaps` for the SSE, `relocation` for other norms) run on one of the `summaries` until
`stopping` ends them. `lloyd` or `breathing` then goes through all the rows.
"""

from typing import Any, ClassVar

import attrs

import swarmkit
from swarmkit import parameter


class _CenterSearch(swarmkit.Optimizer):
    """What the three share: they move k centres, count their own work, and end by themselves."""

    honours_constraints: ClassVar[bool] = False
    modules = ("swarmkit_kmeans.search",)

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        return super().choose_space(swarmkit.ClusteringProblem.require(problem))

    def default_evaluations(self, problem: swarmkit.Problem, space: swarmkit.Space) -> None:
        return None

    def receive(self, run: swarmkit.Run, newcomer: swarmkit.Population) -> None:
        """Start again from a newcomer that is the best so far."""
        run.start_from_if_best(newcomer)
        if run.starts:
            run.state = None


@attrs.frozen
class KMeans(_CenterSearch):
    """Lloyd's k-means: give each row to its nearest centre, move the centres, and repeat.

    Lloyd (1982), from one start. An empty cluster takes the row farthest from its centre. Under
    another objective than SSE the centres are that objective's, which makes k-medians of it.
    Departure: k-means++ takes the best of 12 draws, on large data from a weighted sample.
    """

    keeps_order: ClassVar[bool] = True

    start: str = parameter(
        "k-means++", "how the first centres are drawn", choices=("k-means++", "random")
    )
    passes: int = parameter(300, "the most passes over the rows", at_least=1)
    tolerance: float = parameter(
        0.0, "stop after a pass that gains less than this share of the value", at_least=0
    )

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_kmeans.lloyd import start_lloyd
        from swarmkit_kmeans.problem import given_start, random_start
        from swarmkit_kmeans.search import first_centers

        if run.state is None:
            if (centers := given_start(run)) is None:
                centers = random_start(run) if self.start == "random" else first_centers(run)
            run.state = start_lloyd(run, centers, momentum=False)
        elif not run.state.step(run, self.tolerance):
            run.finish()
        if run.state.passes >= self.passes:
            run.finish()


@attrs.frozen
class Hartigan(_CenterSearch):
    """Hartigan's local search: move single rows while that lowers the SSE, means and all.

    Hartigan and Wong (1979). Where it ends, k-means cannot gain, but it often gains where k-means
    has ended. Departure: on large or wide data it stops once a pass gains under 10⁻⁶ of the SSE.
    """

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        if not swarmkit.ClusteringProblem.require(problem).is_sse:
            raise swarmkit.Unsuitable("only minimises SSE")
        return super().choose_space(problem)

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_kmeans.search import advance

        advance(run, effort=0)


@attrs.frozen
class Swap(_CenterSearch, swarmkit.ClusterSearch):
    """Guided swaps: move a centre from where it saves little to where it saves much, and descend.

    After Fränti (2018), Efficiency of random swap clustering. Departures: both ends of a swap are
    guided, the descent is Hartigan's, and a slightly worse partition may be kept. It serves SSE
    and every Minkowski objective, and searches large data on a sample, wide data on its principal
    axes. Many clusters are grown by splits and swapped many at a time, as in Fritzke (2020), The
    breathing k-means algorithm.
    """

    def choose_space(self, problem: swarmkit.Problem) -> swarmkit.Space:
        criterion = swarmkit.ClusteringProblem.require(problem).criterion
        if not isinstance(criterion, swarmkit.Minkowski):
            raise swarmkit.Unsuitable("only minimises SSE, distances and Minkowski objectives")
        return super().choose_space(problem)

    def advance(self, run: swarmkit.Run) -> None:
        from swarmkit_kmeans.search import advance

        advance(run, self.effort)


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"kmeans": KMeans, "hartigan": Hartigan, "swap": Swap}
