"""The torus that rows lie on, and the neighbourhood function f (Ghosh et al., equation 7)."""

import math
from typing import NamedTuple

import numpy as np

from swarmkit.kernels import Array, Floats, inlined, leaf
from swarmkit.kernels.arrays import unsigned
from swarmkit.kernels.vectors.simd import lowest_bit

LAST_RADIUS = 5
_SPAN = 2 * LAST_RADIUS + 1
_FIRST_WINDOW = 9.0  # the divisor of f stays this as the radius grows


class Grid(NamedTuple):
    """The last three fields cache f for each row, so that most tries to lift one need no scan."""

    dissimilarities: Array
    cells: Array  # [y][x]: the row that lies there, or −1
    strips: Array  # [y][x]: a bit for each taken cell from x − 5 to x + 5
    wrapped: Array  # the coordinates from −5 to side + 5, taken round the torus
    places: Array  # [row][y, x]; y is −1 while the row is carried
    counts: Floats  # of each row's neighbours
    totals: Floats  # of their dissimilarities from it
    bounds: Floats  # an upper bound on the greatest of those


class Neighborhood(NamedTuple):
    radius: int
    interlude: bool  # whether f is divided by the number of neighbours


def empty_grid(dissimilarities: Array) -> Grid:
    count = len(dissimilarities)
    side = max(math.ceil(math.sqrt(10 * count)), _SPAN)
    return Grid(
        dissimilarities,
        np.full((side, side), -1, np.int32),
        np.zeros((side, side), np.int16),
        np.arange(-LAST_RADIUS, side + LAST_RADIUS) % side,
        np.full((count, 2), -1),
        *np.zeros((3, count)),
    )


@inlined
def similarity_at(
    grid: Grid, window: Neighborhood, row: int, y: int, x: int, alpha: float
) -> float:
    """f, from 1 − dissimilarity / α for each neighbour of the cell; 0 unless all are positive."""
    count, total, greatest = _scan_window(grid, window, row, y, x, alpha)
    return _similarity(window, count, total, alpha) if greatest < alpha else 0.0


@inlined
def similarity_in_place(grid: Grid, window: Neighborhood, row: int, alpha: float) -> float:
    """`similarity_at` the cell that the row lies on."""
    if grid.bounds[row] >= alpha:
        y, x = grid.places[row, 0], grid.places[row, 1]
        _, _, greatest = _scan_window(grid, window, row, y, x, alpha)
        if greatest >= alpha:
            return 0.0
        grid.bounds[row] = greatest
    return _similarity(window, grid.counts[row], grid.totals[row], alpha)


@leaf
def toggle(grid: Grid, window: Neighborhood, row: int, y: int, x: int) -> None:
    """Put a row on a free cell, or lift it from the cell that it lies on."""
    lifting = grid.cells[y, x] == row
    grid.cells[y, x] = -1 if lifting else row
    grid.places[row, 0], grid.places[row, 1] = -1 if lifting else y, x
    for offset in range(_SPAN):
        grid.strips[y, grid.wrapped[x + offset]] ^= 1 << (_SPAN - 1 - offset)
    sign = -1.0 if lifting else 1.0
    grid.counts[row] = grid.totals[row] = grid.bounds[row] = 0.0
    for dy in range(-window.radius, window.radius + 1):
        line, taken = _line_in_window(grid, window, y, x, dy)
        while taken:
            other, taken = _next_neighbor(grid, line, x, taken)
            dissimilarity = grid.dissimilarities[unsigned(row), other]
            for each in unsigned(row), other:
                grid.counts[each] += sign
                grid.totals[each] += sign * dissimilarity
                grid.bounds[each] = max(grid.bounds[each], dissimilarity)


@leaf
def lay_out(grid: Grid, window: Neighborhood, places: Array) -> None:
    """Put the rows on an empty grid, but for those whose y is −1."""
    for row in range(len(places)):
        if places[row, 0] >= 0:
            toggle(grid, window, row, places[row, 0], places[row, 1])


@inlined
def _similarity(window: Neighborhood, count: float, total: float, alpha: float) -> float:
    return (count - total / alpha) / (max(count, 1.0) if window.interlude else _FIRST_WINDOW)


@inlined
def _scan_window(
    grid: Grid, window: Neighborhood, row: int, y: int, x: int, alpha: float
) -> tuple[float, float, float]:
    """The count, total and greatest of the dissimilarities in the window, until one is ≥ α."""
    count = total = greatest = 0.0
    for dy in range(-window.radius, window.radius + 1):
        line, taken = _line_in_window(grid, window, y, x, dy)
        while taken:
            other, taken = _next_neighbor(grid, line, x, taken)
            dissimilarity = grid.dissimilarities[unsigned(row), other]
            count, total, greatest = count + 1, total + dissimilarity, max(greatest, dissimilarity)
            if dissimilarity >= alpha:
                return count, total, greatest
    return count, total, greatest


@inlined
def _line_in_window(grid: Grid, window: Neighborhood, y: int, x: int, dy: int) -> tuple[int, int]:
    """The line at y + dy, and a bit for each neighbour of (y, x) on it."""
    line = unsigned(grid.wrapped[unsigned(y + dy + LAST_RADIUS)])
    mask = ((2 << 2 * window.radius) - 1) << (LAST_RADIUS - window.radius)
    return line, grid.strips[line, unsigned(x)] & mask & ~((dy == 0) << LAST_RADIUS)


@inlined
def _next_neighbor(grid: Grid, line: int, x: int, taken: int) -> tuple[int, int]:
    """The row at the lowest bit of `taken`, and the other bits."""
    column = unsigned(grid.wrapped[unsigned(x + lowest_bit(taken))])
    return unsigned(grid.cells[line, column]), taken & (taken - 1)
