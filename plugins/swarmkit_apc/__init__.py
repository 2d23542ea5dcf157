"""Clustering by density: points climb to peaks, and the peaks are merged.

The modules at this level are the method of Ghosh et al. (2008): start at `aggregation`. `peaks/` is
the other optimizer, and `shared/` has what both use.
"""

from typing import Any, ClassVar

import attrs

import swarmkit
from swarmkit import parameter

MOVED_MODULES = {
    "swarmkit_apc.anchors": "swarmkit_apc.shared.anchors",
    "swarmkit_apc.hierarchy": "swarmkit_apc.shared.hierarchy",
}
"""Where the records are now that models and checkpoints of version 1 name."""


@attrs.frozen
class PheromoneDensity(swarmkit.Partitioner):
    """APC: ants climb the density of their own pheromone, and average linkage joins their groups.

    Ghosh, Halder, Kothari and Ghosh (2008), Aggregation pheromone density based data clustering.
    An ant joins the nearest matching centre and founds one only if none matches, where the paper's
    listing founds one for every mismatch. Departures: features are scaled to [0, 1], on which the
    paper is silent; the default step divides by the density and not by n, and is lengthened where
    it is short, which reaches the peaks far sooner; a large table is sampled. Without k, merging
    stops at the first significant valley between two groups.
    """

    finds_k: ClassVar[bool] = True

    delta: float | None = parameter(
        None, "δ, the pheromone's spread; by default from the rows' spacing", at_least=1e-100
    )
    eta: float = parameter(1.0, "η, the step size", above=0)
    threshold: float = parameter(
        0.9, "the density ratio above which an ant joins a near centre", at_least=0, at_most=1
    )
    step: str = parameter(
        "mean_shift", "divide the pull by the density, or by n", choices=("mean_shift", "literal")
    )
    max_steps: int | None = parameter(
        None, "steps in one climb; by default 1,000, or 100,000 literal ones", at_least=1
    )
    scale: str = parameter("minmax", "the scaling of features", choices=("minmax", "none"))
    sample: int = parameter(5_000, "the most rows that get an ant", at_least=10, at_most=20_000)

    def partition(self, run: swarmkit.Run) -> swarmkit.Array:
        from swarmkit_apc.aggregation import fit_apc

        run.model = fit_apc(self, run)
        return run.model.cut()


@attrs.frozen
class Peaks(swarmkit.Partitioner):
    """Clusters of any shape, and their number, from the dips in density between them.

    Points climb a nearest-neighbour density, as in quick shift (Vedaldi and Soatto 2008). Their
    basins merge by the dip from peak to saddle, as in ToMATo (Chazal et al. 2013), unless that is
    significant. Clusters that touch are split at a valley along the line between them. It is akin
    to, but is not, the density peaks of Rodriguez and Laio (2014). Under a metric it works on
    coordinates from multidimensional scaling.
    """

    finds_k: ClassVar[bool] = True
    takes_pairs: ClassVar[bool] = True

    sample: int | None = parameter(
        None,
        "the most rows in the hierarchy; by default from 20,000 for few features to 8,000 for many",
        at_least=10,
        at_most=200_000,
    )

    def partition(self, run: swarmkit.Run) -> swarmkit.Array:
        from swarmkit_apc.peaks.fitting import fit_peaks

        problem = swarmkit.ClusteringProblem.require(run.problem, coordinates=False)
        if not problem.goes_by_pairs:
            run.model = fit_peaks(run, self.sample)
            return run.model.cut()
        points, projection = (
            problem.pairs.projected(run.rng) if problem.metric else (problem.data, None)
        )
        options: dict[str, Any] = {"seed": run.rng, "threads": run.threads}
        found = swarmkit.cluster(points, problem.k, self, sample_weight=problem.weights, **options)
        if projection is None:
            run.model = found.model
        elif projection.landmarks.dtype != object:  # which could not be saved
            run.model = attrs.evolve(projection, model=found.model.without_rows())
        return found.labels


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"apc": PheromoneDensity, "peaks": Peaks}
