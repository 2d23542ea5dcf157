"""Distances from matrix products, which BLAS takes near the peak speed of any CPU."""

import contextlib
import functools
import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike
from threadpoolctl import ThreadpoolController

from swarmkit.kernels import Array, Floats, compiler, inlined
from swarmkit.kernels.arrays import aligned, middle_row, readonly
from swarmkit.kernels.vectors.blocks import block_count
from swarmkit.kernels.vectors.simd import LANES

# Values in a chunk of rows that stays in the CPU's cache, and the most distances taken at once.
_CACHED_VALUES, _MOST_DISTANCES = 2**17, 6_000_000


class _Blas:
    """The limit on its threads belongs to the process, so overlapping callers share one."""

    lock, users, restore = threading.Lock(), 0, contextlib.ExitStack()
    controller = staticmethod(functools.cache(ThreadpoolController))


@contextlib.contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS to its caller's thread, so that `threads` holds and no result depends on it."""
    with _Blas.lock:
        if not _Blas.users:
            _Blas.restore.enter_context(_Blas.controller().limit(limits=1, user_api="blas"))
        _Blas.users += 1
    try:
        yield
    finally:
        with _Blas.lock:
            _Blas.users -= 1
            if not _Blas.users:
                _Blas.restore.close()


@inlined
def float32_scale(extent: float) -> float:
    """A factor for values up to `extent`: high, so that few of their squares underflow float32."""
    return 2.0**40 / extent if extent > 1e-280 else 1.0


class Scaling(NamedTuple):
    """x ↦ (x − origin) · scale, which brings points within the range of float32."""

    origin: Floats
    scale: float

    def apply(self, rows: Array, chosen: Array) -> Array:
        """The rows with these numbers (int32), in float32."""
        return self.augmented(rows, chosen)[: len(chosen), :-2]

    def augmented(self, rows: Array, chosen: Array, dtype: DTypeLike = np.float32) -> Array:
        """(x, ‖x‖², 1) for each chosen row x, scaled. The last is repeated to fill its block."""
        out = aligned((block_count(len(chosen)) * LANES, rows.shape[1] + 2), dtype)
        _fill_augmented(readonly(rows), chosen, self.origin, self.scale, out)
        return out


@compiler(_nrt=False, fastmath={"reassoc"})
def _fill_augmented(rows: Array, chosen: Array, origin: Floats, scale: float, out: Array) -> None:
    features = len(origin)
    for place in range(len(out)):
        row, square = chosen[min(place, len(chosen) - 1)], out.dtype.type(0)
        for feature in range(features):
            x = out.dtype.type((rows[row, feature] - origin[feature]) * scale)
            out[place, feature] = x
            square += x * x
        out[place, features], out[place, features + 1] = square, 1


class ExpandedCenters(NamedTuple):
    """Centres as rows (−2c, 1, ‖c‖²), whose product with (x, ‖x‖², 1) is ‖x − c‖²."""

    scaling: Scaling
    matrix: Array

    @classmethod
    def of(cls, centers: Floats, dtype: DTypeLike = np.float32) -> "ExpandedCenters":
        origin, k = middle_row(centers), len(centers)
        extent = max((centers.max(axis=0) - origin).max(), (origin - centers.min(axis=0)).max())
        scaling = Scaling(origin, float32_scale(extent))
        matrix = scaling.augmented(centers, np.arange(k, dtype=np.int32), dtype)[:k]
        matrix[:, :-2] *= -2
        matrix[:, -1], matrix[:, -2] = matrix[:, -2], 1
        return cls(scaling, matrix)

    @property
    def chunk(self) -> int:
        """How many rows to take at once. Many centres need many, as BLAS repacks them each time."""
        k, width = self.matrix.shape
        rows = min(max(_CACHED_VALUES // (k + width), min(k, 1000), 200), _MOST_DISTANCES // k)
        return (block_count(rows) | 1) * LANES  # an odd stride spreads over the cache's sets

    def squared_distances(self, rows: Array, chosen: Array) -> tuple[Array, Array]:
        """The scaled ‖x − c‖² as [centre][row], and each row's scaled ‖x‖².

        The rounding error grows with ‖x‖², and a row far beyond the centres may get NaN.
        """
        augmented = self.scaling.augmented(rows, chosen, self.matrix.dtype)
        distances = aligned((len(self.matrix), len(augmented)), self.matrix.dtype)
        with np.errstate(all="ignore"):
            return np.matmul(self.matrix, augmented.T, out=distances), augmented[:, -2].copy()
