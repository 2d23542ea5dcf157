"""Evaluating swaps: of a medoid for the rows near it, and of any medoid for one row."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, Integers, inlined, leaf
from swarmkit.kernels.arrays import unsigned
from swarmkit.kernels.groups import inlined_sum
from swarmkit.kernels.vectors.blocks import padded
from swarmkit.kernels.vectors.simd import LANES, load, load_within, lowest_bit, mask_bits
from swarmkit_medoids.assignment import Assignment, swap

_CANDIDATES = 16  # rows nearest to a medoid, to which it may move in one step
_PATIENCE = 2  # sweeps like the last, within which a descent must be able to succeed
LEAST_GAIN = 1e-12  # of a sum: anything less may be rounding, on which a descent could cycle


class Workspace(NamedTuple):
    """The problem, and scratch space."""

    matrix: Array
    weights: Floats  # padded with zeros
    fixed: int  # the first slots, which keep their medoids
    is_active: Array  # [slot]: whether its rows have changed since it last stayed in place
    # The rows that have some slot as their nearest or second nearest, and their best without it.
    region: Array
    region_weights: Floats
    alternatives: Floats
    candidates: Integers
    candidate_distances: Floats
    losses: Floats  # [slot]: the rise of the objective if it were vacated
    changes: Floats  # [slot]

    @staticmethod
    def of(matrix: Array, weights: Floats, k: int, fixed: int) -> "Workspace":
        count = len(matrix)
        return Workspace(
            matrix,
            padded(weights, np.float64),
            fixed,
            is_active=np.zeros(k, bool),
            region=np.empty(count, np.uint32),
            region_weights=np.empty(count),
            alternatives=np.empty(count),
            candidates=np.empty(_CANDIDATES, np.int64),
            candidate_distances=np.empty(_CANDIDATES),
            losses=np.empty(k),
            changes=np.empty(k),
        )


@leaf
def descend(work: Workspace, rows: Assignment, excess: float) -> int:
    """Move each active medoid to the best of the rows near it, until none is active.

    Only the rows in its region are summed, which can understate a gain but never overstate it.
    It gives up once the gains are too small to make up for `excess`. Gives the effort it took.
    """
    effort, gain = 0, math.inf
    while gain > 0 and _PATIENCE * gain > excess:
        gain = 0.0
        for slot in range(work.fixed, len(work.is_active)):
            if not work.is_active[slot]:
                continue
            work.is_active[slot] = False
            size, count = _gather_region(work, rows, slot)
            chosen = rows.medoids[slot]
            present = least = _region_sum(work, size, chosen) * (1 - LEAST_GAIN)
            for candidate in work.candidates[:count]:
                cost = _region_sum(work, size, candidate)
                if cost < least:
                    chosen, least = candidate, cost
            effort += size * (count + 8) + len(work.matrix) // 8 + 50
            if chosen != rows.medoids[slot]:
                swap(work.matrix, rows, slot, chosen, work.is_active)
                effort, gain = effort + 2 * len(work.matrix), gain + present - least
        excess -= gain
    for slot in range(len(work.is_active)):
        work.is_active[slot] = False
    return effort


@inlined
def _gather_region(work: Workspace, rows: Assignment, slot: int) -> tuple[int, int]:
    """Fill in a slot's region and its candidates, and give the count of each."""
    size = count = 0
    for at in range(0, len(work.matrix), LANES):
        own = mask_bits(load(rows.nearest_slots, at) == slot)
        while own:
            row = unsigned(at + lowest_bit(own))
            work.region[size], work.alternatives[size] = row, rows.second[row]
            work.region_weights[size], size, own = work.weights[row], size + 1, own & (own - 1)
            if rows.nearest[row] > 0:  # neither the medoid nor a copy of it
                count = _offer_candidate(work, count, row, rows.nearest[row])
        near = mask_bits(load(rows.second_slots, at) == slot)
        while near:
            row = unsigned(at + lowest_bit(near))
            work.region[size], work.alternatives[size] = row, rows.nearest[row]
            work.region_weights[size], size, near = work.weights[row], size + 1, near & (near - 1)
    return size, count


@inlined
def _offer_candidate(work: Workspace, count: int, row: int, distance: float) -> int:
    """Insert a row among the nearest so far, which are in order. Gives their new count."""
    candidates, distances = work.candidates, work.candidate_distances
    if count == len(candidates) and distance >= distances[count - 1]:
        return count
    place = last = min(count, len(candidates) - 1)
    while place > 0 and distances[place - 1] > distance:
        candidates[place], distances[place] = candidates[place - 1], distances[place - 1]
        place -= 1
    candidates[place], distances[place] = row, distance
    return last + 1


@inlined_sum
def _region_sum(work: Workspace, size: int, medoid: int) -> float:
    to_medoid, total = work.matrix[medoid], 0.0
    for i in range(size):
        total += work.region_weights[i] * min(to_medoid[work.region[i]], work.alternatives[i])
    return total


@leaf
def update_losses(work: Workspace, rows: Assignment) -> None:
    for slot in range(len(work.losses)):
        work.losses[slot] = 0.0 if slot >= work.fixed else math.inf
    for row in range(len(work.matrix)):
        rise = np.float64(rows.second[row]) - rows.nearest[row]
        work.losses[unsigned(rows.nearest_slots[row])] += work.weights[row] * rise


@leaf
def swap_changes(work: Workspace, rows: Assignment, candidate: int) -> float:
    """The objective changes by the result plus `changes[slot]` if a row takes over that slot.

    This is FasterPAM's evaluation of k swaps at once (Schubert and Rousseeuw 2021).
    """
    to_candidate, changes, shared = work.matrix[candidate], work.changes, 0.0
    for slot in range(len(changes)):
        changes[slot] = work.losses[slot]
    for at in range(0, len(to_candidate), LANES):
        nearer = mask_bits(load_within(to_candidate, at) < load(rows.second, at))
        while nearer:
            row, nearer = unsigned(at + lowest_bit(nearer)), nearer & (nearer - 1)
            new, nearest = np.float64(to_candidate[row]), np.float64(rows.nearest[row])
            shared += work.weights[row] * min(new - nearest, 0.0)
            saved = rows.second[row] - max(new, nearest)
            changes[unsigned(rows.nearest_slots[row])] -= work.weights[row] * saved
    return shared
