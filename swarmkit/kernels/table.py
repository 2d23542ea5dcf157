"""The rows of a search, copied once into the form that its kernels read fastest.

Rows are shifted, scaled to about ±1 and put in kd-tree order, so that the 32 rows of a block lie
in a small box, and one vector operation tells which of 32 blocks a centre can matter to.
"""

import math
from typing import Any, NamedTuple

import attrs
import numpy as np

from swarmkit.kernels import Array, Floats, inlined, leaf, linked
from swarmkit.kernels.arrays import aligned, middle_row, readonly
from swarmkit.kernels.vectors.blocks import block_count
from swarmkit.kernels.vectors.simd import LANES, greatest, least, load

_PROBES = 16  # rows looked at to choose the axis of a split


class Table(NamedTuple):
    """What the kernels read."""

    rows: Array  # (n, d), with room after the last row to load a whole vector
    blocks: Array  # (blocks, d, 32)
    boxes: Array  # (blocks / 32, 2 d, 32): the lower, then the upper corner of each block
    weights: Array  # a mean of 1, and 0 in the spare lanes
    weighted: bool


@attrs.frozen(eq=False)
class ScaledTable:
    """A table, and the map between its coordinates and the user's."""

    table: Table
    order: Array  # the row that is at each position of the table
    origin: Floats
    scale: float
    weight_unit: float
    total_sse: float  # about the origin, in the user's units

    def to_table(self, centers: Array) -> Floats:
        """Centres in the table's coordinates."""
        return np.minimum(np.maximum((centers - self.origin) * self.scale, -1.0), 1.0)

    def from_table(self, centers: Floats) -> Floats:
        """Centres in the user's coordinates."""
        return centers / self.scale + self.origin

    def user_sse(self, sse: float) -> float:
        """A table's SSE in the user's units."""
        return sse * self.weight_unit / self.scale / self.scale


def prepare(rows: Array, weights: Floats | None, dtype: Any) -> ScaledTable:
    """Copy rows, whose weights must be positive, into a table of float32 or float64."""
    count, features = rows.shape
    blocks = block_count(count)
    table = Table(
        np.zeros((count + LANES // features + 1, features), dtype)[:count],
        aligned((blocks, features, LANES), dtype),
        aligned((block_count(blocks), 2 * features, LANES), dtype),
        np.zeros(blocks * LANES, dtype),
        weights is not None,
    )
    origin = middle_row(rows)
    if table.rows.itemsize == 8:  # shift only the columns so close together that no digit is lost
        origin *= (abs(rows - origin) <= abs(origin) / 2).all(axis=0)
    order = np.arange(count, dtype=np.int32)
    scale, spread = _fill(readonly(rows), origin, order, np.empty(count, dtype), table)
    unit = 1.0 if weights is None else float(weights.mean())
    table.weights[:count] = 1 if weights is None else weights[order] / unit
    return ScaledTable(table, order, origin, scale, unit, spread * unit / scale / scale)


@leaf
def _fill(
    rows: Array, origin: Floats, order: Array, keys: Array, table: Table
) -> tuple[float, float]:
    count, features = rows.shape
    extent = 1e-150
    for row in range(count):
        for feature in range(features):
            gap = abs(rows[row, feature] - origin[feature])
            if gap > extent:
                extent = gap
    scale = 2.0 ** -math.ceil(math.log2(extent))
    _order_by_splits(rows, origin, scale, order, keys)
    spread = 0.0
    for place in range(len(table.weights)):
        row, square = min(place, count - 1), 0.0
        for feature in range(features):
            value = (rows[order[row], feature] - origin[feature]) * scale
            table.rows[row, feature] = table.blocks[place // LANES, feature, place % LANES] = value
            square += value * value
        spread += square
    for place in range(len(table.boxes) * LANES):
        for feature in range(features):
            values = load(table.blocks, (min(place, len(table.blocks) - 1), feature))
            table.boxes[place // LANES, feature, place % LANES] = least(values)
            table.boxes[place // LANES, features + feature, place % LANES] = greatest(values)
    return scale, spread


@linked
@leaf
def _order_by_splits(rows: Array, origin: Floats, scale: float, order: Array, keys: Array) -> None:
    """Halve the blocks again and again, each time across the axis of widest spread."""
    blocks, parts = (len(order) + LANES - 1) // LANES, 1
    while parts < blocks:
        for part in range(parts):
            start = blocks * part // parts * LANES
            middle = blocks * (2 * part + 1) // (2 * parts) * LANES
            stop = min(blocks * (part + 1) // parts * LANES, len(order))
            if start < middle < stop:
                axis = _widest_axis(rows, order, start, stop)
                for place in range(start, stop):
                    keys[place] = (rows[order[place], axis] - origin[axis]) * scale
                _split(keys, order, start, middle, stop)
        parts *= 2


@linked
@leaf
def _widest_axis(rows: Array, order: Array, start: int, stop: int) -> int:
    step, widest, axis = (stop - start) // (2 * _PROBES), -1.0, 0
    half = step * _PROBES
    for feature in range(rows.shape[1]):
        width = 0.0
        for probe in range(_PROBES):
            place = start + probe * step
            width += abs(rows[order[place], feature] - rows[order[place + half], feature])
        if width > widest:
            widest, axis = width, feature
    return axis


@linked
@leaf
def _split(keys: Array, order: Array, start: int, middle: int, stop: int) -> None:
    """Quickselect without branches: the least keys end before `middle`."""
    for _ in range(32):  # a poor order only costs speed, so bad luck is cut short
        a, b, c = keys[start], keys[(start + stop) // 2], keys[stop - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        cut = _partition(keys, order, start, stop, pivot, False)
        if cut == start:
            cut = _partition(keys, order, start, stop, pivot, True)
            if cut > middle:
                return
        if cut == middle:
            return
        start, stop = (cut, stop) if cut < middle else (start, cut)


@linked
@inlined
def _partition(keys: Array, order: Array, start: int, stop: int, pivot: float, ties: bool) -> int:
    cut = np.uint64(start)
    for place in range(np.uint64(start), np.uint64(stop)):
        key, row = keys[place], order[place]
        keys[place], order[place] = keys[cut], order[cut]
        keys[cut], order[cut] = key, row
        cut += np.uint64(key <= pivot if ties else key < pivot)
    return int(np.int64(cut))
