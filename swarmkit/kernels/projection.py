"""Approximate principal axes, by subspace iteration (Halko, Martinsson and Tropp 2011)."""

import functools
from collections.abc import Callable

import attrs
import numpy as np

from swarmkit.kernels import Array, Floats, spans, spread
from swarmkit.kernels.products import Scaling, single_threaded_blas

_ROWS_PER_AXIS = 8  # in the first of the two iterations, which only has to be rough
_CHUNK, _MOST_JOBS = 2**17, 8  # values that stay in the CPU's cache; each job has a sum of its own


@attrs.frozen(eq=False)
class Projection:
    """Orthonormal axes that span about what the leading principal axes do, the longest first.

    The rows are read a chunk at a time, so no centred copy of them is held.
    """

    scaling: Scaling
    axes: Array  # (features, axes); an axis beyond the rank of the rows is zero

    @classmethod
    def fit(cls, rows: Array, count: int, extent: float, threads: int = 1) -> "Projection":
        """`count` axes for rows in which no feature varies by more than `extent`."""
        some = np.ascontiguousarray(rows[:: len(rows) // (_ROWS_PER_AXIS * count) + 1])
        scaling = Scaling(some.mean(axis=0, dtype=np.float64), 1 / (extent or 1.0))
        axes = np.random.default_rng(0).random((rows.shape[1], count), np.float32) - 0.5
        with single_threaded_blas():
            for sample in some, rows:
                times_covariance = functools.partial(_times_covariance, axes)
                axes = _orthonormal(_in_chunks(sample, scaling, times_covariance, threads))
        return cls(scaling, axes)

    def project(self, rows: Array, threads: int = 1) -> Floats:
        """The rows' coordinates along the axes."""
        coordinates = np.empty((len(rows), self.axes.shape[1]))

        def fill(chunk: Array, start: int) -> float:
            coordinates[start : start + len(chunk)] = chunk @ self.axes
            return 0.0

        with single_threaded_blas():
            _in_chunks(rows, self.scaling, fill, threads)
        coordinates /= self.scaling.scale
        return coordinates

    def restore(self, coordinates: Floats) -> Floats:
        """The points that have these coordinates."""
        return self.scaling.origin + np.einsum("pa,fa->pf", coordinates, self.axes)


def _times_covariance(axes: Array, chunk: Array, _: int) -> Array:
    return chunk.T @ (chunk @ axes)


def _orthonormal(vectors: Array) -> Array:
    """An orthonormal basis of the columns' span, from the eigenvectors of their Gram matrix."""
    vectors = vectors.astype(np.float64)
    squares, rotation = np.linalg.eigh(vectors.T @ vectors)
    lengths = np.sqrt(np.where(squares > 1e-13 * squares[-1], squares, np.inf))
    return (vectors @ (rotation / lengths)[:, ::-1]).astype(np.float32)


def _in_chunks(
    rows: Array, scaling: Scaling, work: Callable[[Array, int], Array | float], threads: int
) -> Array:
    """The sum of `work(scaled rows, number of the first)` over chunks of the rows."""
    size = max(_CHUNK // rows.shape[1], 32)

    def job(span: tuple[int, int]) -> Array | float:
        total: Array | float = 0.0
        for start in range(*span, size):
            chosen = np.arange(start, min(start + size, span[1]), dtype=np.int32)
            total += work(scaling.augmented(rows, chosen)[: len(chosen), :-2], start)
        return total

    jobs = spans(len(rows), max(8 * size, len(rows) // _MOST_JOBS + 1))
    return np.asarray(sum(spread(job, jobs, threads)))
