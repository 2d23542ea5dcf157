"""The square torus that rows lie on, and how well a row fits a cell of it."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, inlined, leaf
from swarmkit.kernels.arrays import unsigned
from swarmkit.kernels.vectors.simd import lowest_bit

LAST_RADIUS = 5
_SPAN = 2 * LAST_RADIUS + 1
_FIRST_WINDOW = 9.0  # the divisor of f stays this as the radius grows
_COUNT, _TOTAL, _CEILING = range(3)


class Grid(NamedTuple):
    """`company` has each row's number of neighbours, their total dissimilarity from it, and a
    ceiling on the greatest. Most rows that an ant tries to lift can be judged by that alone."""

    dissimilarities: Array
    cells: Array  # [y][x]: the row that lies there, or −1
    strips: Array  # [y][x]: a bit for each taken cell from x − 5 to x + 5
    wrapped: Array  # the coordinates from −5 to side + 5, taken round the torus
    places: Array  # [row][y, x]; y is −1 while the row is carried
    company: Floats


class Sight(NamedTuple):
    radius: int
    interlude: bool


def empty_grid(dissimilarities: Array) -> Grid:
    count = len(dissimilarities)
    side = max(math.ceil(math.sqrt(10 * count)), _SPAN)
    return Grid(
        dissimilarities,
        np.full((side, side), -1, np.int32),
        np.zeros((side, side), np.int16),
        np.arange(-LAST_RADIUS, side + LAST_RADIUS) % side,
        np.full((count, 2), -1),
        np.zeros((count, 3)),
    )


@inlined
def fit_at(grid: Grid, sight: Sight, row: int, y: int, x: int, alpha: float) -> float:
    """f, from 1 − dissimilarity / α for each neighbour of the cell; 0 unless all are positive."""
    count, total, greatest = _look_around(grid, sight, row, y, x, alpha)
    return _fit(sight, count, total, alpha) if greatest < alpha else 0.0


@inlined
def fit_in_place(grid: Grid, sight: Sight, row: int, alpha: float) -> float:
    """`fit_at` the cell that the row lies on."""
    if grid.company[row, _CEILING] >= alpha:
        y, x = grid.places[row, 0], grid.places[row, 1]
        _, _, greatest = _look_around(grid, sight, row, y, x, alpha)
        if greatest >= alpha:
            return 0.0
        grid.company[row, _CEILING] = greatest
    return _fit(sight, grid.company[row, _COUNT], grid.company[row, _TOTAL], alpha)


@leaf
def toggle(grid: Grid, sight: Sight, row: int, y: int, x: int) -> None:
    """Put a row on a free cell, or lift it from the cell that it lies on."""
    lifting = grid.cells[y, x] == row
    grid.cells[y, x] = -1 if lifting else row
    grid.places[row, 0], grid.places[row, 1] = -1 if lifting else y, x
    for offset in range(_SPAN):
        grid.strips[y, grid.wrapped[x + offset]] ^= 1 << (_SPAN - 1 - offset)
    sign = -1.0 if lifting else 1.0
    grid.company[row, _COUNT] = grid.company[row, _TOTAL] = grid.company[row, _CEILING] = 0.0
    for dy in range(-sight.radius, sight.radius + 1):
        line, taken = _line_of_sight(grid, sight, y, x, dy)
        while taken:
            other, taken = _next_neighbor(grid, line, x, taken)
            unlike = grid.dissimilarities[unsigned(row), other]
            for each in unsigned(row), other:
                grid.company[each, _COUNT] += sign
                grid.company[each, _TOTAL] += sign * unlike
                grid.company[each, _CEILING] = max(grid.company[each, _CEILING], unlike)


@leaf
def lay_out(grid: Grid, sight: Sight, places: Array) -> None:
    """Put the rows on an empty grid, but for those whose y is −1."""
    for row in range(len(places)):
        if places[row, 0] >= 0:
            toggle(grid, sight, row, places[row, 0], places[row, 1])


@inlined
def _fit(sight: Sight, count: float, total: float, alpha: float) -> float:
    return (count - total / alpha) / (max(count, 1.0) if sight.interlude else _FIRST_WINDOW)


@inlined
def _look_around(
    grid: Grid, sight: Sight, row: int, y: int, x: int, alpha: float
) -> tuple[float, float, float]:
    """The count, total and greatest of the dissimilarities in sight. It stops at one of α."""
    count = total = greatest = 0.0
    for dy in range(-sight.radius, sight.radius + 1):
        line, taken = _line_of_sight(grid, sight, y, x, dy)
        while taken:
            other, taken = _next_neighbor(grid, line, x, taken)
            unlike = grid.dissimilarities[unsigned(row), other]
            count, total, greatest = count + 1, total + unlike, max(greatest, unlike)
            if unlike >= alpha:
                return count, total, greatest
    return count, total, greatest


@inlined
def _line_of_sight(grid: Grid, sight: Sight, y: int, x: int, dy: int) -> tuple[int, int]:
    """The line at y + dy, and a bit for each neighbour of (y, x) on it."""
    line = unsigned(grid.wrapped[unsigned(y + dy + LAST_RADIUS)])
    window = ((2 << 2 * sight.radius) - 1) << (LAST_RADIUS - sight.radius)
    return line, grid.strips[line, unsigned(x)] & window & ~((dy == 0) << LAST_RADIUS)


@inlined
def _next_neighbor(grid: Grid, line: int, x: int, taken: int) -> tuple[int, int]:
    """The row at the lowest bit of `taken`, and the other bits."""
    column = unsigned(grid.wrapped[unsigned(x + lowest_bit(taken))])
    return unsigned(grid.cells[line, column]), taken & (taken - 1)
