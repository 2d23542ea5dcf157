"""The rows on which an index is taken where all of them would take too long."""

import functools

import numpy as np

from swarmkit.core.arrays import Array

PAIRWISE_ROWS = 3_000  # for an index that goes through all pairs: about a tenth of a second


@functools.lru_cache(maxsize=4)
def sample_of(count: int, size: int) -> Array | slice:
    """At most `size` of `count` rows, and the same ones each time."""
    if count <= size:
        return slice(None)
    return np.sort(np.random.default_rng(0).choice(count, size, replace=False, shuffle=False))
