"""The ways in which SMS-EMOA makes a child of each of some parents."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from swarmkit import Floats, Integers, Run, Space
from swarmkit.kernels.breeding import Operators, varied

_CROSSOVER_INDEX, _MUTATION_INDEX, _CROSSOVER_RATE = 15, 20, 0.9  # as in `ga`


class Parents(NamedTuple):
    """The `rows` of the population `x` that breed, and those nearest to each in the objectives."""

    x: Floats
    rows: Integers
    neighbours: Integers


Variation = Callable[[Run, Parents], Floats]


def variations_for(space: Space) -> list[Variation]:
    if space.continuous:
        return [genetic, differential, among_neighbours, one_variable, one_spread_variable]
    return [genetic, mutation]


def genetic(run: Run, parents: Parents) -> Floats:
    """The space's crossover with any member, and then its mutation."""
    mates = run.rng.integers(len(parents.x), size=len(parents.rows))
    pairs = parents.x[np.column_stack((parents.rows, mates)).ravel()]
    return varied(run, pairs, _operators(run), _CROSSOVER_RATE, 1 / run.space.size)[::2]


def mutation(run: Run, parents: Parents) -> Floats:
    """The space's mutation alone."""
    return varied(run, parents.x[parents.rows], _operators(run), 0.0, 1 / run.space.size)


def differential(run: Run, parents: Parents) -> Floats:
    """x + F (a − b) for any two members, which follows variables that must move together."""
    x, rows, _ = parents
    a, b = run.rng.integers(len(x), size=(2, len(rows)))
    return x[rows] + _log_uniform(run, 0.1, 1.0, len(rows))[:, np.newaxis] * (x[a] - x[b])


def among_neighbours(run: Run, parents: Parents) -> Floats:
    """A point near the triangle of the parent and two neighbours, which fills the front's gaps."""
    x, rows, neighbours = parents
    picks = run.rng.integers(neighbours.shape[1], size=(2, len(rows)))
    towards = x[neighbours[np.arange(len(rows)), picks]] - x[rows]
    return x[rows] + (run.rng.normal(0.25, 0.4, (2, len(rows), 1)) * towards).sum(axis=0)


def one_variable(run: Run, parents: Parents) -> Floats:
    """A step in any one variable, of any length up to its range."""
    count, space = len(parents.rows), run.space
    at = run.rng.integers(space.size, size=count)
    lengths = _log_uniform(run, 0.003, 1.0, count) * (space.upper - space.lower)[at]
    return _stepped(run, parents, at, lengths)


def one_spread_variable(run: Run, parents: Parents) -> Floats:
    """A step in a variable in which the members differ, and which so leads along the front."""
    count, widths = len(parents.rows), np.maximum(run.space.upper - run.space.lower, 1e-300)
    spreads = ((parents.x - run.space.lower) / widths).std(axis=0)
    wheel = (spreads + 1e-9).cumsum()
    at = wheel.searchsorted(run.rng.random(count) * wheel[-1])
    return _stepped(run, parents, at, _log_uniform(run, 0.03, 2.0, count) * (spreads * widths)[at])


def _stepped(run: Run, parents: Parents, at: Integers, deviations: Floats) -> Floats:
    children = parents.x[parents.rows]
    children[np.arange(len(at)), at] += deviations * run.rng.normal(size=len(at))
    return children


def _log_uniform(run: Run, low: float, high: float, count: int) -> Floats:
    return low * (high / low) ** run.rng.random(count)


def _operators(run: Run) -> Operators:
    return Operators.of(run, _CROSSOVER_INDEX, _MUTATION_INDEX)
