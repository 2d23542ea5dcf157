"""What `swarmkit cluster` found, ready to be printed, drawn or saved."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

import swarmkit
from swarmkit import ClusterResult, plots
from swarmkit.cli.terminal import finite
from swarmkit.core.arrays import Integers
from swarmkit.files import Dataset, Model
from swarmkit.metrics.sampling import PAIRWISE_ROWS, sample_of
from swarmkit.plots import choice

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INTERNAL, EXTERNAL = ["beta", "s_dbw"], ["rand", "jaccard"]
CHOOSER = "silhouette"  # of the best in a range of k
# Past the first number of rows, an internal index is taken on a sample of the second.
SAMPLING, PAIRWISE_SAMPLING = (100_000, 10_000), (PAIRWISE_ROWS, PAIRWISE_ROWS)


@attrs.frozen(eq=False)
class Outcome:
    data: Dataset
    result: ClusterResult  # with its clusters numbered from the largest down
    sizes: Integers
    model: Model
    asked: str  # the recipe, as against the one that ran
    k_given: bool
    metrics: dict[str, float]
    comparison: list[dict[str, Any]]  # a row for each k, if a range was given

    @staticmethod
    def check(data: Dataset, indices: list[str]) -> None:
        for name in indices:
            if swarmkit.index(name).needs_truth and data.truth is None:
                raise ValueError(f"the index {name} needs known classes: give --truth")

    @classmethod
    def of(
        cls,
        data: Dataset,
        results: list[ClusterResult],
        asked: str,
        objective: str,
        k_given: bool,
        indices: list[str],
    ) -> "Outcome":
        is_range = len(results) > 1
        names = INTERNAL + [CHOOSER] * is_range + EXTERNAL * bool(data.classes) + indices
        scores = [{name: _score(name, data, each.labels) for name in names} for each in results]
        best, comparison = 0, []
        if is_range:
            best = int(np.nan_to_num([score[CHOOSER] for score in scores], nan=-2).argmax())
            comparison = [
                {"k": each.k, "value": each.value, "smallest": int(_sizes(each).min()), **score}
                for each, score in zip(results, scores, strict=True)
            ]
        found = results[best]
        sizes = _sizes(found)
        order = _largest_first(found, sizes)
        numbers = order.argsort().astype(np.int32)
        result = attrs.evolve(
            found, labels=numbers.take(found.labels), centers=found.centers[order]
        )
        model = Model.of(data, found, objective, numbers)
        return cls(data, result, sizes[order], model, asked, k_given, scores[best], comparison)

    @property
    def sampled(self) -> dict[str, int]:
        """The indices that were taken on a sample, and its size."""
        sizes = {name: _sample_size(name, len(self.data.X)) for name in self.metrics}
        return {name: size for name, size in sizes.items() if size < len(self.data.X)}

    def report(self) -> dict[str, Any]:
        data, result = self.data, self.result
        return {
            "rows": len(data.kept),
            "rows_used": len(data.X),
            "features": data.features,
            "left_out": data.left_out,
            "kinds": data.kinds,
            "axes": data.axes,
            "scale": data.scaling.name,
            "k": result.k,
            "optimizer": result.optimizer,
            "objective": self.model.objective,
            "value": finite(result.value),
            "feasible": bool(result.feasible),
            "evaluations": result.evaluations,
            "seconds": result.seconds,
            "stop_reason": result.stop_reason,
            "seed": result.seed,
            "metrics": {name: finite(value) for name, value in self.metrics.items()},
            "sampled_metrics": self.sampled,
            "comparison": [
                {key: cell if math.isfinite(cell) else None for key, cell in row.items()}
                for row in self.comparison
            ],
            "candidates": list(map(choice.record, choice.candidates(result))),
            "sizes": self.sizes.tolist(),
            "centers": [list(map(finite, row)) for row in data.scaling.restore(result.centers)],
            "labels": data.label_column(result.labels).to_list(),
        }

    def figure(self) -> "Figure":
        data = self.data
        return plots.overview(
            self.result,
            data.X,
            features=data.axes,
            title=Path(data.table.source).name,
            restore=data.scaling.restore,
            comparison=self.comparison,
        )


def _score(name: str, data: Dataset, labels: Integers) -> float:
    index = swarmkit.index(name)
    if index.needs_truth:
        assert data.truth is not None
        known = data.truth >= 0
        return index(data.truth[known], labels[known])
    rows = sample_of(len(labels), _sample_size(name, len(labels)))
    try:
        return index(data.X[rows], labels[rows])
    except ValueError:  # scikit-learn's answer to one cluster, or to as many as there are rows
        return math.nan


def _sample_size(name: str, count: int) -> int:
    index = swarmkit.index(name)
    limit, size = PAIRWISE_SAMPLING if index.pairwise else SAMPLING
    return count if count <= limit or index.needs_truth else size


def _sizes(result: ClusterResult) -> Integers:
    return np.bincount(result.labels, minlength=result.k)


def _largest_first(result: ClusterResult, sizes: Integers) -> Integers:
    """Equal sizes go by their centres, so that one partition always gets the same numbers."""
    return np.lexsort([*result.centers.T[::-1], -sizes])
