"""Iterated local search: move a medoid elsewhere, descend, and keep the outcome if it is good."""

import math
from typing import NamedTuple

import attrs
import numpy as np

from swarmkit.kernels import (
    Array,
    Integers,
    Stream,
    as_record,
    below,
    exponential,
    inlined,
    leaf,
    stream,
    uniform,
)
from swarmkit_medoids.assignment import Assignment, add, clear, copy, swap, weighted_sum
from swarmkit_medoids.descent import LEAST_GAIN, Workspace, descend, swap_changes, update_losses


class Tuning(NamedTuple):
    """Chosen by trial on the sets of benchmarks/medoids.py."""

    row_draws: int = 3  # of which a random swap takes the costliest
    slot_draws: int = 3  # of which it takes the least missed
    guided_share: float = 0.7  # of the swaps
    guided_rows: int = 16  # among which a guided swap is the best
    far_draws: int = 8  # of which every fourth of those rows is the costliest
    temperature: float = 0.015  # at first, as a share of a mean cluster's cost
    patience: float = 4.0  # trials in vain for each medoid that make a stall


@attrs.define
class Counters:
    value: float = math.inf  # of the current medoids, in the matrix's unit
    best_value: float = math.inf
    stalled: int = 0  # trials since the value last changed
    effort: int = 0  # entries of the matrix that were read, or as much other work
    next_row: int = 0  # in `polish`
    tried_rows: int = 0  # likewise, since its last swap


class Search(NamedTuple):
    current: Assignment
    best: Integers
    rng: Stream
    counters: Counters

    @staticmethod
    def empty(matrix: Array, k: int, seed: int) -> "Search":
        best, counters = np.empty(k, np.int64), as_record(Counters())
        return Search(Assignment.empty(matrix, k), best, stream(seed), counters)


@leaf
def begin(work: Workspace, search: Search, given: Integers, tuning: Tuning) -> None:
    """Add badly served rows to the `given` medoids until there are k, and descend."""
    rows = search.current
    clear(rows, len(work.matrix))
    for slot in range(len(rows.medoids)):
        if slot < len(given):
            medoid = given[slot]
        else:
            medoid = _costliest_row(work, rows, slot, search.rng, tuning.row_draws)
        add(work.matrix, rows, slot, medoid)
        work.is_active[slot] = True
    search.counters.effort += descend(work, rows, 0.0)
    _note_current(work, search, weighted_sum(rows, work.weights))


@leaf
def iterate(
    work: Workspace,
    search: Search,
    trial: Assignment,
    tuning: Tuning,
    limits: tuple[int, int, int],
) -> int:
    """Make trials, and give their number.

    `limits` are the most trials, the effort at which to pause, and that at which the temperature
    reaches 0.
    """
    (most_trials, pause, end), counters, trials = limits, search.counters, 0
    update_losses(work, search.current)
    while trials < most_trials and counters.effort < pause:
        mean_cost = counters.value / len(search.best)
        # The longer nothing changes, the higher the temperature and the more swaps at once.
        stalls = min(counters.stalled / (tuning.patience * len(search.best)), 60.0)
        temperature = tuning.temperature * mean_cost * (1 - counters.effort / end) * 2**stalls
        threshold = counters.value + temperature * exponential(search.rng)
        copy(search.current, trial)
        for number in range(1 + below(search.rng, 1 + int(stalls))):
            if number == 0 and uniform(search.rng) < tuning.guided_share:
                slot, row = _guided_swap(work, search, tuning)
            else:
                slot, row = _random_swap(work, trial, search.rng, tuning)
            swap(work.matrix, trial, slot, row, work.is_active)
            counters.effort += 2 * len(work.matrix)
        excess = weighted_sum(trial, work.weights) - threshold
        counters.effort += descend(work, trial, excess) + len(work.matrix)
        trials, value = trials + 1, weighted_sum(trial, work.weights)
        counters.stalled = 0 if counters.value != value <= threshold else counters.stalled + 1
        if value <= threshold:
            copy(trial, search.current)
            _note_current(work, search, value)
    return trials


