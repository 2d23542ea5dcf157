"""The travelling salesman problem."""

import functools
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from swarmkit import Compiled, Floats, Integers, JointMoves, Objective, Permutation, Problem
from swarmkit.problems.matrices import square_matrix

_NEAREST = 10  # cities that a move may put a city next to


def tour(distances: ArrayLike) -> "Tour":
    """The shortest round trip through all cities. `distances[a, b]` is from a to b.

    The result's `x` lists the cities in the order of the visits.
    """
    return Tour(square_matrix("distances", distances, with_diagonal=False))


class Tour(Problem):
    """The problem that `tour` makes."""

    space: Permutation
    objective: Objective

    def __init__(self, distances: Floats) -> None:
        self.distances = distances
        self.space, self.objective = _Routes(len(distances), distances), _Length(distances)

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"the distances": self.distances}


class _Routes(Permutation):
    """A short tour joins near cities, so the moves try only those."""

    def partners(self) -> Integers:
        return self._nearest

    @functools.cached_property
    def _nearest(self) -> Integers:
        assert self.costs is not None
        either_way, count = np.minimum(self.costs, self.costs.T), min(_NEAREST, self.size - 1)
        np.fill_diagonal(either_way, np.inf)
        return np.array([row.argsort(kind="stable")[:count].copy() for row in either_way])


@attrs.frozen(eq=False)
class _Length(Objective):
    distances: Floats

    def evaluate(self, x: Floats) -> Floats:
        cities = x.astype(np.int64)
        return self.distances[np.roll(cities, 1, axis=1), cities].sum(axis=1)

    def compiled(self) -> Compiled:
        from swarmkit.problems.tour_kernels import Cache, evaluate

        return Compiled(Cache.empty(self.distances, 0), evaluate)

    def moves(self, slots: int) -> JointMoves:
        from swarmkit.problems.tour_kernels import Cache, apply_move, evaluate_move, load

        return JointMoves(Cache.empty(self.distances, slots), load, evaluate_move, apply_move)
