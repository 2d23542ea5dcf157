"""Each row's two nearest medoids, kept up to date through swaps.

`matrix[j, i]` is the dissimilarity of row i to row j. A medoid goes by its *slot*, from 0 to k − 1.
"""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, inlined, leaf
from swarmkit.kernels.arrays import aligned, unsigned
from swarmkit.kernels.vectors.blocks import block_count
from swarmkit.kernels.vectors.simd import (
    LANES,
    Vector,
    broadcast,
    cast,
    fma,
    lane,
    lane_numbers,
    load,
    load_within,
    lowest_bit,
    mask_bits,
    maximum,
    minimum,
    select,
    store,
    total,
)

_UNKNOWN, _NO_ROW = -1, -2  # in place of a slot


class Assignment(NamedTuple):
    medoids: Integers
    nearest_slots: Array  # int32; this and the following are padded to whole vectors
    second_slots: Array
    nearest: Array  # the dissimilarities, of the matrix's dtype
    second: Array
    third: Array  # a lower bound, which often spares a search for the second nearest

    @staticmethod
    def empty(matrix: Array, k: int) -> "Assignment":
        shape = (block_count(len(matrix)) * LANES,)
        dtypes = np.int32, np.int32, matrix.dtype, matrix.dtype, matrix.dtype
        return Assignment(np.empty(k, np.int64), *(aligned(shape, dtype) for dtype in dtypes))


class Nearest(NamedTuple):
    """An Assignment's entries for one vector of rows."""

    nearest_slots: Vector
    second_slots: Vector
    nearest: Vector
    second: Vector
    third: Vector


@inlined
def _read(rows: Assignment, at: int) -> Nearest:
    slots = load(rows.nearest_slots, at), load(rows.second_slots, at)
    return Nearest(*slots, load(rows.nearest, at), load(rows.second, at), load(rows.third, at))


@inlined
def _write(rows: Assignment, at: int, entries: Nearest) -> None:
    store(rows.nearest_slots, at, entries.nearest_slots)
    store(rows.second_slots, at, entries.second_slots)
    store(rows.nearest, at, entries.nearest)
    store(rows.second, at, entries.second)
    store(rows.third, at, entries.third)


@inlined
def _with_medoid(old: Nearest, slot: int, new: Vector) -> Nearest:
    is_nearest = new < old.nearest
    return Nearest(
        select(is_nearest, slot, old.nearest_slots),
        select(is_nearest, old.nearest_slots, select(new <= old.second, slot, old.second_slots)),
        minimum(new, old.nearest),
        minimum(maximum(new, old.nearest), old.second),
        minimum(maximum(new, old.second), old.third),
    )


@inlined
def _without_medoid(old: Nearest, slot: int) -> Nearest:
    was_nearest = old.nearest_slots == slot
    was_either = was_nearest | (old.second_slots == slot)
    return Nearest(
        select(was_nearest, old.second_slots, old.nearest_slots),
        select(was_either, _UNKNOWN, old.second_slots),
        select(was_nearest, old.second, old.nearest),
        select(was_either, old.third, old.second),
        old.third,
    )


@leaf
def clear(rows: Assignment, count: int) -> None:
    """Leave `count` rows without any medoid."""
    for at in range(0, count, LANES):
        far = select(lane_numbers() < count - at, broadcast(math.inf, rows.nearest), -1.0)
        nobody = broadcast(_NO_ROW, np.int32)
        _write(rows, at, Nearest(nobody, nobody, far, far, far))


@leaf
def add(matrix: Array, rows: Assignment, slot: int, medoid: int) -> None:
    """Put a medoid in a vacant slot."""
    rows.medoids[slot], to_medoid = medoid, matrix[medoid]
    for at in range(0, len(matrix), LANES):
        new = load_within(to_medoid, at)
        if mask_bits(new < load(rows.third, at)):
            _write(rows, at, _with_medoid(_read(rows, at), slot, new))


@leaf
def swap(matrix: Array, rows: Assignment, slot: int, medoid: int, is_active: Array) -> None:
    """Replace the medoid in a slot. Each slot that wins or loses a row becomes active."""
    rows.medoids[slot], to_medoid, is_active[slot] = medoid, matrix[medoid], True
    for at in range(0, len(matrix), LANES):
        new = load_within(to_medoid, at)
        had_slot = (load(rows.nearest_slots, at) == slot) | (load(rows.second_slots, at) == slot)
        if not mask_bits(had_slot | (new < load(rows.third, at))):
            continue
        before = _read(rows, at)
        after = _with_medoid(_without_medoid(before, slot), slot, new)
        _write(rows, at, after)
        moved = mask_bits(before.nearest_slots != after.nearest_slots)
        while moved:
            place = lowest_bit(moved)
            is_active[unsigned(lane(before.nearest_slots, place))] = True
            is_active[unsigned(rows.nearest_slots[at + place])] = True
            moved &= moved - 1
        unknown = mask_bits(after.second_slots == _UNKNOWN)
        while unknown:
            _find_second(matrix, rows, at + lowest_bit(unknown))
            unknown &= unknown - 1


@inlined
def _find_second(matrix: Array, rows: Assignment, row: int) -> None:
    nearest_slot, second_slot, second, third = rows.nearest_slots[row], 0, math.inf, math.inf
    for slot in range(len(rows.medoids)):
        found = matrix[unsigned(rows.medoids[slot]), unsigned(row)]
        found = math.inf if slot == nearest_slot else found
        second_slot = slot if found < second else second_slot
        second, third = min(second, found), min(third, max(second, found))
    rows.second_slots[row], rows.second[row], rows.third[row] = second_slot, second, third


@leaf
def copy(source: Assignment, target: Assignment) -> None:
    for slot in range(len(source.medoids)):
        target.medoids[slot] = source.medoids[slot]
    for at in range(0, len(source.nearest), LANES):
        _write(target, at, _read(source, at))


@leaf
def weighted_sum(rows: Assignment, weights: Floats) -> float:
    sums = broadcast(0, weights)
    for at in range(0, len(weights), LANES):
        sums = fma(load(weights, at), cast(load(rows.nearest, at), weights), sums)
    return total(sums)