@leaf
def polish(work: Workspace, search: Search, tuning: Tuning, pause: int) -> None:
    """FasterPAM from the best medoids: try each row in turn, until all have been tried in vain."""
    rows, counters, count = search.current, search.counters, len(work.matrix)
    if counters.value > counters.best_value:
        begin(work, search, search.best, tuning)
    update_losses(work, rows)
    while counters.tried_rows < count and counters.effort < pause:
        row, counters.next_row = counters.next_row, (counters.next_row + 1) % count
        shared, slot = swap_changes(work, rows, row), work.fixed
        for other in range(work.fixed, len(work.changes)):
            slot = other if work.changes[other] < work.changes[slot] else slot
        counters.tried_rows += 1
        counters.effort += _effort_of_changes(count, len(work.changes))
        if shared + work.changes[slot] < -LEAST_GAIN * (counters.value + work.losses[slot]):
            swap(work.matrix, rows, slot, row, work.is_active)
            counters.effort += descend(work, rows, 0.0)
            counters.tried_rows = 0
            _note_current(work, search, weighted_sum(rows, work.weights))


@inlined
def _effort_of_changes(count: int, k: int) -> int:
    return count // 4 + 4 * count // k + 3 * k


@inlined
def _note_current(work: Workspace, search: Search, value: float) -> None:
    counters = search.counters
    counters.value, counters.effort = value, counters.effort + 2 * len(work.matrix)
    update_losses(work, search.current)
    if value < counters.best_value:
        counters.best_value = value
        for slot, medoid in enumerate(search.current.medoids):
            search.best[slot] = medoid


@leaf
def _random_swap(work: Workspace, rows: Assignment, rng: Stream, tuning: Tuning) -> tuple[int, int]:
    """A slot that would be little missed, and a row that is badly served."""
    k, chosen = len(rows.medoids), -1
    for _ in range(tuning.slot_draws):
        slot = work.fixed + below(rng, k - work.fixed)
        if chosen < 0 or work.losses[slot] < work.losses[chosen]:
            chosen = slot
    return chosen, _costliest_row(work, rows, k, rng, tuning.row_draws)


@leaf
def _guided_swap(work: Workspace, search: Search, tuning: Tuning) -> tuple[int, int]:
    """The best swap of some random rows, but for losing ones that the descent would only undo."""
    rows, k, count = search.current, len(search.best), len(work.matrix)
    chosen_slot, chosen_row, least = work.fixed, 0, math.inf
    for draw in range(tuning.guided_rows):
        row = _costliest_row(work, rows, k, search.rng, 1 if draw % 4 else tuning.far_draws)
        shared, chosen_row = swap_changes(work, rows, row), chosen_row if draw else row
        for slot in range(work.fixed, k):
            change = shared + work.changes[slot]
            if change < least and (change < 0 or slot != rows.nearest_slots[row]):
                chosen_slot, chosen_row, least = slot, row, change
    search.counters.effort += tuning.guided_rows * _effort_of_changes(count, k)
    return chosen_slot, chosen_row


@leaf
def _costliest_row(work: Workspace, rows: Assignment, k: int, rng: Stream, draws: int) -> int:
    """The costliest of some random rows that are not among the first k medoids.

    With several `draws`, it goes on for a while if none of them costs anything.
    """
    chosen, greatest, drawn, count = 0, -math.inf, 0, len(work.matrix)
    while drawn < draws or (draws > 1 and greatest <= 0 and drawn < count):
        row, copies = below(rng, count), 0
        cost = work.weights[row] * min(rows.nearest[row], 1e200)
        if cost > greatest:
            for slot in range(k):
                copies += rows.medoids[slot] == row
            if not copies:
                chosen, greatest = row, cost
        drawn += not copies
    return chosen
