"""Ranking and thinning points that have several objectives, all of them minimised."""

import itertools
import math

import numpy as np

from swarmkit.core.arrays import Floats
from swarmkit.core.fronts.evaluator import evaluate_objectives
from swarmkit.core.fronts.sorting import Sorting, argsort, sort_fronts, sorted_fronts
from swarmkit.core.fronts.subsets import (
    MOST_FOR_HYPERVOLUME,
    contribution,
    empty_boxes,
    extent,
    farthest_first,
    scaled_columns,
    thin,
    thin_by_igd,
)

__all__ = [
    "MOST_FOR_HYPERVOLUME", "Sorting", "argsort", "contribution", "directions", "empty_boxes",
    "evaluate_objectives", "extent", "farthest_first", "scaled_columns",
    "sort_fronts", "sorted_fronts", "thin", "thin_by_igd",
]  # fmt: skip


def directions(objectives: int, most: int) -> Floats:
    """Up to `most` evenly spread rows that sum to 1, or else just the corners.

    They are Das and Dennis's (1998) lattice. Where that has no point inside the simplex, a second
    one of half the size is added (Deb and Jain 2014).
    """
    outer = _lattice(objectives, most)
    if outer.all(axis=1).any() or most - len(outer) < objectives:
        return outer
    return np.concatenate((outer, (_lattice(objectives, most - len(outer)) + 1 / objectives) / 2))


def _lattice(objectives: int, most: int) -> Floats:
    divisions = 1
    while math.comb(divisions + objectives, objectives - 1) <= most:
        divisions += 1
    slots = divisions + objectives - 1
    bars = np.array(list(itertools.combinations(range(slots), objectives - 1)))
    return (np.diff(bars, prepend=-1, append=slots) - 1) / divisions
