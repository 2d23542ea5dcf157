"""The validity indices that `swarmkit cluster` reports."""

import math

import swarmkit
from swarmkit import ClusterResult
from swarmkit.cli.fitting import Fit
from swarmkit.cli.request import Request
from swarmkit.clustering.tables import TableRows
from swarmkit.files import Dataset
from swarmkit.metrics.sampling import PAIRWISE_ROWS

CHOOSES_K = "silhouette"  # the index by which the best in a range of k is chosen
_INTERNAL, _EXTERNAL = ["beta", "s_dbw"], ["adjusted_rand", "rand", "jaccard"]
_MOST_ROWS, _SAMPLE_ROWS = 100_000, 10_000  # past the first, an internal index takes a sample


def chosen_indices(request: Request, data: Dataset, asked: list[str]) -> list[str]:
    """The usual ones, and those asked for. One that cannot be taken is refused."""
    metric = swarmkit.metric(request.criterion.metric)
    for name, index in zip(asked, map(swarmkit.index, asked), strict=True):
        if metric:
            index.require_any_metric(metric)
        if index.needs_truth and data.truth is None:
            raise ValueError(f"the index {name} needs known classes: give --truth")
    names = [] if metric else [*_INTERNAL]
    if len(request.counts) > 1:
        names.append(CHOOSES_K)
    if data.classes:
        names += _EXTERNAL
    return list(dict.fromkeys(names + asked))


def score(name: str, request: Request, fit: Fit, result: ClusterResult) -> float:
    """NaN where the index is undefined."""
    index, data, labels = swarmkit.index(name), fit.data, result.labels
    try:
        if index.needs_truth and data.truth is not None:
            known = data.truth >= 0
            return index(data.truth[known], labels[known])
        rows = fit.counted_rows(sample_size(name, len(labels)))
        values = request.rows(data, rows) if result.metric else data.X[rows]
        if data.has_gaps and not result.metric:
            values = TableRows(values).completed(labels[rows], None)
        return index(values, labels[rows], result.metric)
    except ValueError:  # the answer to one cluster, to one for each row, or to no row at all
        return math.nan


def sample_size(name: str, count: int) -> int:
    """On how many of `count` rows an index is taken."""
    index = swarmkit.index(name)
    most, size = (PAIRWISE_ROWS, PAIRWISE_ROWS) if index.pairwise else (_MOST_ROWS, _SAMPLE_ROWS)
    return count if count <= most or index.needs_truth else size
