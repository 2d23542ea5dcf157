"""Approximate principal axes, by subspace iteration (Halko, Martinsson and Tropp 2011)."""

import functools

import attrs
import numpy as np

from swarmkit.kernels import Array, Floats, spans, spread
from swarmkit.kernels.products import Scaling, single_threaded_blas

_ROWS_PER_AXIS = 8, 32  # in the samples of the two iterations
_CHUNK = 2**17  # values that stay in the CPU's cache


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
        rough, fine = (
            np.arange(0, len(rows), len(rows) // (size * count) + 1, dtype=np.int32)
            for size in _ROWS_PER_AXIS
        )
        scaling = Scaling(rows[rough].mean(axis=0, dtype=np.float64), 1 / (extent or 1.0))
        axes = np.random.default_rng(0).random((rows.shape[1], count), np.float32) - 0.5
        with single_threaded_blas():
            for sample in rough, fine:
                times_covariance = functools.partial(_times_covariance, scaling, rows, axes)
                axes = _orthonormal(
                    np.sum(spread(times_covariance, _chunks(rows, sample), threads), 0)
                )
        return cls(scaling, axes)

    def project(self, rows: Array, threads: int = 1) -> Floats:
        """The rows' coordinates along the axes."""
        coordinates = np.empty((len(rows), self.axes.shape[1]))

        def fill(chosen: Array) -> None:
            coordinates[chosen[0] : chosen[-1] + 1] = self.scaling.apply(rows, chosen) @ self.axes

        with single_threaded_blas():
            spread(fill, _chunks(rows, np.arange(len(rows), dtype=np.int32)), threads)
        coordinates /= self.scaling.scale
        return coordinates

    def restore(self, coordinates: Floats) -> Floats:
        """The points that have these coordinates."""
        return self.scaling.origin + np.einsum("pa,fa->pf", coordinates, self.axes)


def _chunks(rows: Array, chosen: Array) -> list[Array]:
    return [chosen[slice(*span)] for span in spans(len(chosen), max(_CHUNK // rows.shape[1], 128))]


def _times_covariance(scaling: Scaling, rows: Array, axes: Array, chosen: Array) -> Array:
    chunk = scaling.apply(rows, chosen)
    return chunk.T @ (chunk @ axes)


def _orthonormal(vectors: Array) -> Array:
    """An orthonormal basis of the columns' span, from the eigenvectors of their Gram matrix."""
    vectors = vectors.astype(np.float64)
    squares, rotation = np.linalg.eigh(vectors.T @ vectors)
    lengths = np.sqrt(np.where(squares > 1e-13 * squares[-1], squares, np.inf))
    return (vectors @ (rotation / lengths)[:, ::-1]).astype(np.float32)
