"""The variation step of a genetic algorithm, with the crossover and the mutation of any space."""

from typing import NamedTuple

from swarmkit.core.run import Run
from swarmkit.kernels import (
    Array,
    Evaluator,
    Floats,
    Move,
    OperatorTable,
    Stream,
    below,
    cross,
    empty_moves,
    leaf,
    propose,
    uniform,
    write_move,
)
from swarmkit.kernels.variation import skip

_MUTATION_SCALE = 0.1  # for a continuous space whose mutation has no length of its own


class Operators(NamedTuple):
    """A space's crossover and mutation, as `vary` takes them."""

    crossovers: Array
    mutations: Array
    move: Move

    @staticmethod
    def of(run: Run, crossover_index: float, mutation_index: float) -> "Operators":
        """Those of the run's space. They last as long as the run's cache."""
        space = run.space
        crossovers = run.cached(
            "crossover", lambda: OperatorTable([space.crossover(float(crossover_index))])
        )
        mutations = run.cached(
            "mutation", lambda: OperatorTable([space.mutation(float(mutation_index))])
        )
        move = run.cached("move", lambda: empty_moves(1, space.size)[0])
        return Operators(crossovers.entries, mutations.entries, move)


@leaf
def vary(
    rng: Stream, x: Floats, operators: Operators, crossover_rate: float, mutation_rate: float
) -> None:
    """Cross each pair of rows, and then mutate at each variable of each row, at these rates."""
    for row in range(1, len(x), 2):
        if uniform(rng) < crossover_rate:
            cross(operators.crossovers[0], rng, x[row - 1], x[row])
    mutation, place = operators.mutations[0], skip(rng, mutation_rate)
    while place < x.size:
        row, at = divmod(place, x.shape[1])
        choice = below(rng, mutation.choices) if mutation.choices > 1 else 0
        propose(mutation, rng, x[row], at, choice, _MUTATION_SCALE, operators.move)
        write_move(operators.move, x[row])
        place += 1 + skip(rng, mutation_rate)


def varied(
    run: Run, parents: Floats, operators: Operators, crossover_rate: float, mutation_rate: float
) -> Floats:
    """`vary` from Python, on a copy."""
    children = parents.copy()
    run.call(_vary, children, operators, crossover_rate, mutation_rate)
    return children


@leaf
def _vary(
    evaluator: Evaluator, x: Floats, operators: Operators, crossover_rate: float, rate: float
) -> None:
    vary(evaluator.rng, x, operators, crossover_rate, rate)
