"""The variation step of a genetic algorithm, with the crossover and the mutation of any space."""

from collections.abc import Sequence
from typing import NamedTuple

from swarmkit.core.operators import Operator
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
    draw_operator,
    empty_moves,
    inlined,
    leaf,
    propose,
    uniform,
    write_move,
)
from swarmkit.kernels.variation import skip

_MUTATION_SCALE = 0.1  # for a continuous space whose mutation has no length of its own


class Operators(NamedTuple):
    """Crossovers and mutations, as `vary` takes them. Where there are several, it draws one."""

    crossovers: Array
    mutations: Array
    move: Move

    @staticmethod
    def of(
        run: Run,
        crossover_index: float,
        mutation_index: float,
        crossovers: Sequence[Operator] = (),
        mutations: Sequence[Operator] = (),
    ) -> "Operators":
        """Those given, or else the space's. They last as long as the run's cache."""
        space = run.space

        def tables() -> tuple[OperatorTable, OperatorTable]:
            crossing = [each.crossover(space, run.rng) for each in crossovers]
            mutating = [each.neighbourhood(space, run.rng) for each in mutations]
            return (
                OperatorTable(crossing or [space.crossover(float(crossover_index))]),
                OperatorTable(mutating or [space.mutation(float(mutation_index))]),
            )

        crossing, mutating = run.cached("variation", tables)
        move = run.cached("move", lambda: empty_moves(1, space.size)[0])
        return Operators(crossing.entries, mutating.entries, move)


@leaf
def vary(
    rng: Stream, x: Floats, operators: Operators, crossover_rate: float, mutation_rate: float
) -> None:
    """Cross each pair of rows, and then mutate at each variable of each row, at these rates."""
    for row in range(1, len(x), 2):
        if uniform(rng) < crossover_rate:
            crossover = operators.crossovers[draw_operator(rng, operators.crossovers)]
            cross(crossover, rng, x[row - 1], x[row])
    place = skip(rng, mutation_rate)
    while place < x.size:
        row, at = divmod(place, x.shape[1])
        mutate(rng, x[row], at, operators)
        place += 1 + skip(rng, mutation_rate)


@inlined
def mutate(rng: Stream, x: Floats, at: int, operators: Operators) -> None:
    """Make a mutation at one variable."""
    mutation = operators.mutations[draw_operator(rng, operators.mutations)]
    choice = below(rng, mutation.choices) if mutation.choices > 1 else 0
    propose(mutation, rng, x, at, choice, _MUTATION_SCALE, operators.move)
    write_move(operators.move, x)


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
