"""Clustering by density: points climb to peaks, and the peaks are merged."""

from typing import Any, ClassVar

import attrs

import swarmkit
from swarmkit import parameter


@attrs.frozen
class PheromoneDensity(swarmkit.Partitioner):
    """APC: ants climb the density of their own pheromone, and average linkage joins their groups.

    Ghosh, Halder, Kothari and Ghosh (2008), Aggregation pheromone density based data clustering.
    An ant joins the nearest matching centre and founds one only if none matches, where the paper's
    listing founds one for every mismatch. Departures: features are scaled to [0, 1], on which the
    paper is silent; the default step divides by the density and not by n, and is lengthened where
    it creeps, which reaches the peaks far sooner; a large table is sampled. Without k, merging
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
        from swarmkit_apc.fitting import fit_apc

        run.model = fit_apc(self, run)
        return run.model.cut()


@attrs.frozen
class Peaks(swarmkit.Partitioner):
    """Density peaks: clusters of any shape, and their number, from the dips between them.

    It keeps APC's climb and merge, but is not the paper's method: the density adapts to the
    spacing of neighbours, basins merge by the significance of the dip between them, and mounds
    that touch are told apart by a valley along the line between them.
    """

    finds_k: ClassVar[bool] = True

    sample: int | None = parameter(
        None,
        "the most rows in the hierarchy; by default 20,000, or 8,000 above four features",
        at_least=10,
        at_most=200_000,
    )

    def partition(self, run: swarmkit.Run) -> swarmkit.Array:
        from swarmkit_apc.fitting import fit_peaks

        run.model = fit_peaks(self, run)
        return run.model.cut()


@swarmkit.hookimpl
def swarmkit_optimizers() -> dict[str, Any]:
    return {"apc": PheromoneDensity, "peaks": Peaks}
