"""Weighted samples that stand in for large data."""

import numpy as np

from swarmkit.kernels import Array, Floats, Stream, leaf, uniform
from swarmkit.kernels.arrays import unsigned
from swarmkit.kernels.groups import kernel_weights, weight_of
from swarmkit.kernels.nearest import nearest_centers


def even_sample(count: int, weights: Floats | None, size: int, rng: np.random.Generator) -> Array:
    """The indices of `size` rows, drawn with replacement in proportion to their weights."""
    if weights is None:
        return np.sort(rng.integers(count, size=size))
    totals = weights.cumsum()
    draws = np.sort(rng.random(size)) * totals[-1]
    return totals.searchsorted(draws, side="right").clip(max=count - 1)


def coreset(
    rows: Array, weights: Floats | None, guide: Floats, size: int, rng: Stream, threads: int
) -> tuple[Array, Floats]:
    """The indices of about `size` rows, and weights that make their SSE an unbiased estimate.

    A row's chance grows with its distance from the `guide` centres and with the smallness of its
    cluster there, so a small far group is kept: sensitivity sampling, as in Bachem, Lucic and
    Krause (2017). However uneven the weights, it has no fewer rows than there are centres.
    """
    labels, distances = nearest_centers(rows, guide, threads)
    room = 2 * (size + len(guide)) + 1
    chosen, shares = np.empty(room, np.intp), np.empty(room)
    masses = np.zeros(len(guide))
    count = _draw(kernel_weights(weights), labels, distances, masses, size, rng, chosen, shares)
    return chosen[:count], shares[:count]


@leaf
def _draw(
    weights: Floats,
    labels: Array,
    distances: Floats,
    masses: Floats,
    size: int,
    rng: Stream,
    chosen: Array,
    shares: Floats,
) -> int:
    mass = sse = present = 0.0
    for row in range(len(labels)):
        weight = weight_of(weights, row)
        masses[unsigned(labels[row])] += weight
        mass, sse, present = mass + weight, sse + weight * distances[row], present + (weight > 0)
    # Half of the sample is spread evenly, a quarter by cluster and a quarter by distance.
    by_distance = size / 4 / sse if sse else 0.0
    for cluster in range(len(masses)):
        masses[cluster] = size / 2 / mass + size / 4 / len(masses) / max(masses[cluster], 1e-300)
    floor = max(size / 8, 2 * len(masses)) / present
    # One row is drawn from each unit of the running total of chances.
    count = 0
    offset = wait = uniform(rng)
    for row in range(len(labels)):
        weight = weight_of(weights, row)
        chance = weight * (masses[unsigned(labels[row])] + by_distance * distances[row])
        chance = min(max(chance, floor), 1.0) if weight > 0 else 0.0
        hits = int(chance == 1)
        wait -= chance - hits
        while wait < 0:
            following = uniform(rng)
            hits, wait, offset = hits + 1, wait + 1 - offset + following, following
        if hits and count < len(chosen):
            chosen[count], shares[count] = row, hits * weight / chance
            count += 1
    return count
