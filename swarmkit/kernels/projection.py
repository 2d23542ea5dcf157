"""Wide rows along their leading principal axes, where nearly all that parts their clusters lies.

The axes come from two steps of subspace iteration from a random start (Halko, Martinsson and Tropp
2011). No BLAS is called, so no result depends on its threads.
"""

import math

import attrs
import numpy as np

from swarmkit.kernels import Array, Floats, leaf, spans, spread
from swarmkit.kernels.arrays import aligned_zeros, middle_row, readonly
from swarmkit.kernels.vectors.blocks import block_count
from swarmkit.kernels.vectors.simd import LANES, broadcast, fma, load, store, total

_ROWS_AN_AXIS = 8  # in the first step, which only has to be rough
_PIECE, _MOST_PIECES = 2048, 8  # rows that pay for a thread; each piece has sums of its own


@attrs.frozen(eq=False)
class Projection:
    """Orthonormal axes about an origin. Their number is a multiple of 32."""

    origin: Floats
    scale: float  # which brings the rows within the range of float32
    axes: Array  # (features, axes)

    @classmethod
    def fit(cls, rows: Array, extent: float, width: int, threads: int) -> "Projection":
        """`width` axes for rows in which no feature varies by more than `extent`."""
        axes = aligned_zeros((rows.shape[1], width), np.float32)
        axes[:] = np.random.default_rng(0).random(axes.shape, np.float32) - 0.5
        projection = cls(middle_row(rows), 1 / (extent or 1.0), axes)
        for some in rows[:: len(rows) // (_ROWS_AN_AXIS * width) + 1].copy(), rows:
            pulls = projection._pass(some, threads, pulling=True)[1]
            _orthonormalize(pulls)
            axes[:] = pulls.T[: len(axes)]
        return projection

    def project(self, rows: Array, threads: int = 1) -> Floats:
        """The rows' coordinates along the axes."""
        return self._pass(rows, threads, pulling=False)[0]

    def restore(self, coordinates: Floats) -> Floats:
        """The points that have these coordinates."""
        return self.origin + np.einsum("pa,fa->pf", coordinates, self.axes)

    def _pass(self, rows: Array, threads: int, pulling: bool) -> tuple[Floats, Floats]:
        """The coordinates and, if `pulling`, for each axis the sum of rows × coordinate."""
        features, width = self.axes.shape
        coordinates, length = (
            np.empty((len(rows), 0 if pulling else width)),
            block_count(features) * LANES,
        )

        def through(span: tuple[int, int]) -> Array:
            shapes = (LANES, length), (LANES, width), (width, LANES), (width * pulling, length)
            shifted, along, across, pulls = (aligned_zeros(shape, np.float32) for shape in shapes)
            some, out = readonly(rows[slice(*span)]), coordinates[slice(*span)]
            _project(some, self.origin, self.scale, self.axes, shifted, along, across, out, pulls)
            return pulls

        pieces = spans(len(rows), max(_PIECE, len(rows) // _MOST_PIECES + 1))
        return coordinates, sum(spread(through, pieces, threads), np.zeros(length))


@leaf
def _project(
    rows: Array,
    origin: Floats,
    scale: float,
    axes: Array,
    shifted: Array,
    along: Array,
    across: Array,
    coordinates: Floats,
    pulls: Array,
) -> None:
    """32 rows at a time: `along` gets their coordinates, and `across` the same transposed."""
    for start in range(0, len(rows), LANES):
        count = min(LANES, len(rows) - start)
        for place in range(count):
            for feature in range(len(origin)):
                shifted[place, feature] = (rows[start + place, feature] - origin[feature]) * scale
            for axis in range(axes.shape[1]):
                along[place, axis] = 0
        _add_product(shifted, axes, len(axes), along)
        for place in range(count):
            for axis in range(coordinates.shape[1]):
                coordinates[start + place, axis] = along[place, axis] * (1 / scale)
            for axis in range(len(pulls)):
                across[axis, place] = along[place, axis]
        _add_product(across, shifted, count, pulls)


@leaf
def _add_product(left: Array, right: Array, depth: int, out: Array) -> None:
    """out += left[:, :depth] @ right[:depth], four rows by 32 columns at a time."""
    for at in range(0, out.shape[1], LANES):
        for row in range(0, len(out), 4):
            a, b = load(out, (row, at)), load(out, (row + 1, at))
            c, d = load(out, (row + 2, at)), load(out, (row + 3, at))
            for step in range(depth):
                x = load(right, (step, at))
                a, b = fma(x, left[row, step], a), fma(x, left[row + 1, step], b)
                c, d = fma(x, left[row + 2, step], c), fma(x, left[row + 3, step], d)
            store(out, (row, at), a)
            store(out, (row + 1, at), b)
            store(out, (row + 2, at), c)
            store(out, (row + 3, at), d)


@leaf
def _orthonormalize(vectors: Floats) -> None:
    """Modified Gram-Schmidt. A vector that the earlier ones span becomes zero."""
    for one in range(len(vectors)):
        before = _dot(vectors, one, one)
        for other in range(one):
            overlap = _dot(vectors, one, other)
            for at in range(0, vectors.shape[1], LANES):
                rest = fma(load(vectors, (other, at)), -overlap, load(vectors, (one, at)))
                store(vectors, (one, at), rest)
        square = _dot(vectors, one, one)
        factor = 1 / math.sqrt(square) if square > 1e-24 * before else 0.0
        for at in range(0, vectors.shape[1], LANES):
            store(vectors, (one, at), load(vectors, (one, at)) * factor)


@leaf
def _dot(vectors: Floats, one: int, other: int) -> float:
    products = broadcast(0, vectors)
    for at in range(0, vectors.shape[1], LANES):
        products = fma(load(vectors, (one, at)), load(vectors, (other, at)), products)
    return total(products)
