"""Evaluating several moves together, so that a vectorized or parallel objective gets a batch."""

from typing import NamedTuple

from swarmkit.kernels import (
    Array,
    Evaluator,
    empty_moves,
    evaluate_batch,
    evaluate_move,
    has_moves,
    inlined,
    is_compiled,
    write_move,
)
from swarmkit.kernels.arrays import natural
from swarmkit.kernels.selection import Pool, copy


class Neighbours(NamedTuple):
    """Scratch space: moves, and their outcomes. `outcomes.x` is filled only for a batch."""

    moves: Array
    outcomes: Pool

    @staticmethod
    def empty(count: int, size: int) -> "Neighbours":
        """Room for `count` moves in a space of `size` variables."""
        return Neighbours(empty_moves(count, size), Pool.empty(count, size))


@inlined
def evaluate_neighbours(
    evaluator: Evaluator, origins: Pool, neighbours: Neighbours, count: int
) -> None:
    """Evaluate the first `count` moves. Each starts from the member of `origins` in its `slot`."""
    moves, (x, values, violations) = neighbours
    if has_moves(evaluator) or is_compiled(evaluator):
        for i in range(count):
            slot = natural(moves[i].slot)
            outcome = evaluate_move(evaluator, origins.x[slot], origins.values[slot], moves[i])
            values[i], violations[i] = outcome
    else:
        for i in range(count):
            copy(origins.x[moves[i].slot], x[i])
            write_move(moves[i], x[i])
        evaluate_batch(evaluator, x[:count], values, violations)
