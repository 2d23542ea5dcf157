"""A Dask array or frame as partitions of whole rows, to reduce or to label."""

import uuid
from collections.abc import Callable, Sequence
from typing import Any

import dask
import dask.array
import numpy as np
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import ArrayLike

from swarmkit.clustering.inputs import as_rows, as_weights
from swarmkit.clustering.survey import column_ranges
from swarmkit.core.arrays import Array, Floats

_FAN_IN = 8


class Partitions:
    """Each use reads the partitions afresh, unless the collection was persisted."""

    def __init__(self, data: Any, sample_weight: ArrayLike | None = None) -> None:
        if not hasattr(data, "ndim"):
            raise TypeError(f"X must be a Dask array or frame, not a {type(data).__name__}")
        if data.ndim not in (1, 2):
            raise ValueError(f"X must be a table of rows and columns, not of shape {data.shape}")
        self._lengths: Sequence[float] | None = None
        if isinstance(data, dask.array.Array):
            if data.ndim == 2 and data.numblocks[1] > 1:
                data = data.rechunk({0: None if np.isnan(data.shape[0]) else "auto", 1: -1})
            self._lengths = data.chunks[0]
        self._rows = _delayed(data)
        self._weights = self._partition_weights(sample_weight)

    def __len__(self) -> int:
        return len(self._rows)

    def fold(self, work: Callable[..., Any], merge: Callable[[list[Any]], Any]) -> Any:
        """Merge `work(number, rows, weights)` of all partitions, in a fixed tree."""
        work = _as_task(work)
        level = [
            dask.delayed(_on_partition)(work, number, rows, weights)
            for number, (rows, weights) in enumerate(zip(self._rows, self._weights, strict=True))
        ]
        while len(level) > 1:
            groups = (level[at : at + _FAN_IN] for at in range(0, len(level), _FAN_IN))
            level = [dask.delayed(_on_group)(merge, group) for group in groups]
        return level[0].compute()

    def labelled(self, label: Callable[[Array], Array], lengths: Sequence[int] = ()) -> Any:
        """A lazy Dask array of each row's label."""
        task, name = _as_task(label), f"labels-{uuid.uuid4().hex}"
        layer = {(name, at): (_labels, task.key, rows.key) for at, rows in enumerate(self._rows)}
        graph = HighLevelGraph.from_collections(name, layer, [task, *self._rows])
        sizes = tuple(lengths or self._lengths or [np.nan] * len(self))
        # Not `concatenate`, which drops empty partitions, so that labels would not fit the frame.
        return dask.array.Array(graph, name, (sizes,), np.int32)

    def _partition_weights(self, weights: Any) -> list[Any]:
        if weights is None:
            return [None] * len(self)
        if self._lengths and not np.isnan(count := sum(self._lengths)):
            weights = dask.array.asarray(weights)
            if weights.shape != (count,):
                raise ValueError(
                    f"sample_weight needs one number for each of {count} rows, "
                    f"not shape {weights.shape}"
                )
            weights = weights.rechunk((self._lengths,))
        if getattr(weights, "npartitions", None) != len(self):
            raise ValueError("sample_weight must be a Dask column that is partitioned as X is")
        return _delayed(weights)


def _delayed(collection: Any) -> list[Any]:
    """One Delayed for each partition that the user sees."""
    if isinstance(collection, dask.array.Array):
        return list(collection.to_delayed().ravel())
    # A frame's full optimisation fuses partitions. Simplifying still reads only the columns used.
    return list(collection.simplify().to_delayed(optimize_graph=False))


def _as_task(function: Any) -> Any:
    """One entry in the graph, so that the arrays it holds travel once to each worker."""
    return dask.delayed(_identity)(function)


def _identity(value: Any) -> Any:
    return value


def _on_partition(work: Callable[..., Any], number: int, partition: Any, weights: Any) -> Any:
    """None for an empty partition, as a filter may leave."""
    if not len(partition):
        return None
    try:
        rows = as_rows(partition)
        column_ranges(rows)
        return work(number, rows, _as_weights(weights, len(rows)))
    except ValueError as error:
        raise ValueError(f"in partition {number}, {error}") from None


def _as_weights(weights: Any, count: int) -> Floats | None:
    is_left_out = weights is not None and len(weights) == count and not np.any(weights)
    return np.zeros(count) if is_left_out else as_weights(weights, count)


def _on_group(merge: Callable[[list[Any]], Any], outcomes: list[Any]) -> Any:
    present = [outcome for outcome in outcomes if outcome is not None]
    return merge(present) if present else None


def _labels(label: Callable[[Array], Array], partition: Any) -> Array:
    return (
        label(partition).astype(np.int32, copy=False) if len(partition) else np.empty(0, np.int32)
    )
