"""The quadratic assignment problem."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import ArrayLike

from swarmkit import (
    Compiled,
    Floats,
    JointMoves,
    Neighbourhood,
    Objective,
    Permutation,
    Problem,
    Space,
)
from swarmkit.problems.matrices import square_matrix

_MOVES_PER_PAIR, _MOST_MOVES = 100, 10**6  # the default budget of one search by swaps


def assignment(flows: ArrayLike, distances: ArrayLike) -> "Assignment":
    """Give each facility i a site x[i], for the least Σ flows[i, j] · distances[x[i], x[j]]."""
    return Assignment(square_matrix("flows", flows), square_matrix("distances", distances))


class Assignment(Problem):
    """The problem that `assignment` makes."""

    space: Permutation
    objective: Objective

    def __init__(self, flows: Floats, distances: Floats) -> None:
        if flows.shape != distances.shape:
            raise ValueError(
                f"flows has {len(flows)} facilities and distances has {len(distances)} sites; "
                "for spare sites, pad flows with zeros"
            )
        self.flows, self.distances = flows, distances
        self.space, self.objective = _Placements(len(flows)), _Cost(flows, distances)

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"the flows": self.flows, "the distances": self.distances}

    def default_moves(self, space: Space) -> int:
        return min(max(_MOVES_PER_PAIR * space.size**2, super().default_moves(space)), _MOST_MOVES)


class _Placements(Permutation):
    """Only swaps are small moves, since any other shifts many facilities."""

    def steps(self) -> Sequence[Neighbourhood]:
        return [self.swaps()]

    def mutation(self, index: float) -> Neighbourhood:
        return self.swaps()


@attrs.frozen(eq=False)
class _Cost(Objective):
    flows: Floats
    distances: Floats

    def evaluate(self, x: Floats) -> Floats:
        sites = x.astype(np.int64)
        return np.array([np.vdot(self.flows, self.distances[np.ix_(row, row)]) for row in sites])

    def compiled(self) -> Compiled:
        from swarmkit.problems.assignment_kernels import Cache, evaluate

        return Compiled(Cache.empty(self.flows, self.distances, 0), evaluate)

    def moves(self, slots: int) -> JointMoves:
        from swarmkit.problems.assignment_kernels import Cache, apply_move, evaluate_move, load

        cache = Cache.empty(self.flows, self.distances, slots)
        return JointMoves(cache, load, evaluate_move, apply_move)
