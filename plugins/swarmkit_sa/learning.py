"""Learning which moves improve: among the neighbourhoods, and among the moves of each.

A neighbourhood is drawn by a power of its recent rate of gains. Within it, each move has a time at
which it is next due, and every trial puts that off: the further, the less likely the move was to
be accepted. The moves are cut into blocks, which take turns to offer the one that is due first.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from swarmkit import Neighbourhood
from swarmkit.kernels import Array, Integers, inlined, leaf
from swarmkit.kernels.arrays import natural, unsigned

# Chosen by trial on the problems of benchmarks/permutations.py and subsets.py.
_POWER = 3  # of the rates of gains
_LEAST_WEIGHT = 0.01  # of a neighbourhood, where the best has 1
_FORGETTING = 0.99  # of the counts, at each temperature
_FIRST_TRIALS = 8.0  # that each neighbourhood is credited with, all of them gains
_TIE_DELAY, _LONGEST_DELAY = 29.0, 1000.0  # an accepted move is put off by about 1
_BLOCK = 32  # the fewest moves in a block

# A time is held above the bits of its move's number, so that the least entry names the move.
_NUMBER_BITS = 22
_TICK = 2.0**-6

_RECORD = np.dtype(
    [("trials", np.float64), ("gains", np.float64)]
    + [(name, np.int64) for name in ("first", "count", "blocks", "block")]
)


class Experience(NamedTuple):
    """With no records nothing is learnt, and with no times only the weights are."""

    records: Array  # for each neighbourhood; its times are `due[first : first + count]`
    due: Integers

    @staticmethod
    def empty(
        neighbourhoods: Sequence[Neighbourhood], variables: int, rng: np.random.Generator
    ) -> "Experience":
        records = np.zeros(len(neighbourhoods), _RECORD)
        counts = np.array([variables * each.choices for each in neighbourhoods], np.int64)
        records["trials"] = records["gains"] = _FIRST_TRIALS
        records["first"], records["count"] = counts.cumsum() - counts, counts
        records["blocks"] = np.clip(counts // _BLOCK, 1, variables)
        size = counts.sum() if counts.sum() < 2**_NUMBER_BITS else 0
        times = rng.integers(int(1 / _TICK), size=size) if size else np.empty(0, np.int64)
        return Experience(records, (times << _NUMBER_BITS) + np.arange(size))


@leaf
def reweigh(experience: Experience, neighbourhoods: Array) -> None:
    """Set the chances in an OperatorTable's entries, and let the counts fade."""
    records, best, total = experience.records, 1e-100, 0.0
    for record in records:
        best = max(best, record.gains / record.trials)
    for which, record in enumerate(records):
        total += (record.gains / record.trials / best) ** _POWER + _LEAST_WEIGHT
        neighbourhoods[which].cumulative = total
        record.gains = record.gains * _FORGETTING + 1e-100
        record.trials = record.trials * _FORGETTING + 1e-3
    for neighbourhood in neighbourhoods:
        neighbourhood.cumulative /= total


@inlined
def next_due(experience: Experience, which: int, choices: int) -> tuple[int, int, int]:
    """The move that is due first in a neighbourhood's next block: its number, place and choice.

    It is put off by 1 at once, so that a batch holds different moves.
    """
    record = experience.records[which]
    record.block = record.block + 1 if record.block + 1 < record.blocks else 0
    length = record.count / record.blocks
    start = record.first + int(record.block * length + 0.5)
    stop, least = record.first + int((record.block + 1) * length + 0.5), 2**63 - 1
    for i in range(np.uint64(start), np.uint64(stop)):
        least = min(least, experience.due[i])
    number = least & (2**_NUMBER_BITS - 1)
    experience.due[natural(number)] += int(1 / _TICK) << _NUMBER_BITS
    place = natural(unsigned(number - record.first) // unsigned(choices))
    return number, place, number - record.first - place * choices


@inlined
def postpone(experience: Experience, number: int, delta: float, temperature: float) -> None:
    """Put a move off further: by (ΔE / T)^1.25, or by a fixed time if it changed nothing."""
    if number < 0:
        return
    ratio = min(max(delta, 0.0) / temperature, _LONGEST_DELAY) if temperature else 1.0 * (delta > 0)
    delay = _TIE_DELAY if delta == 0 else ratio * math.sqrt(math.sqrt(ratio))
    experience.due[natural(number)] += int(delay / _TICK) << _NUMBER_BITS


@inlined
def count_trial(experience: Experience, which: int, delta: float) -> None:
    experience.records[which].trials += 1
    experience.records[which].gains += delta < 0
