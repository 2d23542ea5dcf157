"""The search on the sample, and Lloyd's passes over all the data."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np
from numpy.typing import ArrayLike

from swarmkit.clustering.inputs import as_rows, column_names
from swarmkit.clustering.minkowski import Minkowski
from swarmkit.clustering.objective import ClusterObjective
from swarmkit.clustering.partitions import Partitions
from swarmkit.clustering.problem import ClusteringProblem
from swarmkit.clustering.result import ClusterResult
from swarmkit.core import clock
from swarmkit.core.arrays import Array, Floats, Integers
from swarmkit.core.errors import Interrupted, Unsuitable
from swarmkit.core.optimizer import Optimizer
from swarmkit.core.parameters import check
from swarmkit.core.result import Result
from swarmkit.kernels.groups import group_means
from swarmkit.partitioned.sampling import Sampler

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PASSES = 10
_LEAST_GAIN = 1e-4  # the share of the SSE that a further pass must be sure to gain


@attrs.frozen(eq=False, kw_only=True)
class PartitionedResult(ClusterResult):
    """`labels` is a lazy Dask array. `value` and `sizes` are exact, from the last of `passes`.

    `evaluations` and `history` are those of `on_sample`, the search on the sample. After
    Ctrl-C there are no passes, so the value is NaN and `sizes` is empty.
    """

    sizes: Integers
    passes: int
    on_sample: ClusterResult = attrs.field(repr=False)
    lazy_outliers: Any = attrs.field(repr=False)

    @property
    def outliers(self) -> Any:
        """A lazy Dask array, by the limits of the sample."""
        return self.lazy_outliers

    @property
    def probabilities(self) -> None:
        """Too large to hold: map `predict_probabilities` over the partitions."""

    def plot(self, data: ArrayLike | None = None, **options: Any) -> "Figure":
        return self.on_sample.plot(data, **{"title": "A sample"} | options)

    def _repr_html_(self) -> str:
        heading = f"{len(self.labels):,} rows, with the value {self.value:,.7g}. On the sample:"
        return f"<p>{heading}</p>{self.on_sample._repr_html_()}"


class Totals(NamedTuple):
    """What a pass adds up. `residuals` is each cluster's weighted sum of row − centre."""

    value: float
    sizes: Integers
    weights: Floats
    residuals: Floats


_UNMEASURED = Totals(math.nan, np.empty(0, np.int64), np.empty(0), np.empty(0))


def cluster(
    data: Any,
    k: int | None,
    optimizer: Optimizer,
    criterion: ClusterObjective,
    sample_weight: ArrayLike | None,
    init: ArrayLike | None,
    solve: Callable[..., Result],
    options: Mapping[str, Any],
) -> PartitionedResult:
    """The arguments are those of `swarmkit.cluster`; `solve` and its `options` do the search."""
    if not isinstance(criterion, Minkowski):
        raise Unsuitable("Dask data needs an objective that adds up over rows, such as sse")
    if k is None and init is not None:
        k = len(as_rows(init, "init"))
    if k is not None:
        check("k", k, "int", at_least=1)
    started, partitions = clock.now(), Partitions(data, sample_weight)
    sampler = Sampler(k if optimizer.iterative else None, len(partitions))
    summary = partitions.fold(sampler.of_partition, sampler.merged)
    if summary is None or not len(summary.rows):
        raise ValueError("X has no rows" + (" with a weight above zero" if summary else ""))
    weights = None if (summary.weights == 1).all() else summary.weights
    problem = ClusteringProblem(summary.rows, k, criterion, weights, init)
    problem.rows.feature_names = column_names(data)
    lengths = [summary.lengths.get(number, 0) for number in range(len(partitions))]

    def conclude(
        found: ClusterResult, refined: ClusterResult, totals: Totals, passes: int
    ) -> PartitionedResult:
        fields: dict[str, Any] = attrs.asdict(refined, recurse=False) | {
            "x": refined.centers.ravel(),
            "value": totals.value,
            "labels": partitions.labelled(functools.partial(refined.predict, threads=1), lengths),
            "seconds": clock.now() - started,
        }
        flag = functools.partial(refined.predict_outliers, threads=1)
        fields["lazy_outliers"] = partitions.labelled(flag, lengths).astype(bool)
        return PartitionedResult(**fields, sizes=totals.sizes, passes=passes, on_sample=found)

    found = None
    try:
        found = solve(problem, optimizer, **options)
        assert isinstance(found, ClusterResult)
        return conclude(found, *_refine(partitions, found, problem.is_sse))
    except KeyboardInterrupt as interruption:
        if not isinstance(found := found or getattr(interruption, "result", None), ClusterResult):
            raise
        stopped = attrs.evolve(found, stop_reason="interrupted")
        raise Interrupted(conclude(found, stopped, _UNMEASURED, 0)) from interruption


def _refine(
    partitions: Partitions, found: ClusterResult, is_sse: bool
) -> tuple[ClusterResult, Totals, int]:
    """Lloyd's passes over all rows, while they gain enough. The last one only measures."""

    def measure(result: ClusterResult) -> Totals:
        return partitions.fold(functools.partial(_totals, result), _sum)

    result = attrs.evolve(found, labels=found.labels[:0], sample=None)  # small, to send to workers
    totals, passes = measure(result), 1
    while is_sse and totals.weights.all() and passes < _MOST_PASSES:
        shifts = totals.residuals / totals.weights[:, np.newaxis]
        least_gain = _LEAST_GAIN if passes > 1 else 1e-12
        if (shifts * totals.residuals).sum() <= least_gain * totals.value:
            break
        moved = attrs.evolve(result, centers=result.centers + shifts)
        after, passes = measure(moved), passes + 1
        if not after.weights.all():
            break
        result, totals = moved, after
    return result, totals, passes


def _totals(result: ClusterResult, _: int, rows: Array, weights: Floats | None) -> Totals:
    labels, centers = result.predict(rows, 1).astype(np.int32, copy=False), result.centers
    means, totals = group_means(rows, labels, result.k, weights)
    return Totals(
        result.objective.cost(rows, labels, centers, weights),
        np.bincount(labels, minlength=result.k),
        totals,
        totals[:, np.newaxis] * (means - centers),
    )


def _sum(totals: list[Totals]) -> Totals:
    return Totals._make(map(sum, zip(*totals, strict=True)))
