"""The loop of Gower's dissimilarity, kept apart so that listing the metrics does not load Numba."""

import math

from swarmkit.kernels import Floats, leaf


@leaf
def fill_gower(
    rows: Floats, columns: Floats, categories: int, matrix: Floats, counts: Floats
) -> None:
    """`columns` holds the other rows, column by column. The first `categories` are of levels."""
    for row in range(len(rows)):
        sums = matrix[row]
        for other in range(len(sums)):
            sums[other] = counts[other] = 0.0
        for column in range(len(columns)):
            cell, most = rows[row, column], 1.0 if column < categories else math.inf
            for other in range(len(sums)):
                gap = abs(cell - columns[column, other])
                is_known = not math.isnan(gap)
                sums[other] += min(gap, most) if is_known else 0.0
                counts[other] += 1.0 if is_known else 0.0
        for other in range(len(sums)):
            sums[other] = sums[other] / counts[other] if counts[other] else 1.0
