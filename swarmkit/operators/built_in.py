"""The operators that swarmkit registers. Their kernels are beside their spaces."""

from typing import TypeVar

import attrs
from numpy.random import Generator

from swarmkit.core.errors import Unsuitable
from swarmkit.core.operators import Crossover, Neighbourhood, Operator, Selection
from swarmkit.core.parameters import parameter
from swarmkit.core.space import Space
from swarmkit.spaces import Box, Labels, Permutation

Kind = TypeVar("Kind", bound=Space)


@attrs.frozen
class _BuiltIn(Operator):
    def _on(self, space: Space, kind: type[Kind]) -> Kind:
        if not isinstance(space, kind):
            raise Unsuitable(f"can use {self} only on a {kind.__name__}, not on {space.kind}")
        return space


# Moves


class Swap(_BuiltIn):
    """A move of a permutation: two items change places."""

    def neighbourhood(self, space: Space, rng: Generator) -> Neighbourhood:
        return self._on(space, Permutation).swaps()


class Insertion(_BuiltIn):
    """A move of a permutation: an item goes to another place."""

    def neighbourhood(self, space: Space, rng: Generator) -> Neighbourhood:
        return self._on(space, Permutation).insertions()


class Reversal(_BuiltIn):
    """A move of a permutation: a stretch is reversed, as in 2-opt."""

    def neighbourhood(self, space: Space, rng: Generator) -> Neighbourhood:
        return self._on(space, Permutation).reversals()


class Block(_BuiltIn):
    """A move of a permutation: a stretch goes to another place, as in Or-opt."""

    def neighbourhood(self, space: Space, rng: Generator) -> Neighbourhood:
        return self._on(space, Permutation).block_moves()


class Relabel(_BuiltIn):
    """A move of labels: one variable takes another label. With two labels, a bit flip."""

    def neighbourhood(self, space: Space, rng: Generator) -> Neighbourhood:
        return self._on(space, Labels).steps()[0]


class Exchange(_BuiltIn):
    """A move of labels: two variables exchange theirs, which keeps the count of each label."""

    def neighbourhood(self, space: Space, rng: Generator) -> Neighbourhood:
        return self._on(space, Labels).joint_steps()[0]


class Gaussian(_BuiltIn):
    """A move on a box: a normal step in one variable."""

    def neighbourhood(self, space: Space, rng: Generator) -> Neighbourhood:
        return self._on(space, Box).steps()[0]


@attrs.frozen
class Polynomial(_BuiltIn):
    """A mutation on a box: polynomial mutation of one variable (Deb and Goyal 1996)."""

    index: float = parameter(20, "η_m: more makes mutations smaller", at_least=0)

    def neighbourhood(self, space: Space, rng: Generator) -> Neighbourhood:
        return self._on(space, Box).mutation(float(self.index))


# Crossovers


@attrs.frozen
class SBX(_BuiltIn):
    """Simulated binary crossover, on a box (Deb and Agrawal 1995)."""

    index: float = parameter(15, "η_c: more keeps children nearer parents", at_least=0)

    def crossover(self, space: Space, rng: Generator) -> Crossover:
        return self._on(space, Box).crossover(float(self.index))


class _OfPermutations(_BuiltIn):
    def crossover(self, space: Space, rng: Generator) -> Crossover:
        from swarmkit.spaces.permutation_crossovers import KERNELS, Scratch

        return Crossover(KERNELS[self.name], Scratch.empty(self._on(space, Permutation).size))


class Order(_OfPermutations):
    """Order crossover: keep a stretch, and take the rest in the other's order (Davis 1985)."""


class Position(_OfPermutations):
    """Position-based crossover: keep random places, and take the rest in the other's order.

    Syswerda (1991).
    """


class PMX(_OfPermutations):
    """Partially mapped crossover: swap a stretch of the other into its places.

    Goldberg and Lingle (1985).
    """


class Cycle(_OfPermutations):
    """Cycle crossover: every item has its place from one of the parents.

    Oliver, Smith and Holland (1987). Each cycle of places comes from a random parent.
    """


class _OfVariables(_BuiltIn):
    def crossover(self, space: Space, rng: Generator) -> Crossover:
        from swarmkit.spaces.label_operators import CROSSOVERS

        if space.distinct:
            raise Unsuitable(f"cannot use {self} on a {space.kind}, whose items it would repeat")
        return Crossover(CROSSOVERS[self.name])


class Uniform(_OfVariables):
    """Uniform crossover: each variable comes from either parent."""


class OnePoint(_OfVariables):
    """One-point crossover: the parents exchange all that follows a cut."""


class TwoPoint(_OfVariables):
    """Two-point crossover: the parents exchange a stretch."""


# Selections


@attrs.frozen
class Tournament(Operator):
    """A selection: each parent is the best of a few members, drawn with replacement."""

    size: int = parameter(2, "members in a tournament; 1 selects at random", at_least=1)

    def selection(self, space: Space, rng: Generator) -> Selection:
        from swarmkit.operators.selections import TournamentSize, by_tournament

        return Selection(by_tournament, TournamentSize(self.size))


class Roulette(_BuiltIn):
    """A selection in proportion to 1 / value, or by rank unless all are feasible and positive."""

    def selection(self, space: Space, rng: Generator) -> Selection:
        from swarmkit.operators.selections import by_roulette

        return Selection(by_roulette)


OPERATORS = {
    "swap": Swap,
    "insertion": Insertion,
    "reversal": Reversal,
    "block": Block,
    "relabel": Relabel,
    "exchange": Exchange,
    "gaussian": Gaussian,
    "polynomial": Polynomial,
    "sbx": SBX,
    "order": Order,
    "position": Position,
    "pmx": PMX,
    "cycle": Cycle,
    "uniform": Uniform,
    "one_point": OnePoint,
    "two_point": TwoPoint,
    "tournament": Tournament,
    "roulette": Roulette,
}
